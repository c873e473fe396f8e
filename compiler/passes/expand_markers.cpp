#include "compiler/passes/expand_markers.h"

#include "compiler/ir/region.h"
#include "compiler/primitives/markers.h"

namespace jit::passes {

using namespace ir;

Graph expand_markers(const Graph& graph) {
  return rewrite_regions(graph, [](Builder& builder, const Node& node, const Values& x) {
    return primitives::is_marker(node.op)
               ? builder.inline_graph(expand_markers(primitives::meaning_of(node)), x)
               : add_with_bodies(builder, node, x, expand_markers);
  });
}

}  // namespace jit::passes
