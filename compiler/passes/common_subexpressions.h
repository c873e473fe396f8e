#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Makes every use of a pure node use the first node that computes the same thing.
ir::Graph merge_common_subexpressions(const ir::Graph& graph);

}  // namespace jit::passes
