// The order of real numbers, with NaNs last and zeros tied, in terms of `argsort`.
#pragma once

#include "compiler/ir/builder.h"

namespace jit::ir {

/// An unsigned integer that ascends as a real `x` does.
Value key_of(Value x);

/// The elements at `positions` along the last axis of `x`. Their other axes are the same.
Value take_along_last(Value x, Value positions);

/// `x`, rearranged as sorting `model` would rearrange that.
Value in_order_of(Value model, Value x);

}  // namespace jit::ir
