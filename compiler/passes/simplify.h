#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Rewrites nodes into cheaper ones of the same value. No rule assumes real arithmetic: `x + 0.0`
/// stays, because of -0.0. The result can no longer be differentiated, as `stop_gradient` is gone.
/// The bodies of regions that stay are left as they are.
ir::Graph simplify(const ir::Graph& graph);

}  // namespace jit::passes
