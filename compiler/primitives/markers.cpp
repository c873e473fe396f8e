// Regions that run once, and are there for what they tell transforms and passes.
#include "compiler/primitives/markers.h"

#include <algorithm>
#include <array>

#include "compiler/ir/collective.h"
#include "compiler/primitives/divergence.h"
#include "compiler/primitives/region_rules.h"
#include "compiler/transforms/cotangents.h"
#include "compiler/transforms/jvp.h"
#include "compiler/transforms/transpose.h"
#include "compiler/transforms/vmap.h"

namespace jit::primitives {
namespace {

using transforms::Stages;

Values recompute_split(const RegionCall& call, Stages& stages) {
  Mask staged;
  const Values known = add_known_part(call, stages, staged, false);
  const Value steps =
      call.node.op == Op::recompute ? call.x[0] : call.builder.fill(std::int64_t{0});
  return with_recomputed(call, stages, known, staged, steps,
                         [&](Builder& builder, const Values& x) {
                           return builder.inline_graph(call.region().bodies.front(), x);
                         });
}

BatchedValues recompute_batch(const RegionCall& call, const Mask& batched, const Dim& size) {
  return (batched[0] ? divergent_recompute : region_batch)(call, batched, size);
}

/// The tangents that a custom rule takes.
Values rule_tangents(const RegionCall& call, const Values& tangents) {
  const runtime::Site site{primitive(call.node.op).name, call.node.location};
  const std::size_t count = call.region().arguments;
  if (call.region().bodies.size() == 1) {
    site.fail<limit_error>(
        "rules that call each other have no derivative of so high an order; let one call a plain "
        "function");
  }
  if (std::ranges::any_of(drop_front(tangents, count), &Value::operator bool)) {
    site.fail<trace_error>(
        "it is differentiated in a value that it captures, which its rule does not cover; pass "
        "that value as an argument");
  }
  return or_zeros(call.builder, take_front(tangents, count), types_of(call.x));
}

Values only_inexact(Values tangents) {
  for (Value& tangent : tangents) {
    if (!is_inexact(tangent.element())) tangent = {};
  }
  return tangents;
}

Duals custom_jvp_jvp(const RegionCall& call, const Values& tangents) {
  const Values x = join(rule_tangents(call, tangents), call.x);
  const Values both = call.builder.inline_graph(call.region().bodies[1], x);
  return {take_front(both, both.size() / 2), only_inexact(drop_front(both, both.size() / 2))};
}

Duals custom_vjp_jvp(const RegionCall& call, const Values& tangents) {
  const Values dense = rule_tangents(call, tangents);
  const Region& region = call.region();
  const Values forward = call.builder.inline_graph(region.bodies[1], call.x);
  const Values x = join(join(dense, drop_front(forward, region.types.size())), call.x);
  const Region linear{.bodies = {region.bodies[2]}, .arguments = dense.size()};
  return {take_front(forward, region.types.size()),
          only_inexact(add_region(call.builder, Op::custom_linear, x, linear))};
}

Values split_meaning(const RegionCall& call, Stages& stages) {
  return stages.run(meaning_of(call.node), call.x);
}

/// Every argument gets the batch axis, so that the rules need not sum over it.
BatchedValues custom_batch(const RegionCall& call, const Mask& batched, const Dim& size) {
  const std::size_t count = call.region().arguments;
  const Mask operands = join(Mask(count, true), drop_front(batched, count));
  const Values x =
      join(all_batched(take_front(call.x, count), batched, size), drop_front(call.x, count));
  const Values results = add_with_bodies(call.builder, call.node, x, [&](const Graph& body) {
    const Mask parameters = join(Mask(body.parameters.size() - x.size(), true), operands);
    return transforms::vmap(body, parameters, size, Mask(body.outputs.size(), true)).graph;
  });
  return {results, Mask(results.size(), true)};
}

Type linear_type(const Node& node, const OperandTypes& x) {
  const Graph& body = node.region().bodies.front();
  require(body.outputs.size() == node.region().arguments,
          "its transpose gives a cotangent for each tangent");
  for (std::size_t i = 0; i < body.outputs.size(); ++i)
    require(body[body.outputs[i]].type == *x[i], "a cotangent has its tangent's type");
  return {bool_, {}};
}

Duals jvp_of_meaning(const RegionCall& call, const Values& tangents) {
  const auto [graph, active] = transforms::jvp(meaning_of(call.node), present(tangents));
  const Values both =
      call.builder.inline_graph(graph, join(call.x, filter(tangents, present(tangents))));
  return {take_front(both, active.size()), spread_over(drop_front(both, active.size()), active)};
}

Values linear_split(const RegionCall& call, Stages& stages) {
  return stages.staged.add_results(call.node.op, stages.stage(call.x),
                                   call.node.get<RegionPointer>());
}

void linear_transpose(const RegionCall& call, const Values& cotangents, Values& totals) {
  const Region& region = call.region();
  const Values saved = drop_front(call.x, region.arguments);
  require_linear(std::ranges::all_of(saved, &Value::operator bool), call.node);
  const auto marked = [](Builder& builder, const Node& node, const Values& x) {
    return replay_derived(builder, node, x, Derivation::transpose);
  };
  const Graph& backward = region.bodies.front();
  const Values given = join(or_zeros(call.builder, cotangents, region.types), saved);
  const Values terms = involves_other_ranks(call.node)
                           ? call.builder.inline_graph(rewrite_everywhere(backward, marked), given)
                           : call.builder.inline_graph(backward, given);
  for (std::size_t i = 0; i < terms.size(); ++i)
    totals[i] = transforms::add_cotangent(totals[i], terms[i]);
}

BatchedValues batch_meaning(const RegionCall& call, const Mask& batched, const Dim& size) {
  const auto [graph, outputs] = transforms::vmap(meaning_of(call.node), batched, size);
  return {call.builder.inline_graph(graph, call.x), outputs};
}

/// The transpose of a backward pass.
Graph forward_map(const Node& node) {
  const Region& region = node.region();
  const Graph backward = without_effects(region.bodies.front());
  const std::vector<Type> saved =
      drop_front(backward.types(backward.parameters), region.types.size());
  const std::vector<Type> tangents = backward.types(backward.outputs);
  return build_graph(join(tangents, saved), node.location, [&](Builder& builder, const Values& x) {
    Values known;
    for (const Type& type : region.types)
      known.push_back(is_inexact(type.element) ? Value() : builder.zeros(type));
    Values totals(backward.parameters.size());
    transforms::transpose_into(builder, backward, join(known, drop_front(x, tangents.size())),
                               only_inexact(take_front(x, tangents.size())), totals);
    return or_zeros(builder, take_front(totals, known.size()), region.types);
  });
}

constexpr RegionRules checkpoint_rules{region_jvp, recompute_split, nullptr, region_batch};
constexpr RegionRules recompute_rules{region_jvp, recompute_split, region_transpose,
                                      recompute_batch};
constexpr RegionRules custom_jvp_rules{custom_jvp_jvp, split_meaning, nullptr, custom_batch};
constexpr RegionRules custom_vjp_rules{custom_vjp_jvp, split_meaning, nullptr, custom_batch};
constexpr RegionRules linear_rules{jvp_of_meaning, linear_split, linear_transpose, batch_meaning};
constexpr RegionRules mapped_rules{jvp_of_meaning, split_meaning, nullptr, batch_meaning};

constexpr std::array markers_rows = {
    region_row(Op::checkpoint, "checkpoint", checkpoint_rules),
    region_row(Op::recompute, "recompute", recompute_rules),
    region_row(Op::mapped, "mapped", mapped_rules),
    region_row(Op::custom_jvp, "custom_jvp", custom_jvp_rules),
    region_row(Op::custom_vjp, "custom_vjp", custom_vjp_rules),
    region_row(Op::custom_linear, "custom_linear", linear_rules, linear_type),
};

}  // namespace

Graph meaning_of(const Node& marker) {
  return marker.op == Op::custom_linear ? forward_map(marker) : marker.region().bodies.front();
}

std::span<const Primitive> marker_primitives() { return markers_rows; }

}  // namespace jit::primitives
