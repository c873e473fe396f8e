#pragma once

#include "compiler/ir/graph.h"
#include "compiler/target.h"

namespace jit::passes {

/// Replaces each marker by what it computes. On a GPU, a loop under vmap whose elements are small
/// becomes a loop for each of them.
ir::Graph expand_markers(const ir::Graph& graph, const compiler::Target& target);

}  // namespace jit::passes
