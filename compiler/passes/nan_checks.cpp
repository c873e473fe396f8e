#include "compiler/passes/nan_checks.h"

#include "compiler/ir/matrices.h"
#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"

namespace jit::passes {
namespace {

using namespace ir;

bool can_make_nan(const Node& node) {
  return is_inexact(node.type.element) &&
         (is_elementwise(node.op) || accumulates(node.op) || node.op == Op::cumulative ||
          node.op == Op::scatter || node.op == Op::solve || node.op == Op::linalg);
}

/// What a user calls it.
std::string name_of(const Node& node) {
  if (node.op == Op::linalg) return std::string(ir::name_of(node.get<MatrixFunction>()));
  const auto* reduction = std::get_if<Reduction>(&node.attributes);
  if (reduction == nullptr)
    return std::string(primitives::primitive(node.op == Op::scale ? Op::multiply : node.op).name);
  return fmt::format("{}{}", node.op == Op::cumulative ? "cum" : "",
                     reduction->combiner == Op::add ? "sum" : "prod");
}

/// Numbers the runs of nodes that share a location. A region, a print or a write starts a new one.
std::vector<int> number_runs(const Graph& graph) {
  std::vector<int> runs(graph.size());
  for (NodeId id = 1; id < graph.size(); ++id) {
    const bool goes_on = graph[id].location == graph[id - 1].location &&
                         (has_value(graph[id].op) || graph[id].op == Op::check);
    runs[id] = runs[id - 1] + (goes_on ? 0 : 1);
  }
  return runs;
}

class NanChecker {
 public:
  explicit NanChecker(const Graph& graph)
      : graph_(graph), runs_(number_runs(graph)), escapes_(graph.size()) {
    for (NodeId id = 0; id < graph.size(); ++id) {
      for (const NodeId operand : graph[id].operands) {
        if (runs_[operand] != runs_[id]) escapes_[operand] = true;
      }
    }
    for (const NodeId output : graph.outputs) escapes_[output] = true;
  }

  Graph run() {
    const auto of_node = [&](NodeId id, const Node& node, const Values& x) {
      enter_run(runs_[id]);
      const Value y = builder_.replay(node, x);
      if (can_make_nan(node)) suspects_.push_back(y);
      if (escapes_[id] && is_inexact(y.element())) escaping_.push_back(y);
      return y;
    };
    const auto of_region = [&](NodeId id, const Node& node, const Values& x) {
      enter_run(runs_[id]);
      return add_with_bodies(builder_, node, x, add_nan_checks);
    };
    const Values outputs =
        rewrite_into(builder_, graph_, builder_.parameters_like(graph_), of_node, of_region);
    enter_run(-1);
    return builder_.finish(outputs);
  }

 private:
  Value any_nan(const Values& values) {
    Value found = builder_.fill(false);
    for (const Value& x : values) {
      if (is_inexact(x.element())) found = found | any(not_equal(x, x));
    }
    return found;
  }

  /// Checks the run that this one follows.
  void enter_run(int run) {
    if (std::exchange(run_, run) == run) return;
    if (!suspects_.empty() && !escaping_.empty()) {
      const Location next = std::exchange(builder_.location, suspects_.front().node().location);
      const Value escaped = any_nan(escaping_);
      for (const Value& y : suspects_) {
        const Value is_clean = apply(Op::bitwise_not, escaped & any_nan({y}));
        check(is_clean | any_nan(operands_of(y)), {},
              {Failure::Kind::nan, name_of(y.node()),
               "it made a NaN out of operands that hold none"});
      }
      builder_.location = next;
    }
    suspects_.clear();
    escaping_.clear();
  }

  const Graph& graph_;
  std::vector<int> runs_;
  Mask escapes_;
  Builder builder_;
  int run_ = -1;
  Values suspects_;
  Values escaping_;
};

}  // namespace

Graph add_nan_checks(const Graph& graph) { return NanChecker(graph).run(); }

}  // namespace jit::passes
