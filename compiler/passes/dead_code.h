#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Removes the nodes that no output and no effect needs. Parameters stay.
ir::Graph remove_dead_code(const ir::Graph& graph);

}  // namespace jit::passes
