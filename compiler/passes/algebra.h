#pragma once

#include <optional>

#include "compiler/ir/builder.h"

namespace jit::passes {

/// The value that `x` holds everywhere, if it is a fill.
std::optional<ir::Scalar> filled_with(ir::Value x);

/// A cheaper way to compute the elementwise node `y` from its operands `x`, or an empty value.
ir::Value simplify_algebra(ir::Value y, const ir::Values& x);

/// Whether a power with this constant exponent becomes multiplies and a square root.
bool is_cheap_exponent(double exponent);

}  // namespace jit::passes
