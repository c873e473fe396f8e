// The hot transcendental functions, as straight-line code on scalars or vectors of either float.
#pragma once

#include <span>
#include <string_view>

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen {

/// An MLIR op whose result has its operand's type.
Code unary(std::string_view name, Code x);
/// `a * b + c`, rounded once on every target, which `multiply_add` does not promise.
Code fused(Code a, const CodeOperand& b, const CodeOperand& c);
/// The coefficients start with that of the highest degree.
Code polynomial(Code x, std::span<const double> coefficients);

Code emit_exp(Code x);
Code emit_log(Code x);
Code emit_log1p(Code x);
Code emit_tanh(Code x);

}  // namespace jit::codegen
