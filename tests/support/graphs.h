// Building a graph together with its inputs, and running it as machine code.
#pragma once

#include <optional>

#include "compiler/compile.h"
#include "compiler/ir/builder.h"
#include "tests/support/fenced_block.h"
#include "tests/support/interpreter.h"

namespace tests {

using ir::Dim;
using ir::Graph;
using ir::Shape;
using ir::Value;
using ir::Values;
using jit::compiler::host_target;
using jit::compiler::Target;

/// A graph and something to run it on.
struct Example {
  Graph graph;
  Inputs inputs;
};

enum class Shapes : bool { constant, symbolic };

/// The range that an input is drawn from.
struct Domain {
  double low = -2;
  double high = 2;
};

class Sketch {
 public:
  explicit Sketch(Shapes shapes = Shapes::constant, std::uint64_t seed = 0)
      : random(seed), shapes_(shapes) {}

  /// A size that is `value` on this example's inputs.
  Dim size(std::int64_t value);
  [[nodiscard]] std::int64_t value_of(const Dim& dim) const { return evaluate(dim, inputs_.sizes); }

  /// A parameter, with random values.
  Value input(dtype type, const Shape& shape, Domain domain = {});
  /// A parameter with these values.
  Value input(const Data& data);
  /// A parameter for each domain. With `use_special_values`, they start with every combination of
  /// those that they have room for.
  Values operands(dtype type, const Shape& shape, const std::vector<Domain>& domains);

  Example finish(const Values& outputs) { return {builder.finish(outputs), std::move(inputs_)}; }

  ir::Builder builder;
  Random random;
  bool use_special_values = false;

 private:
  Shapes shapes_;
  Inputs inputs_;
};

/// That of the device which this run tests.
Target tested_target();

/// A graph as machine code.
class Compiled {
 public:
  explicit Compiled(const Graph& graph, const Target& target = tested_target());

  /// Faults if the code writes to an argument, or reaches past the fence of one or of a result.
  DataList operator()(const Inputs& inputs, Fence fence = Fence::after) const;

 private:
  template <class Block>
  DataList run_in(const Inputs& inputs, Fence fence) const;

  jit::runtime::Executable executable_;
  std::vector<ir::Type> output_types_;
};

/// The host, scheduled as if it had the registers of SSE, NEON, AVX2 and AVX-512. LLVM splits or
/// widens the vectors, so all four run anywhere. A GPU has only its own.
const std::vector<Target>& vector_targets();

/// Whether the compiled graph gives what the interpreter does.
Verdict compiles_correctly(const Example& example,
                           const std::vector<Target>& targets = {tested_target()});

/// Every mask that marks some of what `allowed` does, but not none.
std::vector<ir::Mask> subsets_of(const ir::Mask& allowed);

}  // namespace tests
