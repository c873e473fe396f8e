#include "compiler/passes/expand_markers.h"

#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "compiler/passes/gpu/runners.h"
#include "compiler/primitives/markers.h"

namespace jit::passes {

using namespace ir;

namespace {

Graph expanded(const Graph& graph, const compiler::Target& target) {
  const auto expand = [&](const Graph& body) { return expanded(body, target); };
  return rewrite_regions(graph, [&](Builder& builder, const Node& node, const Values& x) {
    if (!primitives::is_marker(node.op)) return add_with_bodies(builder, node, x, expand);
    const bool runs_apart = node.op == Op::mapped && target.is_gpu() &&
                            gpu::suits_a_thread_each(node.region().bodies[1]);
    return builder.inline_graph(
        expand(runs_apart ? node.region().bodies[1] : primitives::meaning_of(node)), x);
  });
}

}  // namespace

Graph expand_markers(const Graph& graph, const compiler::Target& target) {
  return expanded(with_inner_sizes_apart(graph), target);
}

}  // namespace jit::passes
