#include <algorithm>

#include "compiler/primitives/markers.h"
#include "tests/support/interpreter.h"

namespace tests {
namespace {

using ir::Op;
using ir::Role;

/// Copies row `row` between an array and one of its rows.
void move_row(Data& whole, Data& part, std::int64_t row, bool into_whole) {
  for (Numbers Data::* field : {&Data::values, &Data::slack}) {
    const auto place = (whole.*field).begin() + (row * std::ssize(part.*field));
    if (into_whole) {
      std::ranges::copy(part.*field, place);
    } else {
      std::copy_n(place, (part.*field).size(), (part.*field).begin());
    }
  }
}

DataList loop(const ir::Node& node, Inputs inputs, Precision precision) {
  const ir::Region& region = node.region();
  DataList results;
  for (const ir::Type& type : region.types)
    results.emplace_back(type.element, evaluate(type.shape, inputs.sizes));
  const std::int64_t length = evaluate(region.length, inputs.sizes);

  DataList& state = inputs.arguments;
  for (std::int64_t n = 0; node.op == Op::scan ? n < length : decision_in(state[0]) != 0; ++n) {
    if (node.op != Op::scan && n == most_steps) throw Undecided("a loop does not end");
    const std::int64_t row = region.is_reversed ? length - 1 - n : n;
    Inputs step = inputs;
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (region.operands[i] != Role::stacked) continue;
      step.arguments[i] = Data(state[i].type, ir::drop_front(state[i].sizes, 1));
      move_row(state[i], step.arguments[i], row, false);
    }
    DataList outputs = interpret(region.bodies[0], step, precision);
    for (const auto [operand, result] : region.carries()) state[operand] = outputs[result];
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (region.results[i] == Role::stacked) move_row(results[i], outputs[i], row, true);
    }
  }
  for (const auto [operand, result] : region.carries()) results[result] = state[operand];
  return results;
}

}  // namespace

DataList interpret_region(const ir::Node& node, Inputs inputs, Precision precision) {
  if (ir::is_loop(node.op)) return loop(node, std::move(inputs), precision);
  if (jit::primitives::is_marker(node.op))
    return interpret(jit::primitives::meaning_of(node), inputs, precision);
  const std::vector<ir::Graph>& bodies = node.region().bodies;
  const auto number =
      node.op == Op::recompute ? count_in(inputs.arguments[0]) : decision_in(inputs.arguments[0]);
  if (node.op == Op::recompute) inputs.sizes.push_back(number);
  return interpret(number >= 0 && number < std::ssize(bodies) ? bodies[number] : bodies.back(),
                   inputs, precision);
}

}  // namespace tests
