#include "compiler/passes/roots.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/primitives/primitive.h"

namespace jit::passes {
namespace {

using namespace ir;

// What an inlined expression may cost, loads included, in the units of `Primitive::cost`.
constexpr int repeated_budget = 4;    // about the price of a store and a load
constexpr int invariant_budget = 16;  // a single element is hoisted out of the loops that use it
constexpr int nested_budget = 400;    // bounds the depth of recursion, and the size of one body
constexpr int deepest_inlining = 200;
constexpr int most_regroupings = 3;  // each multiplies the size of the index expressions

/// How a node's elements are asked for, looking through views.
struct Demand {
  int uses = 0;
  bool repeated = false;  ///< one use asks for an element many times
};

bool repeats_operand(const Graph& graph, const Node& node, std::size_t i) {
  if (node.op == Op::broadcast || node.op == Op::matmul) return true;
  const Dim available = element_count(graph[node.operands[i]].type.shape);
  const Dim wanted = element_count(node.type.shape);
  return (node.op == Op::gather || node.op == Op::pad) && !is_at_most(wanted, available);
}

bool is_first_mention(const NodeIds& operands, std::size_t i) {
  return std::find(operands.begin(), operands.begin() + i, operands[i]) == operands.begin() + i;
}

std::vector<Demand> demands(const Graph& graph) {
  std::vector<Demand> demand(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const Demand passed = is_view(node.op) ? demand[id] : Demand();
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      Demand& operand = demand[node.operands[i]];
      if (!is_elementwise(node.op) || is_first_mention(node.operands, i)) {
        operand.uses = std::min(operand.uses + std::max(passed.uses, 1), 2);
      }
      operand.repeated |= passed.repeated || repeats_operand(graph, node, i);
    }
  }
  return demand;
}

/// What it takes to evaluate a node where it is used.
struct Expression {
  int cost = 0;
  int depth = 0;
  int regroupings = 0;       ///< reshapes whose divisions may not cancel
  bool is_row_major = true;  ///< since the last of those
  /// It alone finishes a reduction, whose loop would otherwise store the unfinished value.
  bool is_epilogue = false;
};

/// Whether a reshape does more than add and remove axes of size 1.
bool regroups(const Graph& graph, const Node& node) {
  const auto long_axes = [](const Shape& shape) {
    return shape | std::views::filter([](const Dim& size) { return size != 1; });
  };
  return node.op == Op::reshape &&
         !std::ranges::equal(long_axes(node.type.shape),
                             long_axes(graph[node.operands[0]].type.shape));
}

Expression expression_of(const Graph& graph, const Node& node,
                         const std::vector<Expression>& earlier) {
  const bool keeps_order = is_elementwise(node.op) || node.op == Op::reshape;
  Expression inlined{.cost = primitives::primitive(node.op).cost,
                     .is_row_major = keeps_order || node.operands.empty()};
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    if (is_elementwise(node.op) && !is_first_mention(node.operands, i)) continue;
    const Expression& operand = earlier[node.operands[i]];
    inlined.cost += operand.cost;
    inlined.depth = std::max(inlined.depth, operand.depth + 1);
    inlined.regroupings = std::max(inlined.regroupings, operand.regroupings);
    inlined.is_row_major &= operand.is_row_major;
    inlined.is_epilogue |= operand.is_epilogue && keeps_order;
  }
  if (!inlined.is_row_major && regroups(graph, node)) {
    ++inlined.regroupings;
    inlined.is_row_major = true;
  }
  return inlined;
}

std::string_view reason_of_its_own(const Node& node) {
  switch (node.op) {
    case Op::parameter: return "an argument";
    case Op::constant: return "a constant";
    case Op::reduce: return "a reduction";
    case Op::matmul: return "a matmul";
    case Op::convolve:
    case Op::filter_gradient: return "a convolution";
    case Op::library: return "a library's records";
    case Op::collective: return "a collective";
    case Op::concatenate: return is_short_concatenation(node) ? "" : "a concatenation";
    case Op::update: return "an update";
    case Op::scatter: return "a scatter";
    case Op::cumulative: return "a running total";
    case Op::sort:
    case Op::argsort: return "a sort";
    case Op::copy: return "a carry";
    case Op::check: return "a check";
    case Op::result: return "a result of control flow";
    default: return works_on_buffers(node.op) ? "a step of its own" : "";
  }
}

