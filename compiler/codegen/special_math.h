// The special functions that the C library lacks, or has only for scalars and less accurately. They
// take scalars or vectors of either float, and compute in float64.
#pragma once

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

Code emit_erfinv(Code x);
Code emit_ndtri(Code p);
Code emit_lgamma(Code x);
Code emit_digamma(Code x);

}  // namespace jit::codegen
