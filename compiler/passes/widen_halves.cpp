#include "compiler/passes/widen_halves.h"

#include <algorithm>

#include "compiler/ir/builder.h"

namespace jit::passes {
namespace {

using namespace ir;

bool does_arithmetic(const Node& node) {
  switch (node.op) {
    case Op::convert:
    case Op::bitcast:
    case Op::stop_gradient:
    case Op::select: return false;
    case Op::scatter: return node.get<Combiner>().op.has_value();
    default: return is_elementwise(node.op) || accumulates(node.op) || node.op == Op::cumulative;
  }
}

}  // namespace

Graph widen_halves(Graph graph) {
  if (std::ranges::none_of(graph.nodes,
                           [](const Node& node) { return is_half(node.type.element); }))
    return graph;
  Builder builder;
  const auto widen = [&](NodeId, const Node& node, Values x) {
    if (!does_arithmetic(node)) return builder.replay(node, x);
    for (Value& operand : x) {
      if (is_half(operand.element())) operand = convert(operand, float32);
    }
    return convert(builder.replay(node, x), node.type.element);
  };
  return builder.finish(rewrite_into(builder, graph, builder.parameters_like(graph), widen));
}

}  // namespace jit::passes