/// Marks the small reads of arrays that some node overwrites. Inlined into a use after the
/// write, one would make that write copy the whole array.
void mark_early_reads(const Graph& graph, std::vector<std::string_view>& reasons) {
  Mask is_written(graph.size());
  for (const Node& node : graph.nodes) {
    if (overwrites(node.op)) is_written[behind_reshapes(graph, node.operands[0])] = true;
  }
  const auto is_small_read = [&](const Node& node) {
    if (node.op != Op::slice && node.op != Op::gather) return false;
    NodeId source = node.operands[0];
    while (is_view(graph[source].op)) source = graph[source].operands[0];
    return is_written[source] && !reason_of_its_own(graph[source]).empty() &&
           is_at_most(2 * element_count(node.type.shape), element_count(graph[source].type.shape));
  };
  // A column of which only one element is read is not to be stored whole.
  Mask is_needed_whole(graph.size());
  for (const NodeId output : graph.outputs) is_needed_whole[output] = true;
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const bool is_marked = (is_needed_whole[id] || node.op == Op::gather) && is_small_read(node);
    if (is_marked) reasons[id] = read_before_write;
    const bool reads_a_part = is_marked || (is_view(node.op) && !is_needed_whole[id]);
    for (const NodeId operand : drop_front(node.operands, reads_a_part ? 1 : 0))
      is_needed_whole[operand] = true;
  }
}

std::string_view reason_by_cost(const Node& node, const Demand& demand, const Expression& inlined) {
  if (inlined.cost > nested_budget || inlined.depth > deepest_inlining) return "a long expression";
  if (inlined.regroupings >= most_regroupings) return "reshaped too often";
  if (is_view(node.op) || (demand.uses <= 1 && !demand.repeated)) return {};
  if (inlined.is_epilogue) return "the end of an epilogue";
  const int budget = element_count(node.type.shape) == 1 ? invariant_budget : repeated_budget;
  return inlined.cost > budget ? "too costly to recompute" : "";
}

bool is_library_product(const Graph& graph, const Node& node) {
  return node.op == Op::matmul &&
         suits_a_library(join(node.type.shape, {graph[node.operands[0]].type.shape.back()}));
}

}  // namespace

bool rounds_library_product(const Graph& graph, const Node& node) {
  return node.op == Op::convert && is_half(node.type.element) &&
         is_library_product(graph, graph[node.operands[0]]);
}

bool is_short_concatenation(const Node& node) {
  return node.op == Op::concatenate &&
         is_at_most(element_count(drop_front(node.type.shape, node.get<int>())), 4);
}

NodeIds passed_in_memory(const Node& node) {
  if (node.op == Op::library) return drop_front(node.operands, 1);
  return works_on_buffers(node.op) || node.op == Op::collective ? node.operands : NodeIds();
}

NodeId behind_reshapes(const Graph& graph, NodeId id) {
  while (graph[id].op == Op::reshape) id = graph[id].operands[0];
  return id;
}

std::vector<std::string_view> choose_roots(const Graph& graph, bool has_library) {
  const std::vector<Demand> demand = demands(graph);
  std::vector<std::string_view> reasons(graph.size());
  for (const NodeId output : graph.outputs) reasons[behind_reshapes(graph, output)] = "a result";

  for (const Node& node : graph.nodes) {
    for (const NodeId operand : passed_in_memory(node))
      reasons[behind_reshapes(graph, operand)] = "passed on in memory";
    for (const NodeId operand : convolves(node.op) ? node.operands : NodeIds())
      reasons[behind_reshapes(graph, operand)] = "read many times by a convolution";
  }
  mark_early_reads(graph, reasons);
  std::vector<Expression> expressions(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const Expression inlined = expression_of(graph, node, expressions);
    const bool is_result = !reasons[id].empty();
    if (!is_result) reasons[id] = reason_of_its_own(node);
    if (reasons[id].empty()) reasons[id] = reason_by_cost(node, demand[id], inlined);
    if (reasons[id].empty() && has_library && rounds_library_product(graph, node))
      reasons[id] = "a matmul";

    const bool reduces = accumulates(node.op) && !(has_library && is_library_product(graph, node));
    const Expression loaded{.cost = 1,
                            .is_epilogue = reduces && !is_result && demand[id].uses == 1};
    expressions[id] = reasons[id].empty() ? inlined : loaded;
  }
  return reasons;
}

}  // namespace jit::passes
