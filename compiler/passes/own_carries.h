#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Gives each carry of a graph's own regions a `copy` to start from, which the region then writes
/// over. A cond carries the operands that its branches update, so that it can do that in place too.
ir::Graph own_carries(const ir::Graph& graph);

}  // namespace jit::passes
