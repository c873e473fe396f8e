// The movement ops that the NumPy layer is built from. Their arguments have been checked.
#pragma once

#include "frontend/op_call.h"

namespace jit::frontend {

array reshaped(const Site& site, const Argument& x, const ir::Shape& shape);
array transposed(const Site& site, const Argument& x, const ir::Axes& permutation);
/// The window of `x`, reshaped to `result`.
array sliced(const Site& site, const Argument& x, const ir::Window& window,
             const ir::Shape& result);
array concatenated(const Site& site, std::span<const Argument> parts, int axis, dtype type);

}  // namespace jit::frontend
