#pragma once

#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Chooses the roots: the nodes that are computed in one place. Every other node is a function from
/// indices to a value, inlined into each of its uses. For each node the result gives the reason
/// why it is a root, or nothing. A root still needs no memory if all its uses share its nest.
std::vector<std::string_view> choose_roots(const ir::Graph& graph);

/// The node whose memory an output can share: a reshape moves nothing.
ir::NodeId behind_reshapes(const ir::Graph& graph, ir::NodeId id);

}  // namespace jit::passes
