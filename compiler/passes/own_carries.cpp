#include "compiler/passes/own_carries.h"

#include <algorithm>
#include <map>

#include "compiler/ir/region.h"

namespace jit::passes {
namespace {

using namespace ir;

/// For each result of a cond, the operand that some branch makes it from by writing over it.
std::map<std::size_t, std::size_t> updated_operands(const Region& cond);

/// The parameter in whose memory a node could be, if it is not that parameter itself.
std::optional<std::size_t> updated_parameter(const Graph& graph, NodeId id) {
  bool is_written = false;
  while (graph[id].op != Op::parameter) {
    const Node& node = graph[id];
    is_written |= node.op != Op::reshape;
    if (node.op == Op::reshape || overwrites(node.op)) {
      id = node.operands[0];
      continue;
    }
    if (node.op != Op::result) return std::nullopt;
    const Node& owner = graph[node.operands[0]];
    std::map<std::size_t, std::size_t> sources;
    if (owner.op == Op::cond) sources = updated_operands(owner.region());
    for (const auto [operand, result] : owner.region().carries()) sources[result] = operand;
    const auto source = sources.find(id - node.operands[0] - 1);
    if (source == sources.end()) return std::nullopt;
    id = owner.operands[source->second];
  }
  if (!is_written) return std::nullopt;
  return std::ranges::find(graph.parameters, id) - graph.parameters.begin();
}

std::map<std::size_t, std::size_t> updated_operands(const Region& cond) {
  std::map<std::size_t, std::size_t> sources;
  Mask is_taken(cond.operands.size());
  is_taken[0] = true;
  for (const Graph& branch : cond.bodies) {
    for (std::size_t result = 0; result < branch.outputs.size(); ++result) {
      const std::optional<std::size_t> operand = updated_parameter(branch, branch.outputs[result]);
      if (!operand || is_taken[*operand] ||
          branch[branch.parameters[*operand]].type != cond.types[result])
        continue;
      is_taken[*operand] = sources.emplace(result, *operand).second;
    }
  }
  return sources;
}

/// Marks a cond's carries, and puts its results in the order that pairs them, which it returns.
Axes carry_updated_operands(Region& cond) {
  std::map<std::size_t, int> by_operand;
  for (const auto& [result, operand] : updated_operands(cond))
    by_operand[operand] = static_cast<int>(result);
  Axes order;
  for (const auto& [operand, result] : by_operand) {
    cond.operands[operand] = cond.results[order.size()] = Role::carried;
    order.push_back(result);
  }
  order = join(order, other_axes(order, static_cast<int>(cond.results.size())));
  for (Graph& branch : cond.bodies) branch.outputs = pick(branch.outputs, order);
  return order;
}

}  // namespace

Graph own_carries(const Graph& graph) {
  return rewrite_regions(graph, [](Builder& builder, const Node& node, Values x) {
    Region region = node.region();
    const Axes order = node.op == Op::cond ? carry_updated_operands(region)
                                           : axis_range(0, static_cast<int>(region.results.size()));
    for (const auto [operand, result] : region.carries()) x[operand] = copy(x[operand]);
    return pick(add_region(builder, node.op, x, std::move(region)), inverse_permutation(order));
  });
}

}  // namespace jit::passes
