// The movement ops that the NumPy layer is built from. Their arguments have been checked.
#pragma once

#include "frontend/op_call.h"

namespace jit::frontend {

/// The elements of a concrete array from `first` on, in the same memory.
array view_of(const Site& site, const Argument& x, const ir::Shape& shape,
              const ir::Dim& first = 0);

array reshaped(const Site& site, const Argument& x, const ir::Shape& shape);
array transposed(const Site& site, const Argument& x, const ir::Axes& permutation);
array concatenated(const Site& site, std::span<const Argument> parts, int axis, dtype type);

}  // namespace jit::frontend
