// All but the maximum are linear maps from the operands of all ranks to the results of all, and
// their transposes are those of these maps.
#include "compiler/ir/collective.h"

#include <array>

#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

Type collective_type(const Node& node, const OperandTypes& x) {
  const auto& how = node.get<Collective>();
  const bool shifts = how.pattern() == Pattern::shift_up || how.pattern() == Pattern::shift_down;
  require(how.ranks > 0 && how.argument >= 0 && how.argument < how.ranks + (shifts ? 1 : 0),
          "its argument is among its ranks");
  const auto& [element, shape] = *x[0];
  if (how.pattern() == Pattern::max) {
    require(!is_complex(element), "a maximum is of real numbers");
  } else {
    require(!runtime::reduces(how.pattern()) || element != bool_, "a sum is of numbers");
  }
  if (how.pattern() == Pattern::gather) return {element, join({how.ranks}, shape)};
  if (how.pattern() != Pattern::sum_scatter) return *x[0];
  require(!shape.empty() && shape[0] == how.ranks, "it has a row for each rank");
  return {element, drop_front(shape, 1)};
}

/// Ties share the derivative evenly.
Value collective_jvp(const JvpCall& call) {
  const Collective how = call.node.get<Collective>().derived(Derivation::tangent);
  if (how.pattern() != Pattern::max) return collective(how.pattern(), call.tangents[0], how);
  const Value wins = convert(equal(call.x[0], call.y), call.y.element());
  const Value share = wins / collective(Pattern::sum, wins, how);
  return collective(Pattern::sum, apply(Op::scale, call.tangents[0], share), how);
}

Values collective_transpose(const TransposeCall& call) {
  constexpr std::array transposes{Pattern::sum,        Pattern::max,         Pattern::sum_scatter,
                                  Pattern::gather,     Pattern::sum_to_root, Pattern::broadcast,
                                  Pattern::shift_down, Pattern::shift_up,    Pattern::rotate};
  Collective how = call.node.get<Collective>().derived(Derivation::transpose);
  require_linear(how.pattern() != Pattern::max, call.node);
  if (how.pattern() == Pattern::rotate) how.argument = (how.ranks - how.argument) % how.ranks;
  return {collective(transposes[how.pattern_number], call.cotangent, how)};
}

Value collective_batch(const BatchCall& call) {
  const auto& how = call.node.get<Collective>();
  const Value x = how.pattern() == Pattern::sum_scatter ? move_axis(call.x[0], 1, 0) : call.x[0];
  const Value y = collective(how.pattern(), x, how);
  return how.pattern() == Pattern::gather ? move_axis(y, 1, 0) : y;
}

constexpr std::array collective_rows = {
    Primitive{Op::collective,
              "collective",
              {1},
              collective_type,
              collective_jvp,
              collective_transpose,
              collective_batch},
};

}  // namespace

std::span<const Primitive> collective_primitives() { return collective_rows; }

}  // namespace jit::primitives
