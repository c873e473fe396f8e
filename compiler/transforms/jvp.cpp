#include "compiler/transforms/jvp.h"

#include <algorithm>

#include "compiler/ir/collective.h"
#include "compiler/primitives/region_rules.h"
#include "compiler/transforms/anchor.h"

namespace jit::transforms {

using namespace ir;

Jvp jvp(const Graph& graph, const Mask& active, const Mask& forced, const SavedValues& saved) {
  Builder builder;
  const Values parameters = builder.parameters_like(graph);
  Values parameter_at(graph.size());
  Values tangent_of(graph.size());
  Value anchor;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameter_at[graph.parameters[i]] = parameters[i];
    if (active[i])
      anchor = tangent_of[graph.parameters[i]] = builder.parameter(parameters[i].type());
  }
  const auto needs_anchor = [&](const Node& node) { return anchor && involves_other_ranks(node); };
  const auto tangents_into = [&](const Node& node) {
    Values tangents;
    for (const NodeId operand : node.operands) tangents.push_back(tangent_of[operand]);
    return tangents;
  };
  const auto saved_or = [&](NodeId id, Value computed) {
    const auto found = saved.find(id);
    return found == saved.end() ? computed : parameter_at[found->second];
  };

  const auto of_node = [&](NodeId id, const Node& node, const Values& x) {
    const Value y = saved.contains(id) ? saved_or(id, {}) : builder.replay(node, x);
    if (!is_inexact(y.element())) return y;
    Values tangents = tangents_into(node);
    if (needs_anchor(node)) tangents = anchored(tangents, node, x, anchor);
    if (std::ranges::any_of(tangents, &Value::operator bool))
      tangent_of[id] = primitives::primitive(node.op).jvp({node, x, y, tangents});
    return y;
  };
  const auto duals_of = [&](const Node& node, const Values& x) -> primitives::Duals {
    Values tangents = tangents_into(node);
    if (needs_anchor(node)) {
      if (!is_custom(node.op)) return anchored_jvp({builder, node, x}, tangents, anchor);
      tangents = anchored(tangents, node, x, anchor);
    }
    if (std::ranges::none_of(tangents, &Value::operator bool))
      return {builder.add_results(node.op, x, node.get<RegionPointer>()), {}};
    return primitives::primitive(node.op).region->jvp({builder, node, x}, tangents);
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
