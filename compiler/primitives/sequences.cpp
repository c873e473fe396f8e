// Primitives that keep an array's shape, and work through it along one axis.
#include <array>

#include "compiler/ir/order.h"
#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

Type cumulative_type(const Node& node, const OperandTypes& x) {
  const auto& [combiner, axes] = node.get<Reduction>();
  require(x[0]->element != bool_ &&
              (combiner == Op::add || (combiner == Op::multiply && !is_complex(x[0]->element))),
          "it adds numbers, or multiplies real ones");
  require(axes.size() == 1 && are_ascending_axes(axes, x[0]->rank()), "it runs along one axis");
  return *x[0];
}

/// The product rule with no division, so that zeros do no harm at any order. It takes the running
/// products of pairs, and fills in between them: linear work in all.
std::pair<Value, Value> running_product(Value x, Value tangent, int axis) {
  const std::int64_t n = x.shape()[axis].constant();
  if (n <= 1) return {x, tangent};
  using Dual = std::pair<Value, Value>;
  const auto every_other = [&](const Shape& shape, std::int64_t first) {
    Window window = whole_window(shape);
    window.starts[axis] = first;
    window.steps[axis] = 2;
    return window;
  };
  const auto take = [&](std::int64_t first, std::int64_t count) -> Dual {
    Window window = every_other(x.shape(), first);
    window.shape[axis] = count;
    return {slice(x, window), slice(tangent, window)};
  };
  const auto times = [](const Dual& a, const Dual& b) -> Dual {
    const Value from_a = apply(Op::scale, a.second, b.first);
    return {a.first * b.first, from_a + apply(Op::scale, b.second, a.first)};
  };

  const Dual left = take(0, n / 2);
  const Dual pairs = times(left, take(1, n / 2));
  const Dual odd = running_product(pairs.first, pairs.second, axis);
  const std::int64_t rest = (n - 1) / 2;
  const Dual before{slice_axis(odd.first, axis, 0, rest), slice_axis(odd.second, axis, 0, rest)};
  const Dual even = times(before, take(2, rest));
  const auto merge = [&](Value whole, Value odd_part, Value even_part) {
    return update(update(whole, odd_part, every_other(x.shape(), 1)), even_part,
                  every_other(x.shape(), 2));
  };
  return {merge(x, odd.first, even.first), merge(tangent, odd.second, even.second)};
}

/// The same for a length that cannot be halved at compile time: a step for each factor.
Value running_product_by_scan(Value x, Value tangent, int axis) {
  Builder& builder = x.builder();
  const Value rows = move_axis(x, axis, 0);
  const Type row{x.element(), drop_front(rows.shape(), 1)};
  const Value zeros = builder.zeros(row);
  const Values operands{full_like(zeros, 1), zeros, rows, move_axis(tangent, axis, 0)};
  const auto step = [](Builder&, const Values& in) {
    const Value earlier = apply(Op::scale, in[1], in[2]);
    const Value slope = earlier + apply(Op::scale, in[3], in[0]);
    return Values{in[0] * in[2], slope, slope};
  };
  Region scan{.bodies = {build_graph(std::vector(operands.size(), row), builder.location, step)},
              .operands = {Role::carried, Role::carried, Role::stacked, Role::stacked},
              .results = {Role::carried, Role::carried, Role::stacked},
              .length = rows.shape()[0]};
  return move_axis(add_region(builder, Op::scan, operands, std::move(scan)).back(), 0, axis);
}

Value cumulative_jvp(const JvpCall& call) {
  const auto& [combiner, axes] = call.node.get<Reduction>();
  if (combiner == Op::add) return linear_jvp(call);
  return call.y.shape()[axes[0]].is_constant()
             ? running_product(call.x[0], call.tangents[0], axes[0]).second
             : running_product_by_scan(call.x[0], call.tangents[0], axes[0]);
}

Values cumulative_transpose(const TransposeCall& call) {
  require_linear(call.node.get<Reduction>().combiner == Op::add, call.node);
  const int axis = call.node.get<Reduction>().axes[0];
  return {reversed(cumulative(Op::add, reversed(call.cotangent, axis), axis), axis)};
}

Value cumulative_batch(const BatchCall& call) {
  const auto& [combiner, axes] = call.node.get<Reduction>();
  return cumulative(combiner, call.x[0], axes[0] + 1);
}

Type sort_type(const Node&, const OperandTypes& x) {
  require(!is_complex(x[0]->element) && itemsize(x[0]->element) >= 4 && x[0]->rank() > 0,
          "it orders rows of real numbers of 32 or 64 bits");
  return *x[0];
}

Value sort_jvp(const JvpCall& call) { return in_order_of(call.x[0], call.tangents[0]); }

Type argsort_type(const Node&, const OperandTypes& x) {
  require(is_unsigned_integer(x[0]->element) && x[0]->rank() > 0,
          "it orders rows of unsigned keys");
  return {int64, x[0]->shape};
}

Value along_last_batch(const BatchCall& call) { return apply(call.node.op, call.x[0]); }

constexpr std::array sequences_rows = {
    Primitive{Op::cumulative,
              "cumulative",
              {1},
              cumulative_type,
              cumulative_jvp,
              cumulative_transpose,
              cumulative_batch},
    Primitive{.op = Op::sort,
              .name = "sort",
              .arity = {1},
              .infer = sort_type,
              .jvp = sort_jvp,
              .batch = along_last_batch},
    Primitive{.op = Op::argsort,
              .name = "argsort",
              .arity = {1},
              .infer = argsort_type,
              .batch = along_last_batch},
};

}  // namespace

std::span<const Primitive> sequence_primitives() { return sequences_rows; }

}  // namespace jit::primitives
