// What the type rules take for granted because arrayjit's own code never gets it wrong, and a text
// can. `require_sound` throws `IllTyped`.
#pragma once

#include "compiler/ir/builder.h"

namespace jit::ir {

/// For a node that its type rule has accepted.
void require_sound(Value node);

/// For a region that is about to go to `add_region`, with a role for each operand and result.
void require_sound(Op op, const std::vector<Type>& operands, const Region& region);

/// Whether the output that a `deliver` replaces is there, and is empty.
bool has_place_for(const Graph& graph, const Delivery& delivery);

/// The arrays that a `print` shows, followed by those of their sizes that its message leaves open.
Values with_printed_sizes(Values arrays, const Message& message);

}  // namespace jit::ir
