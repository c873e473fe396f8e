#pragma once

#include <string_view>
#include <vector>

#include "compiler/ir/graph.h"

namespace jit::passes {

/// The reason of a root that must run early, so that its source can be overwritten in place.
inline constexpr std::string_view read_before_write = "read from an array that is then written to";

/// Chooses the roots: the nodes that are computed in one place. Every other node is a function from
/// indices to a value, inlined into each of its uses. For each node the result gives the reason
/// why it is a root, or nothing. A root still needs no memory if all its uses share its nest.
std::vector<std::string_view> choose_roots(const ir::Graph& graph, bool has_library);

/// Whether a node rounds a large matmul to 16 bits, the only epilogue that a library takes.
bool rounds_library_product(const ir::Graph& graph, const ir::Node& node);

/// Whether a node becomes a step that is handed its operands' buffers, and has no nest.
constexpr bool works_on_buffers(ir::Op op) { return !ir::has_value(op) && op != ir::Op::check; }

/// Whether a node becomes a step, after any nest that it has.
constexpr bool has_step(ir::Op op) {
  return !ir::has_value(op) || op == ir::Op::library || op == ir::Op::collective;
}

/// The operands whose buffers a node's step is handed.
ir::NodeIds passed_in_memory(const ir::Node& node);

/// Whether a node joins rows so short that they unroll. It is then a choice among its parts, which
/// folds away. A longer concatenation is a root, written a part at a time.
bool is_short_concatenation(const ir::Node& node);

/// The node whose memory an output can share: a reshape moves nothing.
ir::NodeId behind_reshapes(const ir::Graph& graph, ir::NodeId id);

}  // namespace jit::passes
