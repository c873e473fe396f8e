// Every NumPy-level operation is one function from graph values to a graph value: its body. Under a
// trace the body appends to the trace. Eagerly it builds a small graph whose sizes are symbols,
// which is compiled once and serves every shape of the same pattern.
#pragma once

#include "compiler/ir/builder.h"
#include "frontend/array_access.h"

namespace jit::runtime {
struct Executable;
template <class Entry>
class Pin;
}  // namespace jit::runtime

namespace jit::frontend {

struct BodyArguments {
  ir::Builder& builder;
  const ir::Values& x;     ///< the inputs, converted
  const ir::Shape& sizes;  ///< numbers that may differ from call to call
  const ir::Axes& axes;    ///< numbers that the code is specialised on
  std::int64_t option;     ///< and one more
};

using Body = ir::Value (*)(const BodyArguments&);

/// The shape that an eager body sees an input in: for each axis, a position in `sizes`, or
/// `fixed(n)`. The input's elements are the same; an op merges axes here to have fewer variants.
using View = ir::Axes;
constexpr int fixed(int size) { return -size; }

/// Throws `limit_error` past `max_rank`.
void require_rank(std::size_t rank, const Site& site);

class Trace;

class OpCall {
 public:
  OpCall(const Site& site, Body body);

  /// Whether the call will run now. If not, views are ignored and inputs keep their own shapes.
  [[nodiscard]] bool is_eager() const { return trace_ == nullptr; }

  /// Returns its position in `sizes`.
  int add_size(const ir::Dim& size);
  /// The body gets it as `as`. A weak integer that does not fit is a `dtype_error`.
  void add_input(const Argument& argument, dtype as, View view = {});

  /// Adds, as the first input, an array that the caller is about to replace by the result. If no
  /// other array shares its memory, the result is made there.
  void add_target(const Argument& target, View view);

  /// The body's result, in the shape that the user is to see.
  array run(const ir::Shape& result, bool weak = false);

  /// The code that an eager call runs.
  [[nodiscard]] runtime::Pin<runtime::Executable> executable_on(device place) const;

  ir::Axes axes;
  std::int64_t option = 0;
  std::optional<dtype> gives;  ///< what the body's result is converted to

 private:
  struct Input {
    const array* held;  ///< or null for a number
    Scalar number;
    dtype as;
    bool needs_range_check;
    View view;

    [[nodiscard]] Tensor elements() const;
  };

  [[nodiscard]] ir::Value apply_body(ir::Builder& builder, const ir::Values& x,
                                     const ir::Shape& sizes) const;
  array run_traced(const ir::Shape& result, bool weak);
  array run_recorded(const ir::Shape& result, bool weak);
  array run_eagerly(const ir::Shape& result, bool weak);
  static ir::Shape shape_seen(const Input& input, const ir::Shape& sizes);
  [[nodiscard]] ir::Axes sizes_to_fix() const;
  [[nodiscard]] runtime::Executable compile(const ir::Axes& fixed_sizes, device place) const;

  const Site& site_;
  Body body_;
  Trace* trace_;
  bool overwrites_ = false;
  detail::small_vector<Input, 3> inputs_;
  ir::Shape sizes_;
};

}  // namespace jit::frontend
