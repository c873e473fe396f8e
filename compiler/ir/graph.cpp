#include "compiler/ir/graph.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"

namespace jit::ir {

Shape Window::place_of(const Shape& index) const {
  Shape place;
  for (std::size_t i = 0; i < index.size(); ++i) place.push_back(starts[i] + index[i] * steps[i]);
  return place;
}

std::vector<int> count_uses(const Graph& graph) {
  std::vector<int> uses(graph.size());
  for (const Node& node : graph.nodes) {
    for (const NodeId operand : node.operands) ++uses[operand];
  }
  for (const NodeId output : graph.outputs) ++uses[output];
  return uses;
}

int count_sizes(const Graph& graph) {
  int count = 0;
  const auto look_in = [&](const Shape& dims) {
    for (const Dim& dim : dims) {
      any_atom(dim, [&](const Atom& atom) {
        if (atom.kind == Atom::Kind::size) count = std::max(count, atom.id + 1);
        return false;
      });
    }
  };
  for (const Node& node : graph.nodes) {
    look_in(node.type.shape);
    if (const auto* size = std::get_if<Dim>(&node.attributes)) look_in({*size});
    if (const auto* window = std::get_if<Window>(&node.attributes)) {
      look_in(join(window->starts, window->steps));
    }
  }
  return count;
}

}  // namespace jit::ir
