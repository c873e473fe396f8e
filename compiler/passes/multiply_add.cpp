#include "compiler/passes/multiply_add.h"

#include "compiler/ir/region.h"

namespace jit::passes {

using namespace ir;

Graph fuse_multiply_adds(const Graph& graph) {
  const std::vector<int> uses = count_uses(graph);
  Builder builder;
  const auto fuse = [&](NodeId, const Node& node, const Values& x) {
    const bool subtracts = node.op == Op::subtract;
    if ((node.op == Op::add || subtracts) && is_floating(node.type.element)) {
      for (const std::size_t side : {0, 1}) {
        if (x[side].op() != Op::multiply || uses[node.operands[side]] > 1) continue;
        const Value factor = subtracts && side == 1 ? -x[side].operand(0) : x[side].operand(0);
        const Value addend = subtracts && side == 0 ? -x[1] : x[1 - side];
        return builder.add(Op::fma, {factor, x[side].operand(1), addend});
      }
    }
    return builder.replay(node, x);
  };
  return builder.finish(rewrite_into(builder, graph, builder.parameters_like(graph), fuse,
                                     [&](NodeId, const Node& node, const Values& x) {
                                       return add_with_bodies(builder, node, x, fuse_multiply_adds);
                                     }));
}

}  // namespace jit::passes
