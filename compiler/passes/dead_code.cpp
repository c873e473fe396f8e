#include "compiler/passes/dead_code.h"

#include "compiler/ir/builder.h"

namespace jit::passes {

using namespace ir;

Graph remove_dead_code(const Graph& graph) {
  Mask live(graph.size());
  for (const NodeId output : graph.outputs) live[output] = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    if (is_ordered(graph[id].op)) live[id] = true;
    if (!live[id]) continue;
    for (const NodeId operand : graph[id].operands) live[operand] = true;
  }

  Builder builder;
  return builder.finish(rewrite_into(builder, graph, builder.parameters_like(graph),
                                     [&](NodeId id, const Node& node, const Values& operands) {
                                       return live[id] ? builder.replay(node, operands) : Value();
                                     }));
}

}  // namespace jit::passes
