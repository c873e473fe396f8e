// Primitives with an effect and no value.
#include <array>

#include "compiler/primitives/primitive.h"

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

constexpr std::array rows = {
    Primitive{.op = Op::check,
              .name = "check",
              .arity = at_least(1),
              .infer = check_type,
              .batch = check_batch},
};

}  // namespace

std::span<const Primitive> ordered_primitives() { return rows; }

}  // namespace jit::primitives
