#include "compiler/passes/widen_halves.h"

#include "compiler/ir/region.h"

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
  if (!has_dtype(graph, is_half)) return graph;
  return rewrite_everywhere(graph, [](Builder& builder, const Node& node, Values x) {
    if (!does_arithmetic(node)) return builder.replay(node, x);
    for (Value& operand : x) {
      if (is_half(operand.element())) operand = convert(operand, float32);
    }
    return convert(builder.replay(node, x), node.type.element);
  });
}

}  // namespace jit::passes
