// Primitives with an effect and no value.
#include <array>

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
  return check(holds, call.mapped_from(1), call.node.get<Failure>());
}

Type print_type(const Node& node, const OperandTypes& x) {
  const auto& [texts, gaps] = node.get<Message>();
  require(gaps.size() == x.size() && texts.size() == x.size() + 1, "each operand fills a gap");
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

constexpr std::array rows = {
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
};

}  // namespace

std::span<const Primitive> ordered_primitives() { return rows; }

}  // namespace jit::primitives
