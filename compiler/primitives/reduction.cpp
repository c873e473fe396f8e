#include <array>

#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

Type reduce_type(const Node& node, const OperandTypes& x) {
  const auto& [combiner, axes] = node.get<Reduction>();
  const bool arithmetic = combiner == Op::add || combiner == Op::multiply;
  require(arithmetic ? x[0]->element != bool_ : combiner == Op::maximum || combiner == Op::minimum,
          "it adds or multiplies numbers, or takes an extreme");
  require(combiner == Op::add || !is_complex(x[0]->element), "complex numbers are only added");
  require(!axes.empty() && are_ascending_axes(axes, x[0]->rank()), "the axes ascend and exist");
  return {x[0]->element, pick(x[0]->shape, other_axes(axes, x[0]->rank()))};
}

/// Undoes a reduction's change of shape.
Value spread(Value reduced, const Shape& shape, const Axes& axes) {
  return broadcast(reduced, shape, other_axes(axes, static_cast<int>(shape.size())));
}

/// Ties share the tangent evenly. A NaN is the extreme wherever there is one.
Value extreme_jvp(Value x, Value y, Value tangent, const Axes& axes) {
  const Value is_extreme = equal(x, spread(y, x.shape(), axes));
  const Value chosen = convert(is_extreme | not_equal(x, x), x.element());
  const Value share = 1 / reduce(Op::add, chosen, axes);
  return apply(Op::scale, reduce(Op::add, apply(Op::scale, tangent, chosen), axes), share);
}

/// The product rule along the first axis, with no division, so that zeros do no harm at any order.
/// It multiplies halves together until one row is left.
Value product_jvp_by_halving(Value x, Value tangent) {
  const Shape result = drop_front(x.shape(), 1);
  for (std::int64_t n = x.shape()[0].constant(); n > 1; n = (n + 1) / 2) {
    const std::int64_t half = n / 2;
    const Value a = slice_axis(x, 0, 0, half);
    const Value b = slice_axis(x, 0, half, half);
    const Value from_a = apply(Op::scale, slice_axis(tangent, 0, 0, half), b);
    Values values{a * b};
    Values tangents{from_a + apply(Op::scale, slice_axis(tangent, 0, half, half), a)};
    if (n % 2 == 1) {
      values.push_back(slice_axis(x, 0, n - 1, 1));
      tangents.push_back(slice_axis(tangent, 0, n - 1, 1));
    }
    x = concatenate(values, 0);
    tangent = concatenate(tangents, 0);
  }
  return reshape(tangent, result);
}

/// The same for a length that cannot be halved at compile time. A factor's slope is the product of
/// those before it and those after it.
Value product_jvp_from_both_ends(Value x, Value tangent) {
  const Dim length = x.shape()[0];
  const auto earlier = [&](Value factors) {
    const Value one =
        x.builder().fill(Scalar(1).to(x.element()), join({1}, drop_front(x.shape(), 1)));
    const Value products = cumulative(Op::multiply, factors, 0);
    return slice_axis(concatenate(std::array{one, products}, 0), 0, 0, length);
  };
  const Value later = reversed(earlier(reversed(x, 0)), 0);
  return reduce(Op::add, apply(Op::scale, tangent, earlier(x) * later), {0});
}

Value product_jvp(Value x, Value y, Value tangent, const Axes& axes) {
  const Dim length = element_count(pick(x.shape(), axes));
  if (length == 0) return {};
  const Axes order = join(axes, other_axes(axes, x.rank()));
  const Shape shape = join({length}, y.shape());
  x = reshape(transpose(x, order), shape);
  tangent = reshape(transpose(tangent, order), shape);
  return length.is_constant() ? product_jvp_by_halving(x, tangent)
                              : product_jvp_from_both_ends(x, tangent);
}

Value reduce_jvp(const JvpCall& call) {
  const auto& [combiner, axes] = call.node.get<Reduction>();
  if (combiner == Op::add) return linear_jvp(call);
  const auto rule = combiner == Op::multiply ? product_jvp : extreme_jvp;
  return rule(call.x[0], call.y, call.tangents[0], axes);
}

Values reduce_transpose(const TransposeCall& call) {
  const auto& [combiner, axes] = call.node.get<Reduction>();
  require_linear(combiner == Op::add, call.node);
  return {spread(call.cotangent, call.types[0]->shape, axes)};
}

Value reduce_batch(const BatchCall& call) {
  const auto& [combiner, axes] = call.node.get<Reduction>();
  return reduce(combiner, call.x[0], behind_batch(axes));
}

constexpr std::array reduction_rows = {
    Primitive{
        Op::reduce, "reduce", {1}, reduce_type, reduce_jvp, reduce_transpose, reduce_batch, 1},
};

}  // namespace

std::span<const Primitive> reduction_primitives() { return reduction_rows; }

}  // namespace jit::primitives
