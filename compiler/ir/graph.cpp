#include "compiler/ir/graph.h"

#include <algorithm>

namespace jit::ir {

Window whole_window(const Shape& shape) {
  return {shape, Shape(shape.size(), 0), Shape(shape.size(), 1)};
}

Shape Window::place_of(const Shape& index) const {
  Shape place;
  for (std::size_t i = 0; i < index.size(); ++i) place.push_back(starts[i] + index[i] * steps[i]);
  return place;
}

std::vector<Type> Graph::types(const std::vector<NodeId>& ids) const {
  std::vector<Type> all;
  for (const NodeId id : ids) all.push_back(nodes[id].type);
  return all;
}

Mask negated(Mask mask) {
  mask.flip();
  return mask;
}

std::vector<Region::Carry> Region::carries() const {
  std::vector<Carry> pairs;
  std::size_t result = 0;
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    if (operands[operand] != Role::carried) continue;
    while (results.at(result) != Role::carried) ++result;
    pairs.push_back({operand, result++});
  }
  return pairs;
}

bool has_effects(const Node& node) {
  return is_ordered(node.op) || node.op == Op::collective ||
         (is_region(node.op) && node.region().has_effects);
}

void for_each_node(const Graph& graph, const std::function<void(const Node&)>& visit) {
  for (const Node& node : graph.nodes) {
    visit(node);
    if (!is_region(node.op)) continue;
    for (const Graph& body : node.region().bodies) for_each_node(body, visit);
  }
}

bool has_op(const Graph& graph, Op op) {
  bool found = false;
  for_each_node(graph, [&](const Node& node) { found |= node.op == op; });
  return found;
}

bool has_op(const Region& region, Op op) {
  return std::ranges::any_of(region.bodies, [&](const Graph& body) { return has_op(body, op); });
}

bool has_op(const Node& node, Op op) {
  return node.op == op || (is_region(node.op) && has_op(node.region(), op));
}

bool has_dtype(const Graph& graph, bool (*is_wanted)(dtype)) {
  bool found = false;
  for_each_node(graph, [&](const Node& node) { found |= is_wanted(node.type.element); });
  return found;
}

std::vector<int> count_uses(const Graph& graph) {
  std::vector<int> uses(graph.size());
  for (const Node& node : graph.nodes) {
    for (const NodeId operand : node.operands) ++uses[operand];
  }
  for (const NodeId output : graph.outputs) ++uses[output];
  return uses;
}

}  // namespace jit::ir
