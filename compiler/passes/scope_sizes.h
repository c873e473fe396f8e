#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Makes what depends on sizes explicit, so that no later pass can move code out of a size's reach.
/// The nodes from a `measure` to the last that mentions its size become a `recompute`, and an
/// output whose shape depends on data is delivered from inside that, and is itself left empty. A
/// `require` guards the innermost such region that it mentions; the rest open the graph. Products
/// of sizes that might overflow get requirements of their own.
ir::Graph scope_sizes(const ir::Graph& graph);

}  // namespace jit::passes
