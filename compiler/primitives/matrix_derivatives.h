#pragma once

#include "compiler/primitives/primitive.h"

namespace jit::primitives {

/// The tangent of `y = function(a)` along `da`; empty if it is zero. It is infinite or NaN where
/// there is none, as for the vectors of equal eigenvalues. Where a decomposition leaves a choice,
/// of a complex phase or of the columns that complete a basis, the vectors turn as little as they
/// can.
Value matrix_derivative(MatrixFunction function, Value a, Value y, Value da);

}  // namespace jit::primitives
