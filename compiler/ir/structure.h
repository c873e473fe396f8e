#pragma once

#include <jit/detail/key.h>

#include "compiler/ir/graph.h"

namespace jit::ir {

/// Adds to `key` all that a graph's code depends on. Of its locations that is those which a check
/// may report, or all with `every_location`. The graph must have no `constant` nodes.
void add_structure(detail::key& key, const Graph& graph, bool every_location = false);

/// The same with every location, in words that mean the same in any process. Of a constant it adds
/// the type, and leaves the rest to `add_constant`.
void add_portable_structure(detail::key& key, const Graph& graph,
                            const std::function<void(const Tensor&)>& add_constant);

}  // namespace jit::ir
