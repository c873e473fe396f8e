// The one door to MLIR's builders. A file that includes MLIR takes half a minute to compile, so the
// emitters go through this narrow, typed facade and include none of it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/target.h"

namespace mlir {
class MLIRContext;
class Operation;
}  // namespace mlir

namespace jit::codegen {

using ir::Scalar;

class CodeBuilder;

/// A scalar, a vector or a pointer. Unlike MLIR's types, it knows the sign of an integer. A 16-bit
/// float is held as its bits, which keeps LLVM from calling a run-time library about it.
struct CodeType {
  dtype element = int64;
  int lanes = 1;
  bool is_pointer = false;

  bool operator==(const CodeType&) const = default;
};

inline constexpr CodeType pointer_type{.is_pointer = true};

/// An SSA value of the generated code.
struct Code {
  CodeBuilder* builder = nullptr;
  void* handle = nullptr;
  CodeType type;

  explicit operator bool() const { return handle != nullptr; }
  [[nodiscard]] dtype element() const { return type.element; }
  [[nodiscard]] int lanes() const { return type.lanes; }
};

using Codes = std::vector<Code>;

/// As in C++: a NaN is unequal to everything, and neither less nor greater.
enum class Comparison : std::uint8_t { equal, not_equal, less, less_equal };

class CodeBuilder {
 public:
  /// Starts an empty module in `context`.
  CodeBuilder(mlir::MLIRContext& context, const compiler::Target& target);
  CodeBuilder(const CodeBuilder&) = delete;
  CodeBuilder& operator=(const CodeBuilder&) = delete;
  ~CodeBuilder();

  /// The module, which lives as long as the builder.
  [[nodiscard]] mlir::Operation* module() const;
  [[nodiscard]] const compiler::Target& target() const { return target_; }
  void set_location(const ir::Location& location);

  enum class Linkage : std::uint8_t {
    exported,
    internal,
    kernel,  ///< internal, and no two of its pointers overlap
  };

  /// Defines a function, apart from the one being built. `body` returns its result, if it has one.
  void define(std::string_view name, Linkage linkage, std::span<const CodeType> parameters,
              const std::optional<CodeType>& result, const std::function<Code(const Codes&)>& body);
  // These make blocks, so they nest in one another but cannot be inside a `loop`. What outlasts a
  // branch or a step does so in `stack_memory`.
  void return_if(Code condition, const std::function<Code()>& result);
  void branch(Code condition, const std::function<void()>& if_true,
              const std::function<void()>& if_false);
  void repeat_while(const std::function<Code()>& condition, const std::function<void()>& body);
  Code address_of(std::string_view function);
  void call(std::string_view function, const Codes& arguments);
  Code call(Code function, const Codes& arguments, const std::optional<CodeType>& result);
  /// Calls a function of the C library, or an intrinsic of LLVM, whose result has its first
  /// argument's type.
  Code call_library(std::string_view function, const Codes& arguments);

  /// A counted loop that threads `state` through `body`.
  Codes loop(Code begin, Code end, std::int64_t step, const Codes& state,
             const std::function<Codes(Code, const Codes&)>& body);

  /// Runs `body` if `condition` holds, and gives its results, or else `otherwise`. It nests as a
  /// `loop` does.
  Codes when(Code condition, const Codes& otherwise, const std::function<Codes()>& body);
  void when(Code condition, const std::function<void()>& body);

  /// Calls `emit` so many times, and then deals out the ops that these calls made, which must not
  /// depend on one another's, in turns. A processor looks too few instructions ahead to do that.
  void interleave(std::size_t count, const std::function<void(std::size_t)>& emit);

  Code constant(Scalar value, int lanes = 1);
  /// The vector 0, 1, 2, ...
  Code lane_numbers(dtype type, int lanes);
  /// An op without attributes, by its MLIR name.
  Code op(std::string_view name, CodeType result, const Codes& operands);
  Code compare(Comparison comparison, Code a, Code b);

  /// From float16 to float32 or back, on a target that `converts_float16`.
  Code convert_float16(Code x);

  Code extract(Code vector, int lane);
  Code insert(Code vector, int lane, Code scalar);
  /// Picks lanes of `a` followed by `b`.
  Code shuffle(Code a, Code b, std::span<const std::int64_t> lanes);

  Code stack_memory(std::int64_t bytes);
  /// `base + offset`, in elements. A vector of offsets gives a vector of pointers.
  Code address(Code base, dtype element, Code offset);
  /// On a GPU memory must be aligned to the whole value, and on a CPU not at all. Lanes outside
  /// `mask` are zero, and untouched. A vector of pointers, which needs a mask, makes these a gather
  /// and a scatter.
  Code load(Code pointer, CodeType type, Code mask = {});
  void store(Code pointer, Code value, Code mask = {});
  /// The two do not overlap.
  void copy(Code to, Code from, Code bytes);

  // The rest is for GPUs.

  /// Makes a function a kernel for blocks of so many threads. Nothing writes to the memory of its
  /// `read_only` parameters while it runs.
  void make_launchable(std::string_view function, int threads, const ir::Mask& read_only);
  Code thread_number(int threads);
  Code block_number(std::int64_t most_blocks);
  Code shared_memory();
  void barrier();
  /// The uint32 of the thread whose number differs by the bits of `distance`. A whole warp calls
  /// it.
  Code exchange_in_warp(Code word, int distance);
  /// Combines a scalar with the one in memory, and returns what was there.
  Code atomic(ir::Op op, Code pointer, Code value);

 private:
  struct State;
  std::unique_ptr<State> state_;
  const compiler::Target& target_;
};

}  // namespace jit::codegen
