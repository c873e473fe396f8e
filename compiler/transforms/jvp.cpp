#include "compiler/transforms/jvp.h"

#include <algorithm>

#include "compiler/primitives/region_rules.h"

namespace jit::transforms {

using namespace ir;

Jvp jvp(const Graph& graph, const Mask& active, const Mask& forced, const SavedValues& saved) {
  Builder builder;
  const Values parameters = builder.parameters_like(graph);
  Values parameter_at(graph.size());
  Values tangent_of(graph.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameter_at[graph.parameters[i]] = parameters[i];
    if (active[i]) tangent_of[graph.parameters[i]] = builder.parameter(parameters[i].type());
  }
  const auto tangents_into = [&](const Node& node) {
    Values tangents;
    for (const NodeId operand : node.operands) tangents.push_back(tangent_of[operand]);
    return std::ranges::any_of(tangents, &Value::operator bool) ? tangents : Values();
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
  const auto of_region = [&](NodeId id, const Node& node, const Values& x) {
    const Values tangents = tangents_into(node);
    auto [results, derivatives] =
        tangents.empty()
            ? primitives::Duals{builder.add_results(node.op, x, node.get<RegionPointer>()), {}}
            : primitives::primitive(node.op).region->jvp({builder, node, x}, tangents);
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
