// Primitives without a value: those with an effect, and those that speak of sizes.
#include <algorithm>
#include <array>

#include "compiler/ir/matrices.h"
#include "compiler/primitives/region_rules.h"

namespace jit::primitives {
namespace {

Type check_type(const Node& node, const OperandTypes& x) {
  require(std::holds_alternative<Failure>(node.attributes), "it says what to report");
  for (std::size_t i = 0; i < x.size(); ++i) {
    require(*x[i] == Type{i == 0 ? bool_ : int64, {}},
            "it takes a bool and int64 details, scalars");
  }
  return *x[0];
}

Value check_batch(const BatchCall& call) {
  const Value holds = call.mapped(0);
  const auto& failure = call.node.get<Failure>();
  if (failure.kind == Failure::Kind::linalg)
    return check_elements(holds, call.mapped_from(1), failure);
  return check(holds, call.mapped_from(1), failure);
}

Type print_type(const Node& node, const OperandTypes& x) {
  const auto& [texts, gaps] = node.get<Message>();
  std::size_t operands = gaps.size();
  for (const Message::Gap& gap : gaps) operands += std::ranges::count(gap.sizes, -1);
  require(operands == x.size() && texts.size() == gaps.size() + 1,
          "each operand fills a gap, or gives it a size");
  return {bool_, {}};
}

Value print_batch(const BatchCall& call) {
  one_at_a_time({call.x[0].builder(), call.node, call.x}, call.batched, call.size);
  return {};
}

Type assign_type(const Node& node, const OperandTypes&) {
  require(std::holds_alternative<Assignment>(node.attributes), "it names a variable");
  return {bool_, {}};
}

/// Only a variable that is local to the mapped function can differ from element to element.
Value assign_batch(const BatchCall&) { return {}; }

Type deliver_type(const Node& node, const OperandTypes& x) {
  require(*x[1] == Type{int64, {node.get<Delivery>().rank}}, "it takes elements, and their sizes");
  return {bool_, {}};
}

Type measure_type(const Node& node, const OperandTypes& x) {
  const Atom* size = node.get<Dim>().as_atom();
  require(size != nullptr && size->is_measured() && *x[0] == Type{int64, {}},
          "it names one size, and takes an int64 scalar");
  return {bool_, {}};
}

/// Both are about a size that depends on data, which the elements would each have their own of.
Value ragged_batch(const BatchCall& call) {
  runtime::Site{"vmap", call.node.location}.fail<shape_error>(
      "a size here depends on data, so the result would be ragged; keep the shape with jit::where, "
      "or loop with jit::map");
}

Type require_type(const Node& node, const OperandTypes&) {
  require(node.get<Requirement>().details.size() <= 8, "it shows at most 8 sizes");
  return {bool_, {}};
}

constexpr std::array ordered_rows = {
    Primitive{.op = Op::check,
              .name = "check",
              .arity = at_least(1),
              .infer = check_type,
              .batch = check_batch},
    Primitive{.op = Op::print,
              .name = "print",
              .arity = at_least(0),
              .infer = print_type,
              .batch = print_batch},
    Primitive{.op = Op::assign,
              .name = "assign",
              .arity = {1},
              .infer = assign_type,
              .batch = assign_batch},
    Primitive{.op = Op::deliver,
              .name = "deliver",
              .arity = {2},
              .infer = deliver_type,
              .batch = ragged_batch},
    Primitive{.op = Op::measure,
              .name = "measure",
              .arity = {1},
              .infer = measure_type,
              .batch = ragged_batch},
    Primitive{.op = Op::require, .name = "require", .arity = {0}, .infer = require_type},
};

}  // namespace

std::span<const Primitive> ordered_primitives() { return ordered_rows; }

}  // namespace jit::primitives
