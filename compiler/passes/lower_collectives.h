#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Leaves the collectives that both MPI and NCCL compute as arrayjit means them: sums in 32 or 64
/// bits, and maxima of signed integers. Those of a group of one become plain moves.
ir::Graph lower_collectives(const ir::Graph& graph);

}  // namespace jit::passes
