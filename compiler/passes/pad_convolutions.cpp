#include "compiler/passes/pad_convolutions.h"

#include "compiler/ir/convolution.h"
#include "compiler/ir/region.h"

namespace jit::passes {

using namespace ir;

Graph pad_convolutions(const Graph& graph) {
  if (!has_op(graph, Op::convolve) && !has_op(graph, Op::filter_gradient)) return graph;
  return rewrite_everywhere(graph, [](Builder& builder, const Node& node, const Values& x) {
    if (!convolves(node.op)) return builder.replay(node, x);
    const Shape reach = ConvolutionSum(node, x[0].shape(), x[1].shape()).reach;
    Convolution how = node.get<Convolution>();
    Window padded = whole_window(x[0].shape());
    for (std::size_t i = 0; i < reach.size(); ++i) {
      const Dim before = max(how.leads[i], 0);
      padded.starts[i + 1] = before;
      padded.shape[i + 1] = before + max(padded.shape[i + 1], reach[i]);
      how.leads[i] = how.leads[i] - before;
    }
    return builder.add(node.op, {pad(x[0], padded), x[1]}, how);
  });
}

}  // namespace jit::passes
