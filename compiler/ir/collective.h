// Every rank must run the same collectives in the same order. So no pass drops, merges, hoists or
// reorders one, since what allowed that on one rank might not hold on another. For the same reason
// a derivative goes through every one, whether or not this rank has anything to send or receive.
#pragma once

#include <algorithm>

#include "compiler/ir/builder.h"

namespace jit::ir {

/// A collective among the same ranks as `like`. A sum takes numbers, and a maximum real ones.
inline Value collective(Pattern pattern, Value x, Collective like) {
  like.pattern_number = static_cast<std::int64_t>(pattern);
  return x.builder().add(Op::collective, {x}, like);
}

/// `builder.replay`, but a collective takes one more step in its lineage.
inline Value replay_derived(Builder& builder, const Node& node, const Values& x, Derivation step) {
  if (node.op != Op::collective) return builder.replay(node, x);
  return builder.add(Op::collective, x, node.get<Collective>().derived(step));
}

/// Whether a node is a collective among several ranks, or holds one.
inline bool involves_other_ranks(const Node& node) {
  if (node.op == Op::collective) return node.get<Collective>().ranks > 1;
  return is_region(node.op) && std::ranges::any_of(node.region().bodies, [](const Graph& body) {
           return std::ranges::any_of(body.nodes, involves_other_ranks);
         });
}

}  // namespace jit::ir
