#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Replaces each checkpoint and custom derivative, at any depth, by what it computes.
ir::Graph expand_markers(const ir::Graph& graph);

}  // namespace jit::passes
