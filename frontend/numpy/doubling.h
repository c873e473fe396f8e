// Work that takes a round for each doubling of a length. For a constant length the rounds are
// written out; for a symbolic one they are these loops.
#pragma once

#include <functional>

#include "frontend/op_call.h"

namespace jit::frontend {

/// Takes the carry, the distance as an int64 of rank 0, and whatever else the round reads.
using Round = std::function<ir::Value(ir::Value, ir::Value, const ir::Values&)>;

/// `for (distance = 1; distance < length; distance *= 2) carry = round(carry, distance, read)`.
ir::Value while_doubling(ir::Value carry, const ir::Dim& length, const ir::Values& read,
                         const Round& round);

/// A body: the running total along the first axis of the first input, by the elementwise primitive
/// `option`. It starts afresh wherever the second input, if there is one, changes.
ir::Value totals_by_doubling(const BodyArguments& in);

/// The running product along an axis of symbolic size.
array products_by_doubling(const Site& site, const array& x, int axis);

}  // namespace jit::frontend
