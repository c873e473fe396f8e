// Nodes that hold graphs. A body is closed: parameter `i` stands for operand `i`, and output `i`
// for result `i`. Regions differ in how often, and which of, their bodies run.
//
//   scan           `length` times, with a row of each stacked operand
//   while_loop     while operand 0, a carried bool, is true
//   cond           the body that operand 0, an int64, numbers; the last for any other number
//   checkpoint     once; its derivative saves nothing from inside it
//   recompute      once, apart from the code around it, with operand 0 as the size `bound_by` it
//   mapped         either body, since they agree: a loop under vmap, and that loop for each element
//   custom_jvp     body 0; body 1 is (tangents, operands) -> (results, tangents)
//   custom_vjp     body 0; body 1 is (operands) -> (results, saved), and
//                  body 2 is (cotangents, saved, operands) -> cotangents
//   custom_linear  the map, linear in its first `arguments` operands, that body 0 is the transpose
//                  of: (cotangents, the other operands) -> cotangents
#pragma once

#include "compiler/ir/builder.h"

namespace jit::ir {

/// Passes recurse into bodies, and into nothing else, so this bounds their stack.
inline constexpr int deepest_regions = 64;

/// Appends a region and returns its results. Roles that are left out are `whole`. The bodies'
/// constants become operands, and so does what a loop carries without changing it.
Values add_region(Builder& builder, Op op, Values operands, Region region);

/// `region` without its bodies.
Region outline_of(const Region& region);

using Pass = std::function<Graph(const Graph&)>;

/// Appends a region like `node`, with `pass` applied to each of its bodies.
Values add_with_bodies(Builder& builder, const Node& node, const Values& operands,
                       const Pass& pass);

/// `graph` with each of its own regions rewritten, and every other node as it is.
Graph rewrite_regions(const Graph& graph,
                      const std::function<Values(Builder&, const Node&, const Values&)>& rewrite);

/// `graph` with every node rewritten, at any depth. Regions stay, with their bodies rewritten.
Graph rewrite_everywhere(const Graph& graph,
                         const std::function<Value(Builder&, const Node&, const Values&)>& rewrite);

/// `graph` without the effects of running it, so that it can run again. Those of a custom backward
/// pass stay, and so do collectives, as repeats.
Graph without_effects(const Graph& graph);

/// Appends a region like `node`, without those effects.
Values add_without_effects(Builder& builder, const Node& node, const Values& operands);

/// Replays every pure node of `graph` that follows from the arguments that are not empty, and
/// returns what each node became. Regions are left out, since one might never end.
Values replay_available(Builder& builder, const Graph& graph, const Values& arguments);

/// Whether operand 0 decides how a region runs.
constexpr bool is_steered(Op op) {
  return op == Op::while_loop || op == Op::cond || op == Op::recompute;
}

/// The size that a `recompute` gives a value to, inside its body.
inline Dim bound_by(const Region& recompute) {
  return recompute.length == 0 ? Dim::steps() : recompute.length;
}

/// Which of `roles` are `role`.
Mask having(const Roles& roles, Role role);

/// The type that a body sees for a value of this type and role.
Type in_body(Type type, Role role);
std::vector<Type> in_body(const Values& values, const Roles& roles);

}  // namespace jit::ir
