#include "compiler/primitives/primitive.h"

#include <algorithm>
#include <array>

namespace jit::primitives {

const Primitive& primitive(Op op) {
  static const auto table = [] {
    std::array<const Primitive*, op_count> by_op{};
    for (const auto family :
         {source_primitives(), movement_primitives(), indexing_primitives(), reduction_primitives(),
          sequence_primitives(), contraction_primitives(), convolution_primitives(),
          matrix_primitives(), collective_primitives(), ordered_primitives(), control_primitives(),
          marker_primitives(), elementwise_primitives()}) {
      for (const Primitive& row : family) by_op.at(static_cast<std::size_t>(row.op)) = &row;
    }
    runtime::ensure(std::ranges::count(by_op, nullptr) == 0, "every op has a row in some family");
    return by_op;
  }();
  return *table[static_cast<std::size_t>(op)];
}

Value BatchCall::mapped(std::size_t i) const {
  return batched[i] ? x[i] : repeat_first(x[i], size);
}

Values BatchCall::mapped_from(std::size_t first) const {
  Values values;
  for (std::size_t i = first; i < x.size(); ++i) values.push_back(mapped(i));
  return values;
}

void require_linear(bool holds, const Node& node) {
  if (holds) return;
  runtime::Site{primitive(node.op).name, node.location}.fail<trace_error>(
      "here a custom rule is not linear in its tangents or cotangents, so it cannot be transposed "
      "for the other mode; only add, move and scale them, or write the rule for that mode");
}

bool are_ascending_axes(const Axes& axes, int rank) {
  return std::ranges::adjacent_find(axes, std::greater_equal()) == axes.end() &&
         (axes.empty() || (axes[0] >= 0 && axes.back() < rank));
}

Axes behind_batch(const Axes& axes) {
  Axes shifted;
  for (const int axis : axes) shifted.push_back(axis + 1);
  return shifted;
}

Value repeat_first(Value x, const Dim& size) {
  return broadcast(x, join({size}, x.shape()), axis_range(1, x.rank() + 1));
}

Value add_tangents(Value a, Value b) {
  if (a && b) return a + b;
  return a ? a : b;
}

Value dense_tangent(const JvpCall& call, std::size_t i) {
  return call.tangents[i] ? call.tangents[i] : full_like(call.x[i], 0);
}

Value linear_jvp(const JvpCall& call) {
  Values operands;
  for (std::size_t i = 0; i < call.x.size(); ++i) {
    operands.push_back(is_inexact(call.x[i].element()) ? dense_tangent(call, i) : call.x[i]);
  }
  return call.y.builder().replay(call.node, operands);
}

Value bilinear_jvp(const JvpCall& call) {
  const Values& t = call.tangents;
  const auto product = [&](Value a, Value b) {
    return a && b ? a.builder().replay(call.node, std::array{a, b}) : Value();
  };
  const Value left = product(t[0], call.x[1]);
  return add_tangents(left, product(call.x[0], t[1]));
}

}  // namespace jit::primitives
