#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Removes the nodes that no output and no effect needs, and likewise the operands and results of
/// regions. Parameters stay, unless `parameters` is given and does not mark them.
ir::Graph remove_dead_code(const ir::Graph& graph, const ir::Mask& parameters = {});

/// The parameters that an output or an effect needs.
ir::Mask live_parameters(const ir::Graph& graph);

}  // namespace jit::passes
