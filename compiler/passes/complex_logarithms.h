// The complex functions that have branch cuts. On a cut, the sign of the zero picks the side.
#pragma once

#include "compiler/passes/compensated.h"
#include "compiler/passes/complex_math.h"

namespace jit::passes {

struct CompensatedParts {
  Compensated real;
  Compensated imag;
};

/// max(|x|, |y|)
ir::Value larger_part(ir::Value x, ir::Value y);
Parts rounded(const CompensatedParts& z);

Parts complex_sqrt(const Parts& z);

// The rest is for float64 only.

CompensatedParts complex_log(const CompensatedParts& z);
Parts complex_asin(const Parts& z);
Parts complex_acos(const Parts& z);
Parts complex_acosh(const Parts& z);
Parts complex_atanh(const Parts& z);

}  // namespace jit::passes
