#include "compiler/transforms/jvp.h"

#include <algorithm>

#include "compiler/ir/collective.h"
#include "compiler/primitives/region_rules.h"

namespace jit::transforms {

using namespace ir;

namespace {

/// A region like `node`, with one more operand, of a type that its bodies ignore. It is in no
/// graph, and only for a rule, which is given the operands apart.
Node with_spare_operand(Node node, const Type& type) {
  Region region = node.region();
  region.operands.push_back(Role::whole);
  for (Graph& body : region.bodies) {
    Builder builder;
    const Values parameters = builder.parameters_like(body);
    builder.parameter(type);
    body = builder.finish(builder.inline_graph(body, parameters));
  }
  node.attributes = std::make_shared<const Region>(std::move(region));
  return node;
}

}  // namespace

Value zeros_from(Value tangent, const Type& type) {
  const Value nothing = slice_axis(reshape(tangent, {element_count(tangent.shape())}), 0, 0, 0);
  return broadcast(convert(reduce(Op::add, nothing, {0}), type.element), type.shape, {});
}

Jvp jvp(const Graph& graph, const Mask& active, const Mask& forced, const SavedValues& saved) {
  Builder builder;
  const Values parameters = builder.parameters_like(graph);
  Values parameter_at(graph.size());
  Values tangent_of(graph.size());
  Value any_tangent;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameter_at[graph.parameters[i]] = parameters[i];
    if (active[i])
      any_tangent = tangent_of[graph.parameters[i]] = builder.parameter(parameters[i].type());
  }
  const auto tangents_into = [&](const Node& node) {
    Values tangents;
    for (const NodeId operand : node.operands) tangents.push_back(tangent_of[operand]);
    if (std::ranges::any_of(tangents, &Value::operator bool)) return tangents;
    if (!any_tangent || !involves_other_ranks(node)) return Values();
    std::size_t count = tangents.size();
    if (is_region(node.op)) count = is_custom(node.op) ? node.region().arguments : 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Type& type = graph[node.operands[i]].type;
      if (!is_inexact(type.element)) continue;
      tangents[i] = zeros_from(any_tangent, type);
      return tangents;
    }
    return Values();
  };
  const auto saved_or = [&](NodeId id, Value computed) {
    const auto found = saved.find(id);
    return found == saved.end() ? computed : parameter_at[found->second];
  };

  const auto of_node = [&](NodeId id, const Node& node, const Values& x) {
    const Value y = saved.contains(id) ? saved_or(id, {}) : builder.replay(node, x);
    if (const Values tangents = tangents_into(node); !tangents.empty() && is_inexact(y.element()))
      tangent_of[id] = primitives::primitive(node.op).jvp({node, x, y, tangents});
    return y;
  };
  const auto duals_of = [&](const Node& node, const Values& x) -> primitives::Duals {
    const primitives::RegionRules& rules = *primitives::primitive(node.op).region;
    if (const Values tangents = tangents_into(node); !tangents.empty())
      return rules.jvp({builder, node, x}, tangents);
    if (!any_tangent || is_custom(node.op) || !involves_other_ranks(node))
      return {builder.add_results(node.op, x, node.get<RegionPointer>()), {}};
    // No operand brings a tangent to its collectives, so it gets one that does.
    const Type spare{float32, {}};
    return rules.jvp({builder, with_spare_operand(node, spare), join(x, {builder.zeros(spare)})},
                     join(Values(x.size()), {zeros_from(any_tangent, spare)}));
  };
  const auto of_region = [&](NodeId id, const Node& node, const Values& x) {
    auto [results, derivatives] = duals_of(node, x);
    std::ranges::copy(derivatives, tangent_of.begin() + id + 1);
    for (Value& result : results) result = saved_or(++id, result);
    return results;
  };
  Values outputs = rewrite_into(builder, graph, parameters, of_node, of_region);

  Mask active_outputs;
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const Value tangent = tangent_of[graph.outputs[i]];
    active_outputs.push_back(tangent || (!forced.empty() && forced[i]));
    if (active_outputs[i]) outputs.push_back(tangent ? tangent : full_like(outputs[i], 0));
  }
  return {builder.finish(outputs), std::move(active_outputs)};
}

}  // namespace jit::transforms
