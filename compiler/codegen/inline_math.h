// The hot transcendental functions, as straight-line code on scalars or vectors of either float.
#pragma once

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

Code emit_exp(Code x);
Code emit_log(Code x);
Code emit_log1p(Code x);
Code emit_tanh(Code x);

}  // namespace jit::codegen
