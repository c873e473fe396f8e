#include "compiler/transforms/vmap.h"

#include <algorithm>

#include "compiler/primitives/region_rules.h"

namespace jit::transforms {

using namespace ir;

Batched vmap(const Graph& graph, const Mask& batched, const Dim& size, const Mask& forced) {
  Builder builder;
  Mask is_batched(graph.size());
  Values parameters;
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    Type type = graph[graph.parameters[i]].type;
    if (batched[i]) type.shape = join({size}, type.shape);
    is_batched[graph.parameters[i]] = batched[i];
    parameters.push_back(builder.parameter(std::move(type)));
  }
  const auto batched_operands = [&](const Node& node) {
    Mask operands;
    for (const NodeId operand : node.operands) operands.push_back(is_batched[operand]);
    return std::ranges::count(operands, true) > 0 ? operands : Mask();
  };

  const auto of_node = [&](NodeId id, const Node& node, const Values& x) {
    const Mask operands = batched_operands(node);
    if (operands.empty()) return builder.replay(node, x);
    is_batched[id] = true;
    return primitives::primitive(node.op).batch({node, x, operands, size});
  };
  const auto of_region = [&](NodeId id, const Node& node, const Values& x) {
    const Mask operands = batched_operands(node);
    if (operands.empty()) return builder.add_results(node.op, x, node.get<RegionPointer>());
    // Each element is to print what it would alone, and in that order.
    const bool is_serial = node.region().has_effects && has_op(node, Op::print);
    auto rule =
        is_loop(node.op) ? primitives::both_ways : primitives::primitive(node.op).region->batch;
    if (is_serial) rule = primitives::one_at_a_time;
    auto [results, mask] = rule({builder, node, x}, operands, size);
    std::copy_n(mask.begin(), mask.size(), is_batched.begin() + id + 1);
    return results;
  };
  Values outputs = rewrite_into(builder, graph, parameters, of_node, of_region);

  Mask batched_outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool varies = is_batched[graph.outputs[i]];
    batched_outputs.push_back(varies || (!forced.empty() && forced[i]));
    if (batched_outputs[i] && !varies) outputs[i] = primitives::repeat_first(outputs[i], size);
  }
  return {builder.finish(outputs), std::move(batched_outputs)};
}

}  // namespace jit::transforms
