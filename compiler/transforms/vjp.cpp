#include "compiler/transforms/vjp.h"

#include <algorithm>

#include "compiler/ir/builder.h"
#include "compiler/primitives/primitive.h"
#include "compiler/transforms/jvp.h"

namespace jit::transforms {
namespace {

using namespace ir;

/// Splits a jvp graph whose first `primal_parameters` and `primal_outputs` are not tangents.
class Transposer {
 public:
  Transposer(const Graph& graph, std::size_t primal_parameters, std::size_t primal_outputs)
      : graph_(graph),
        tangent_parameters_(drop_front(graph.parameters, primal_parameters)),
        tangent_outputs_(drop_front(graph.outputs, primal_outputs)),
        linear_(graph.size()),
        saved_(graph.size()) {
    for (const NodeId id : tangent_parameters_) linear_[id] = true;
    for (NodeId id = 0; id < graph.size(); ++id) {
      if (std::ranges::any_of(graph[id].operands, [&](NodeId x) { return linear_[x]; })) {
        linear_[id] = true;
      }
    }
    find_residuals();
  }

  [[nodiscard]] Graph forward() const {
    Builder builder;
    Values arguments;
    Values value_of(graph_.size());
    for (const NodeId id : graph_.parameters) {
      if (!linear_[id]) value_of[id] = builder.parameter(graph_[id].type);
      arguments.push_back(value_of[id]);
    }
    Values outputs =
        rewrite_into(builder, graph_, arguments, [&](NodeId id, const Node& node, const Values& x) {
          if (!linear_[id]) value_of[id] = builder.replay(node, x);
          return value_of[id];
        });
    outputs.resize(outputs.size() - tangent_outputs_.size());
    for (const NodeId id : residuals_) outputs.push_back(value_of[id]);
    return builder.finish(outputs);
  }

  [[nodiscard]] Graph backward() const {
    Builder builder;
    Values residual(graph_.size());
    Values cotangent(graph_.size());
    const auto accumulate = [&](NodeId id, Value term) {
      if (linear_[id]) cotangent[id] = primitives::add_tangents(cotangent[id], term);
    };
    for (const NodeId id : residuals_) residual[id] = builder.parameter(graph_[id].type);
    for (const NodeId id : tangent_outputs_) accumulate(id, builder.parameter(graph_[id].type));

    for (NodeId id = graph_.size(); id-- > 0;) {
      const Node& node = graph_[id];
      if (!cotangent[id] || node.op == Op::parameter) continue;
      builder.location = node.location;
      OperandTypes types;
      Values x;
      for (const NodeId operand : node.operands) {
        types.push_back(&graph_[operand].type);
        const bool rebuild = !linear_[operand] && !saved_[operand];
        x.push_back(rebuild ? builder.replay(graph_[operand], {}) : residual[operand]);
      }
      const Values terms =
          primitives::primitive(node.op).transpose({node, types, x, cotangent[id]});
      for (std::size_t i = 0; i < terms.size(); ++i) accumulate(node.operands[i], terms[i]);
    }

    Values outputs;
    for (const NodeId id : tangent_parameters_) {
      outputs.push_back(cotangent[id] ? cotangent[id] : builder.zeros(graph_[id].type));
    }
    return builder.finish(outputs);
  }

 private:
  /// The values that the linear part takes from the rest, less those that cost nothing to rebuild.
  void find_residuals() {
    Mask needed(graph_.size());
    for (const NodeId id : tangent_outputs_) needed[id] = true;
    for (NodeId id = graph_.size(); id-- > 0;) {
      if (!needed[id]) continue;
      if (linear_[id]) {
        for (const NodeId operand : graph_[id].operands) needed[operand] = true;
      } else if (graph_[id].op != Op::fill && graph_[id].op != Op::iota) {
        saved_[id] = true;
        residuals_.push_back(id);
      }
    }
  }

  const Graph& graph_;
  std::vector<NodeId> tangent_parameters_;
  std::vector<NodeId> tangent_outputs_;
  Mask linear_;
  Mask saved_;
  std::vector<NodeId> residuals_;
};

}  // namespace

Vjp vjp(const Graph& graph, const Mask& active) {
  Jvp linearized = jvp(graph, active);
  const Transposer transposer(linearized.graph, graph.parameters.size(), graph.outputs.size());
  return {transposer.forward(), transposer.backward(), std::move(linearized.active_outputs)};
}

}  // namespace jit::transforms
