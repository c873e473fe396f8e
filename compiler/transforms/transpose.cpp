#include "compiler/transforms/transpose.h"

#include <algorithm>

#include "compiler/ir/collective.h"
#include "compiler/primitives/region_rules.h"
#include "compiler/transforms/cotangents.h"

namespace jit::transforms {
namespace {

using namespace ir;

/// Walks backwards through a staged graph, whose only nodes that are not linear are views and
/// fills.
class Transposer {
 public:
  Transposer(Builder& builder, const Graph& graph, const Values& x)
      : builder_(builder),
        graph_(graph),
        value_(replay_available(builder, graph, x)),
        cotangent_(graph.size()) {}

  void add(NodeId id, Value term) {
    if (!value_[id]) cotangent_[id] = add_cotangent(cotangent_[id], term);
  }

  [[nodiscard]] Value cotangent(NodeId id) const { return cotangent_[id]; }

  void run() {
    const Location outer = builder_.location;
    for (NodeId id = graph_.size(); id-- > 0;) {
      const Node& node = graph_[id];
      builder_.location = node.location ? node.location : outer;
      if (involves_other_ranks(node)) give_a_cotangent(id, node);
      if (is_region(node.op)) {
        pull_through_region(id, node);
      } else if (cotangent_[id] && node.op != Op::parameter && node.op != Op::result) {
        pull_through(node, cotangent_[id]);
      }
    }
    builder_.location = outer;
  }

 private:
  [[nodiscard]] Values operands_of(const Node& node) const {
    Values x;
    for (const NodeId operand : node.operands) x.push_back(value_[operand]);
    return x;
  }

  void give_a_cotangent(NodeId id, const Node& node) {
    if (is_region(node.op) && node.region().types.empty()) return;
    const NodeId first = is_region(node.op) ? id + 1 : id;
    if (!cotangent_[first]) cotangent_[first] = builder_.zeros(graph_[first].type);
  }

  void pull_through(const Node& node, Value cotangent) {
    const auto rule = primitives::primitive(node.op).transpose;
    primitives::require_linear(rule != nullptr, node);
    OperandTypes types;
    for (const NodeId operand : node.operands) {
      types.push_back(&graph_[operand].type);
      primitives::require_linear(value_[operand] || is_inexact(types.back()->element), node);
    }
    const Values terms = rule({node, types, operands_of(node), cotangent});
    for (std::size_t i = 0; i < terms.size(); ++i) add(node.operands[i], terms[i]);
  }

  void pull_through_region(NodeId id, const Node& node) {
    const Values cotangents(cotangent_.begin() + id + 1,
                            cotangent_.begin() + id + 1 + std::ssize(node.region().types));
    if (std::ranges::none_of(cotangents, &Value::operator bool) && !involves_other_ranks(node))
      return;
    Values totals;
    for (const NodeId operand : node.operands)
      totals.push_back(std::exchange(cotangent_[operand], {}));
    primitives::primitive(node.op).region->transpose({builder_, node, operands_of(node)},
                                                     cotangents, totals);
    for (std::size_t i = 0; i < totals.size(); ++i) add(node.operands[i], totals[i]);
  }

  Builder& builder_;
  const Graph& graph_;
  Values value_;  ///< empty for the linear nodes
  Values cotangent_;
};

}  // namespace

void transpose_into(Builder& builder, const Graph& graph, const Values& x, const Values& cotangents,
                    Values& totals) {
  const Mask is_linear = negated(present(x));
  const Split parts = split(graph, is_linear, Mask(graph.outputs.size(), true));
  const Values residuals = builder.inline_graph(parts.known, filter(x, present(x)));
  const Values seeds = filter(totals, is_linear);

  const Graph& linear = parts.staged;
  Transposer transposer(builder, linear, join(Values(seeds.size()), residuals));
  for (std::size_t i = 0; i < seeds.size(); ++i) transposer.add(linear.parameters[i], seeds[i]);
  for (std::size_t i = 0; i < cotangents.size(); ++i)
    transposer.add(linear.outputs[i], cotangents[i]);
  transposer.run();

  auto next = linear.parameters.begin();
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (is_linear[i]) totals[i] = transposer.cotangent(*next++);
  }
}

}  // namespace jit::transforms
