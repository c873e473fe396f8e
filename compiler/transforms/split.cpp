#include "compiler/transforms/split.h"

#include <algorithm>

#include "compiler/primitives/region_rules.h"

namespace jit::transforms {

using namespace ir;

Mask Stages::staged_among(const Values& values) const {
  Mask mask;
  for (const Value& value : values) mask.push_back(&value.builder() == &staged);
  return mask;
}

Value Stages::stage(Value value) {
  if (&value.builder() == &staged) return value;
  // A loop stacks its residuals, so it pays to save what is behind a view. Not so for a slice.
  Values views;
  while (!crossed_.contains(value.id()) && (is_view(value.op()) || value.op() == Op::copy) &&
         value.op() != Op::slice) {
    views.push_back(value);
    value = value.operand(0);
  }
  Value& source = crossed_[value.id()];
  if (!source && (value.op() == Op::fill || is_ramp(value))) {
    source = staged.replay(value.node(), stage(operands_of(value)));
  } else if (!source) {
    source = staged.parameter(value.type());
    residuals.push_back(value);
  }
  Value result = source;
  for (std::size_t i = views.size(); i-- > 0;)
    result = crossed_[views[i].id()] = staged.replay(views[i].node(), {&result, 1});
  return result;
}

Values Stages::stage(Values values) {
  for (Value& value : values) value = stage(value);
  return values;
}

Values Stages::run(const Graph& graph, const Values& arguments) {
  const auto is_known = [&](const Values& x) {
    staged.location = known.location;
    return std::ranges::all_of(x, [&](Value value) { return &value.builder() == &known; });
  };
  return rewrite_into(
      known, graph, arguments,
      [&](NodeId, const Node& node, const Values& x) {
        if (is_known(x)) return known.replay(node, x);
        return is_ordered(node.op) ? Value() : staged.replay(node, stage(x));
      },
      [&](NodeId, const Node& node, const Values& x) {
        if (is_known(x)) return known.add_results(node.op, x, node.get<RegionPointer>());
        return primitives::primitive(node.op).region->split({known, node, x}, *this);
      });
}

Split split(const Graph& graph, const Mask& staged, const Mask& forced) {
  Stages stages;
  Values arguments;
  for (std::size_t i = 0; i < staged.size(); ++i)
    arguments.push_back(
        (staged[i] ? stages.staged : stages.known).parameter(graph[graph.parameters[i]].type));
  const Values outputs = stages.run(graph, arguments);
  Mask mask = stages.staged_among(outputs);
  for (std::size_t i = 0; i < forced.size(); ++i) mask[i] = mask[i] || forced[i];
  Graph second = stages.staged.finish(stages.stage(filter(outputs, mask)));
  return {stages.known.finish(join(filter(outputs, negated(mask)), stages.residuals)),
          std::move(second), std::move(mask)};
}

}  // namespace jit::transforms
