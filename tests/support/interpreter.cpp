#include "tests/support/interpreter.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/sizes.h"
#include "tests/support/reference_node.h"

namespace tests {
namespace {

std::int64_t evaluate(const ir::Atom& atom, const Sizes& sizes) {
  if (atom.is_variable()) return atom.id == ir::Dim::steps_id ? sizes.back() : sizes.at(atom.id);
  const std::int64_t a = tests::evaluate(atom.left, sizes);
  const std::int64_t b = tests::evaluate(atom.right, sizes);
  if (atom.kind == ir::Atom::Kind::minimum) return std::min(a, b);
  if (atom.kind == ir::Atom::Kind::maximum) return std::max(a, b);
  return b == 0 ? 0 : static_cast<std::int64_t>(std::floor(static_cast<Number>(a) / b));
}

}  // namespace

std::int64_t evaluate(const ir::Dim& dim, const Sizes& sizes) {
  std::int64_t total = dim.constant();
  for (const ir::Term& term : dim.terms()) {
    std::int64_t product = term.coefficient;
    for (const auto& factor : term.factors) product *= evaluate(*factor, sizes);
    total += product;
  }
  return total;
}

Sizes evaluate(const ir::Shape& shape, const Sizes& sizes) {
  Sizes result;
  for (const ir::Dim& dim : shape) result.push_back(evaluate(dim, sizes));
  return result;
}

std::int64_t decision_in(const Data& number) {
  if (number.slack[0] > 0) throw Undecided("what runs next depends on rounding");
  return static_cast<std::int64_t>(number.values[0]);
}

std::int64_t count_in(const Data& number) {
  const std::int64_t count = decision_in(number);
  if (count < 0 || count > most_steps) throw Undecided("a count is out of reach");
  return count;
}

DataList interpret(const ir::Graph& graph, const Inputs& inputs, Precision precision) {
  if (inputs.arguments.size() != graph.parameters.size()) {
    throw std::invalid_argument("each parameter needs an argument");
  }
  DataList computed(graph.size());
  Operands value_of(graph.size());
  for (std::size_t i = 0; i < graph.parameters.size(); ++i) {
    const ir::Type& type = graph[graph.parameters[i]].type;
    const Data& argument = inputs.arguments[i];
    if (argument.type != type.element || argument.sizes != evaluate(type.shape, inputs.sizes)) {
      throw std::invalid_argument("an argument does not have its parameter's type");
    }
    value_of[graph.parameters[i]] = &argument;
  }
  for (ir::NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::parameter || graph[id].op == Op::result) continue;
    Operands operands;
    for (const ir::NodeId operand : graph[id].operands) operands.push_back(value_of[operand]);
    if (graph[id].op == Op::measure) {  // it starts again, knowing the size
      const auto value = [&](const ir::Atom& size) -> std::optional<ir::Dim> {
        if (ir::Dim(size) != graph[id].get<ir::Dim>()) return std::nullopt;
        return count_in(*operands[0]);
      };
      return interpret(ir::with_sizes(graph, value), inputs, precision);
    }
    if (ir::is_region(graph[id].op)) {
      Inputs own{{}, inputs.sizes};
      for (const Data* operand : operands) own.arguments.push_back(*operand);
      ir::NodeId next = id;
      for (Data& result : interpret_region(graph[id], std::move(own), precision)) {
        computed[++next] = std::move(result);
        value_of[next] = &computed[next];
      }
      continue;
    }
    computed[id] = reference_node(graph[id], operands, inputs.sizes, precision);
    value_of[id] = &computed[id];
  }
  DataList outputs;
  for (const ir::NodeId id : graph.outputs) outputs.push_back(*value_of[id]);
  return outputs;
}

}  // namespace tests
