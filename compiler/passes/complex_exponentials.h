// The complex functions that grow along one axis and are periodic along the other.
#pragma once

#include "compiler/passes/complex_logarithms.h"

namespace jit::passes {

Parts complex_exp(const Parts& z);

// The rest is for float64 only.

/// The exponential of an argument that has more bits than a float, as that of a power does.
Parts complex_exp(const CompensatedParts& z);
Parts complex_exp2(const Parts& z);
Parts complex_expm1(const Parts& z);
Parts complex_sinh(const Parts& z);
Parts complex_cosh(const Parts& z);
Parts complex_tanh(const Parts& z);

}  // namespace jit::passes
