#include "compiler/transforms/jvp.h"

#include <algorithm>

#include "compiler/ir/builder.h"
#include "compiler/primitives/primitive.h"

namespace jit::transforms {

using namespace ir;

Jvp jvp(const Graph& graph, const Mask& active) {
  Builder builder;
  const Values parameters = builder.parameters_like(graph);
  Values tangent_of(graph.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (active[i]) tangent_of[graph.parameters[i]] = builder.parameter(parameters[i].type());
  }

  Values outputs =
      rewrite_into(builder, graph, parameters, [&](NodeId id, const Node& node, const Values& x) {
        const Value y = builder.replay(node, x);
        Values tangents;
        for (const NodeId operand : node.operands) tangents.push_back(tangent_of[operand]);
        if (is_inexact(y.element()) && std::ranges::any_of(tangents, &Value::operator bool)) {
          tangent_of[id] = primitives::primitive(node.op).jvp({node, x, y, tangents});
        }
        return y;
      });

  Mask active_outputs;
  for (const NodeId output : graph.outputs) {
    active_outputs.push_back(static_cast<bool>(tangent_of[output]));
    if (tangent_of[output]) outputs.push_back(tangent_of[output]);
  }
  return {builder.finish(outputs), std::move(active_outputs)};
}

}  // namespace jit::transforms
