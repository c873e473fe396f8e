// The one order that sorting and searching share: NaNs last, zeros tied, and complex numbers by
// their real and then their imaginary parts, those with a NaN in either after all the rest.
#pragma once

#include <cstdint>

#include <jit/sorting.h>

#include "compiler/ir/order.h"
#include "frontend/op_call.h"

namespace jit::frontend {

enum class Direction : std::uint8_t {
  ascending,
  descending,  ///< with NaNs still last
  reversed,    ///< descending, with NaNs first
};

/// The positions that sort the last axis of `x`, stably.
ir::Value sorting_positions(ir::Value x, Direction direction);

/// The elements at those positions.
ir::Value sorted_values(ir::Value x, Direction direction);

/// Whether `a` sorts strictly before `b`.
ir::Value precedes(ir::Value a, ir::Value b);

/// Prepares a body that searches: its first input is `table`, a sorted vector that is not empty,
/// its second is `values`, and both are of `type`. Size 0 is the table's, and size 1 that of the
/// values.
void add_search_inputs(OpCall& call, const Argument& table, const Argument& values, dtype type);

/// In such a body, where each value would go in the table, at this end of its equals.
ir::Value search(const BodyArguments& in, side end);

/// The elements of a vector at `positions`, which are clamped.
ir::Value look_up(ir::Value table, ir::Value positions);

}  // namespace jit::frontend
