#include "tests/hunt/program.h"

#include <algorithm>

#include "compiler/ir/sizes.h"

namespace tests::hunt {

std::int64_t Program::largest_array() const {
  std::int64_t largest = 0;
  ir::for_each_node(graph, [&](const ir::Node& node) {
    if (ir::has_value(node.op))
      largest = std::max(largest, ir::evaluate(element_count(node.type.shape), sizes));
  });
  return largest;
}

std::int64_t Program::length() const {
  std::int64_t nodes = 0;
  ir::for_each_node(graph,
                    [&](const ir::Node& node) { nodes += node.op == Op::parameter ? 0 : 1; });
  return nodes;
}

Inputs Program::inputs(int draw) const {
  Inputs drawn{{}, sizes};
  for (const auto& [type, shape] : graph.types(graph.parameters)) {
    Random random((drawn.arguments.size() * 64) + draw);
    const double reach = is_inexact(type) ? 2 : random.pick<double>({3, 9, 9, 300});
    Data data =
        random.data(type, evaluate(shape, sizes), is_inexact(type) ? -reach : -reach / 2, reach);
    if (draw % 2 == 1 && !random.one_in(3)) {
      const Numbers special = special_values(real_dtype(type));
      const int rarity = std::max(4, static_cast<int>(data.count()) / random.pick<int>({2, 8, 64}));
      for (Number& x : data.values) x = random.one_in(rarity) ? random.pick(special) : x;
    }
    drawn.arguments.push_back(std::move(data));
  }
  return drawn;
}

Graph Program::at_its_sizes() const {
  return ir::with_sizes(graph, [&](const ir::Atom& size) {
    return size.id >= 0 ? std::optional<Dim>(sizes[size.id]) : std::nullopt;
  });
}

}  // namespace tests::hunt
