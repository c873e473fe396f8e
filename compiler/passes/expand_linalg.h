#pragma once

#include "compiler/ir/graph.h"
#include "compiler/target.h"

namespace jit::passes {

/// Replaces each `solve` and `linalg` node by arithmetic on elements if its matrices are small, and
/// otherwise by `library` nodes. Each is expanded on its own: what the parts of one decomposition
/// have in common is left for `merge_common_subexpressions`.
ir::Graph expand_linalg(const ir::Graph& graph, const compiler::Target& target);

/// Whether that pass would make a `library` node.
bool will_call_a_library(const ir::Graph& graph);

}  // namespace jit::passes
