#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Adds a check after each node that could make a NaN out of operands that hold none. The nodes of
/// one call that the user wrote count as one op, so a NaN that stays inside it is not reported.
ir::Graph add_nan_checks(const ir::Graph& graph);

}  // namespace jit::passes
