// Conversions of 16-bit floats, the only arithmetic on them that reaches a back end.
#pragma once

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// The float32 of the same value.
Code from_half(Code x);

/// The nearest value of a 16-bit float type, ties to even.
Code to_half(Code x, dtype half);

}  // namespace jit::codegen
