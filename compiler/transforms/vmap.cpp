#include "compiler/transforms/vmap.h"

#include <algorithm>

#include "compiler/ir/builder.h"
#include "compiler/primitives/primitive.h"

namespace jit::transforms {

using namespace ir;

Batched vmap(const Graph& graph, const Mask& batched, const Dim& size) {
  Builder builder;
  Mask is_batched(graph.size());
  Values parameters;
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    Type type = graph[graph.parameters[i]].type;
    if (batched[i]) type.shape = join({size}, type.shape);
    is_batched[graph.parameters[i]] = batched[i];
    parameters.push_back(builder.parameter(std::move(type)));
  }

  const Values outputs =
      rewrite_into(builder, graph, parameters, [&](NodeId id, const Node& node, const Values& x) {
        Mask operands;
        for (const NodeId operand : node.operands) operands.push_back(is_batched[operand]);
        if (std::ranges::count(operands, true) == 0) return builder.replay(node, x);
        is_batched[id] = true;
        return primitives::primitive(node.op).batch({node, x, operands, size});
      });

  Mask batched_outputs;
  for (const NodeId output : graph.outputs) batched_outputs.push_back(is_batched[output]);
  return {builder.finish(outputs), std::move(batched_outputs)};
}

}  // namespace jit::transforms
