// The symbolic sizes of a graph. Those numbered from 0 are given at each call. Two nodes, which
// have no value and no effect, speak of sizes:
//
//   measure  gives a size the value of its int64 operand, for the nodes that follow in its graph
//   require  fails the call unless its `Requirement` holds, as soon as the sizes in that have
//            values, and whether or not the code around it runs
#pragma once

#include <set>

#include "compiler/ir/builder.h"

namespace jit::ir {

/// No array has more elements, and so no axis is longer.
inline constexpr std::int64_t most_elements = std::int64_t{1} << 48;

/// Calls `visit` on each expression in a node's type and attributes, but not in its bodies.
void for_each_dim(const Node& node, const std::function<void(const Dim&)>& visit);

/// Calls `visit` on every size that a node mentions, in its bodies too.
void for_each_size(const Node& node, const std::function<void(const Atom&)>& visit);

/// The ids of the measured sizes among those.
std::set<int> measured_in(const Node& node);

/// Whether a size depends on data.
bool is_measured(const Dim& size);
bool is_measured(const Shape& shape);

/// The name of each size that a call gives, as `to_string` shows it.
std::vector<std::string> size_names(const Graph& graph);
inline int count_sizes(const Graph& graph) { return static_cast<int>(size_names(graph).size()); }

/// The value of `size` in a call. What the call does not give counts as 0.
std::int64_t evaluate(const Dim& size, std::span<const std::int64_t> given);

/// `graph`, with each size that `value_of` has a value for replaced by it.
Graph with_sizes(const Graph& graph,
                 const std::function<std::optional<Dim>(const Atom&)>& value_of);

/// Gives a new number to each size that a body measures and keeps to itself. A body that is inlined
/// twice, or that comes from another trace, could otherwise be taken to measure a known size again.
Graph with_inner_sizes_apart(const Graph& graph);

}  // namespace jit::ir
