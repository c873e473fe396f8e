#pragma once

#include <jit/detail/key.h>

#include "compiler/ir/graph.h"

namespace jit::ir {

/// Adds to `key` all that a graph's code depends on. Of its locations that is those which a check
/// may report, or all with `every_location`. The graph must have no `constant` nodes.
void add_structure(detail::key& key, const Graph& graph, bool every_location = false);

}  // namespace jit::ir
