#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Makes a check that fails first hand the caller what each variable holds at that point. Those are
/// then the only `assign` nodes left, so a variable costs nothing where nothing can fail.
ir::Graph rescue_variables(const ir::Graph& graph);

/// A GPU goes on after a failed check, so there is nothing to rescue.
ir::Graph without_assignments(const ir::Graph& graph);

}  // namespace jit::passes
