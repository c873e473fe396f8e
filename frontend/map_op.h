#pragma once

#include <initializer_list>

#include "frontend/op_call.h"

namespace jit::frontend {

/// An input of an elementwise op, and the dtype that its body wants it in.
struct Converted {
  const Argument& argument;
  dtype as;
};

/// Runs a body that works on one element at a time. `sizes` is the shape that the inputs broadcast
/// to, together with `at_least`. The result is weak if all the inputs are.
array map_op(const Site& site, Body body, std::int64_t option,
             std::initializer_list<Converted> inputs, const ir::Shape& at_least = {});

/// A body's input `i`, broadcast.
ir::Value spread(const BodyArguments& in, std::size_t i);

/// `x` as an array of this dtype and shape, to which it must broadcast. The result is not weak.
array converted(const Site& site, const Argument& x, dtype type, const ir::Shape& shape);

/// `x`, with the size of one axis written as `size`, which it has been required to equal.
array with_size(const Site& site, const array& x, int axis, const ir::Dim& size);

/// The result of a function of `x` that has no need to read it: one number throughout, on its
/// device.
array filled_beside(const Site& site, const Argument& x, Scalar value, dtype type,
                    const ir::Shape& shape);

}  // namespace jit::frontend
