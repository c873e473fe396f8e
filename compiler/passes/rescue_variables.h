#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Makes a check that fails first hand the caller what each variable holds at that point. Those are
/// then the only `assign` nodes left, so a variable costs nothing where nothing can fail.
ir::Graph rescue_variables(const ir::Graph& graph);

}  // namespace jit::passes
