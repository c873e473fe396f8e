#include "compiler/ir/region.h"

#include <algorithm>

#include "compiler/ir/collective.h"

namespace jit::ir {
namespace {

/// How many of a region's bodies may run in its place; the rest are backward passes.
std::size_t forward_bodies(Op op, const Region& region) {
  if (op == Op::custom_linear) return 0;
  return op == Op::custom_vjp ? std::min<std::size_t>(region.bodies.size(), 2)
                              : region.bodies.size();
}

/// Counting the region itself.
int depth_of(const Region& region) {
  int deepest = 0;
  for (const Graph& body : region.bodies) {
    for (const Node& node : body.nodes) {
      if (is_region(node.op)) deepest = std::max(deepest, depth_of(node.region()));
    }
  }
  return deepest + 1;
}

void lift_constants(Builder& builder, Values& operands, Region& region) {
  std::vector<Tensor> constants;
  for (const Graph& body : region.bodies) {
    for (const Node& node : body.nodes) {
      if (node.op == Op::constant) constants.push_back(node.get<Tensor>());
    }
  }
  if (constants.empty()) return;
  Values lifted;
  for (const Tensor& constant : constants)
    lifted.push_back(builder.add(Op::constant, {}, constant));
  std::size_t next = 0;
  for (Graph& body : region.bodies) {
    const std::size_t own = body.parameters.size();
    const auto lift = [&](Builder& inner, const Values& x) {
      return rewrite_into(
          inner, body, take_front(x, own), [&](NodeId, const Node& node, const Values& inputs) {
            return node.op == Op::constant ? x[own + next++] : inner.replay(node, inputs);
          });
    };
    body = build_graph(join(body.types(body.parameters), types_of(lifted)), {}, lift);
  }
  operands = join(std::move(operands), lifted);
}

/// For each result, the operand that it is, if the loop never changes it. Those stop being carried.
Values drop_unchanged_carries(Op op, const Values& operands, Region& region) {
  Values unchanged(region.results.size());
  if (!is_loop(op)) return unchanged;
  Graph& body = region.bodies.front();
  for (const auto [operand, result] : region.carries()) {
    if (body.outputs[result] != body.parameters[operand] || (is_steered(op) && operand == 0))
      continue;
    unchanged[result] = operands[operand];
    region.operands[operand] = Role::whole;
  }
  body.outputs = filter(body.outputs, negated(present(unchanged)));
  region.results = filter(region.results, negated(present(unchanged)));
  return unchanged;
}

}  // namespace

Values add_region(Builder& builder, Op op, Values operands, Region region) {
  if (depth_of(region) > deepest_regions) {
    runtime::Site{"jit::function", builder.location}.fail<limit_error>(
        "loops, branches and checkpoints nest more than {} deep; choose among many branches with "
        "switch_case",
        deepest_regions);
  }
  lift_constants(builder, operands, region);
  const Graph& first = region.bodies.front();
  const auto result_types = [&] {
    if (op != Op::custom_linear) return first.types(first.outputs);
    return drop_back(first.types(first.parameters), operands.size() - region.arguments);
  };
  region.operands.resize(operands.size(), Role::whole);
  region.results.resize(result_types().size(), Role::whole);
  Values results = drop_unchanged_carries(op, operands, region);

  region.types = result_types();
  for (std::size_t i = 0; i < region.types.size(); ++i) {
    Shape& shape = region.types[i].shape;
    if (region.results[i] == Role::stacked) shape = join({region.length}, shape);
  }
  region.has_effects = std::ranges::any_of(
      std::span(region.bodies).first(forward_bodies(op, region)),
      [](const Graph& body) { return std::ranges::any_of(body.nodes, has_effects); });

  const Values made =
      builder.add_results(op, operands, std::make_shared<Region>(std::move(region)));
  auto next = made.begin();
  for (Value& result : results) {
    if (!result) result = *next++;
  }
  return results;
}

Region outline_of(const Region& region) {
  return {{}, region.operands, region.results, region.length, region.is_reversed, region.arguments};
}

Values add_with_bodies(Builder& builder, const Node& node, const Values& operands,
                       const Pass& pass) {
  Region region = outline_of(node.region());
  for (const Graph& body : node.region().bodies) region.bodies.push_back(pass(body));
  return add_region(builder, node.op, operands, std::move(region));
}

Graph rewrite_regions(const Graph& graph,
                      const std::function<Values(Builder&, const Node&, const Values&)>& rewrite) {
  if (std::ranges::none_of(graph.nodes, is_region, &Node::op)) return graph;
  Builder builder;
  return builder.finish(rewrite_into(
      builder, graph, builder.parameters_like(graph), nullptr,
      [&](NodeId, const Node& node, const Values& x) { return rewrite(builder, node, x); }));
}

Graph rewrite_everywhere(
    const Graph& graph, const std::function<Value(Builder&, const Node&, const Values&)>& rewrite) {
  Builder builder;
  return builder.finish(rewrite_into(
      builder, graph, builder.parameters_like(graph),
      [&](NodeId, const Node& node, const Values& x) { return rewrite(builder, node, x); },
      [&](NodeId, const Node& node, const Values& x) {
        return add_with_bodies(
            builder, node, x, [&](const Graph& body) { return rewrite_everywhere(body, rewrite); });
      }));
}

Graph without_effects(const Graph& graph) {
  if (std::ranges::none_of(graph.nodes, has_effects)) return graph;
  Builder builder;
  return builder.finish(rewrite_into(
      builder, graph, builder.parameters_like(graph),
      [&](NodeId, const Node& node, const Values& x) {
        return is_ordered(node.op) ? Value() : replay_derived(builder, node, x, Derivation::repeat);
      },
      [&](NodeId, const Node& node, const Values& x) {
        return add_without_effects(builder, node, x);
      }));
}

Values add_without_effects(Builder& builder, const Node& node, const Values& operands) {
  if (!has_effects(node)) return builder.add_results(node.op, operands, node.get<RegionPointer>());
  Region region = node.region();
  for (Graph& body : std::span(region.bodies).first(forward_bodies(node.op, region)))
    body = without_effects(body);
  return add_region(builder, node.op, operands, std::move(region));
}

Values replay_available(Builder& builder, const Graph& graph, const Values& arguments) {
  Values became(graph.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) became[graph.parameters[i]] = arguments[i];
  rewrite_into(
      builder, graph, arguments,
      [&](NodeId id, const Node& node, const Values& x) {
        if (!has_effects(node) && std::ranges::all_of(x, &Value::operator bool))
          became[id] = builder.replay(node, x);
        return became[id];
      },
      [](NodeId, const Node&, const Values&) { return Values(); });
  return became;
}

Mask having(const Roles& roles, Role role) {
  Mask mask;
  for (const Role each : roles) mask.push_back(each == role);
  return mask;
}

Type in_body(Type type, Role role) {
  if (role == Role::stacked) type.shape = drop_front(type.shape, 1);
  return type;
}

std::vector<Type> in_body(const Values& values, const Roles& roles) {
  std::vector<Type> types;
  for (std::size_t i = 0; i < values.size(); ++i)
    types.push_back(in_body(values[i].type(), roles[i]));
  return types;
}

}  // namespace jit::ir
