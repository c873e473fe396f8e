#include "compiler/passes/own_carries.h"

#include <algorithm>
#include <map>

#include "compiler/ir/region.h"

namespace jit::passes {
namespace {

using namespace ir;

/// For each result of a cond, the operand that some branch makes it from by writing over it.
using Sources = std::map<std::size_t, std::size_t>;
/// Each result of a cond would otherwise search the conds inside it anew.
using KnownSources = std::map<const Region*, Sources>;

Sources updated_operands(const Region& cond, KnownSources& known);

/// The parameter in whose memory a node could be, if it is not that parameter itself.
std::optional<std::size_t> updated_parameter(const Graph& graph, NodeId id, KnownSources& known) {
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
    Sources sources;
    if (owner.op == Op::cond) sources = updated_operands(owner.region(), known);
    for (const auto [operand, result] : owner.region().carries()) sources[result] = operand;
    const auto source = sources.find(id - node.operands[0] - 1);
    if (source == sources.end()) return std::nullopt;
    id = owner.operands[source->second];
  }
  if (!is_written) return std::nullopt;
  return std::ranges::find(graph.parameters, id) - graph.parameters.begin();
}

Sources updated_operands(const Region& cond, KnownSources& known) {
  if (const auto found = known.find(&cond); found != known.end()) return found->second;
  Sources& sources = known[&cond];
  Mask is_taken(cond.operands.size());
  is_taken[0] = true;
  for (const Graph& branch : cond.bodies) {
    for (std::size_t result = 0; result < branch.outputs.size(); ++result) {
      const std::optional<std::size_t> operand =
          updated_parameter(branch, branch.outputs[result], known);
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
  KnownSources known;
  for (const auto& [result, operand] : updated_operands(cond, known))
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
