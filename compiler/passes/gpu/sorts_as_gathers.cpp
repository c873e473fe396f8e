#include "compiler/passes/gpu/sorts_as_gathers.h"

#include "compiler/ir/order.h"
#include "compiler/ir/region.h"

namespace jit::passes::gpu {

ir::Graph sorts_as_gathers(const ir::Graph& graph) {
  return ir::rewrite_everywhere(
      graph, [](ir::Builder& builder, const ir::Node& node, const ir::Values& x) {
        return node.op == ir::Op::sort ? ir::in_order_of(x[0], x[0]) : builder.replay(node, x);
      });
}

}  // namespace jit::passes::gpu
