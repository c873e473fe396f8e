#include "compiler/passes/dead_code.h"

#include <algorithm>
#include <map>

#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"

namespace jit::passes {
namespace {

using namespace ir;

/// The operands and results that a region needs for some of its results. Without these, each round
/// of a loop's search would repeat every round of the loops inside it.
using Needs = std::map<std::pair<const Region*, Mask>, std::pair<Mask, Mask>>;

struct Liveness {
  Liveness(const Graph& graph, const Mask& outputs, Needs& needs);

  [[nodiscard]] Mask among(const std::vector<NodeId>& ids) const {
    Mask mask;
    for (const NodeId id : ids) mask.push_back(nodes[id]);
    return mask;
  }

  Mask nodes;
  std::map<NodeId, Mask> operands;  ///< of each live region
};

/// The operands that a region needs for `results`, which grow by the carries that those need.
Mask live_operands(const Node& node, Mask& results, Needs& needs) {
  const Region& region = node.region();
  Mask operands(node.operands.size(), is_custom(node.op));
  if (is_custom(node.op)) {
    results.assign(results.size(), true);
    return operands;
  }
  const auto [entry, is_new] = needs.try_emplace({&region, results});
  if (!is_new) {
    std::tie(operands, results) = entry->second;
    return operands;
  }
  if (is_steered(node.op)) operands[0] = true;
  const std::vector<Region::Carry> carries = region.carries();
  const auto is_settled = [&](Region::Carry carry) {
    return operands[carry.operand] == results[carry.result];
  };
  do {
    for (const auto [operand, result] : carries)
      operands[operand] = results[result] = operands[operand] || results[result];
    for (const Graph& body : region.bodies) {
      const Mask needed = Liveness(body, results, needs).among(body.parameters);
      for (std::size_t i = 0; i < needed.size(); ++i) operands[i] = operands[i] || needed[i];
    }
  } while (!std::ranges::all_of(carries, is_settled));
  entry->second = {operands, results};
  return operands;
}

Mask results_of(NodeId id, const Node& node, const Mask& live) {
  return {live.begin() + id + 1, live.begin() + id + 1 + std::ssize(node.region().types)};
}

Liveness::Liveness(const Graph& graph, const Mask& outputs, Needs& needs) : nodes(graph.size()) {
  for (const NodeId output : filter(graph.outputs, outputs)) nodes[output] = true;
  const bool measures = std::ranges::count(graph.nodes, Op::measure, &Node::op) > 0;
  std::set<int> sizes;
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    if (has_effects(node) || node.op == Op::require) nodes[id] = true;
    if (node.op == Op::measure) nodes[id] = sizes.contains(node.get<Dim>().as_atom()->id);
    if (!nodes[id]) continue;
    if (measures) sizes.merge(measured_in(node));
    NodeIds needed = node.operands;
    if (is_region(node.op)) {
      Mask results = results_of(id, node, nodes);
      needed = filter(needed, operands[id] = live_operands(node, results, needs));
      std::copy_n(results.begin(), results.size(), nodes.begin() + id + 1);
    }
    for (const NodeId operand : needed) nodes[operand] = true;
  }
}

Graph pruned(const Graph& graph, const Mask& parameters, const Mask& outputs, Needs& needs) {
  const Liveness live(graph, outputs, needs);
  const auto build = [&](Builder& builder, const Values& arguments) {
    const auto of_node = [&](NodeId id, const Node& node, const Values& x) {
      return live.nodes[id] ? builder.replay(node, x) : Value();
    };
    const auto of_region = [&](NodeId id, const Node& node, const Values& x) {
      if (!live.nodes[id]) return Values();
      if (is_custom(node.op)) return builder.add_results(node.op, x, node.get<RegionPointer>());
      const Mask& operands = live.operands.at(id);
      const Mask results = results_of(id, node, live.nodes);
      Region region = outline_of(node.region());
      region.operands = filter(region.operands, operands);
      region.results = filter(region.results, results);
      for (const Graph& body : node.region().bodies)
        region.bodies.push_back(pruned(body, operands, results, needs));
      return spread_over(add_region(builder, node.op, filter(x, operands), std::move(region)),
                         results);
    };
    return filter(
        rewrite_into(builder, graph, spread_over(arguments, parameters), of_node, of_region),
        outputs);
  };
  return build_graph(graph.types(filter(graph.parameters, parameters)), {}, build);
}

}  // namespace

Graph remove_dead_code(const Graph& graph, const Mask& parameters) {
  Needs needs;
  return pruned(graph, parameters.empty() ? Mask(graph.parameters.size(), true) : parameters,
                Mask(graph.outputs.size(), true), needs);
}

Mask live_parameters(const Graph& graph) {
  Needs needs;
  return Liveness(graph, Mask(graph.outputs.size(), true), needs).among(graph.parameters);
}

}  // namespace jit::passes
