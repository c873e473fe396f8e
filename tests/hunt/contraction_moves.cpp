// Products, convolutions and linear algebra.
#include "compiler/ir/convolution.h"
#include "compiler/ir/matrices.h"
#include "tests/hunt/grower.h"

namespace tests::hunt {
namespace {

/// How many products the interpreter can afford, for each element that an array may have.
constexpr std::int64_t products_per_element = 40;

Value multiplied(Grower& g, Value x) {
  if (x.rank() == 1)
    x = reshape(x, g.random.one_in(2) ? Shape{1, x.shape()[0]} : Shape{x.shape()[0], 1});
  const Shape right = ir::join(ir::drop_back(x.shape(), 2), {x.shape().back(), g.size()});
  if (!g.fits(right) || !g.fits(ir::join(x.shape(), {right.back()}), products_per_element))
    return x;
  const Value other = g.partner({x.element(), right});
  return g.random.one_in(3) ? matmul(swap_last_axes(other), swap_last_axes(x)) : matmul(x, other);
}

/// The pattern of a weight's gradient.
Value multiplied_over_rows(Grower& g, Value x) {
  if (x.rank() < 2 || !g.fits(ir::join(x.shape(), {x.shape().back()}), products_per_element))
    return x;
  return matmul(swap_last_axes(x), arithmetic(g, x));
}

Value convolved(Grower& g, Value x) {
  const Shape spatial =
      ir::drop_front(x.shape(), x.rank() > 1 ? x.rank() - 1 - g.random.below(2) : 0);
  const Shape batch = {x.rank() > std::ssize(spatial) ? x.shape()[0] : Dim(1 + g.random.below(2))};
  const Dim groups = g.random.pick<int>({1, 1, 2, 9});
  const Dim inputs = g.random.pick<int>({1, 2, 3, 8});
  const Dim outputs = g.random.pick<int>({1, 2, 5, 16, 19});
  ir::Convolution how;
  Shape taps;
  for (const Dim& size : spatial) {
    how.strides.push_back(g.random.pick<int>({1, 1, 2, 3}));
    how.dilations.push_back(g.random.pick<int>({1, 1, 2}));
    how.leads.emplace_back(g.random.below(4) - 1);
    how.shape.push_back(ceil_div(size, how.strides.back()));
    taps.emplace_back(1 + g.random.below(3));
  }
  const Type image{x.element(), ir::join(ir::join(batch, spatial), {groups, inputs})};
  const Type filter{x.element(), ir::join(taps, {groups, inputs, outputs})};
  const Type result{x.element(), ir::join(ir::join(batch, how.shape), {groups, outputs})};
  if (!g.fits(image.shape, 4) || !g.fits(result.shape, 4) ||
      !g.fits(ir::join(result.shape, filter.shape), 20 * products_per_element))
    return x;
  const Value given = arithmetic(g, Grower::fitted(x, image));
  if (!g.random.one_in(4)) {
    const Value y = convolve(given, g.partner(filter), how);
    return reshape(y, ir::join(ir::drop_back(y.shape(), 2), {groups * outputs}));
  }
  how.shape = taps;
  const Value y = filter_gradient(given, g.partner(result), how);
  return reshape(y, ir::join(taps, {groups * inputs, outputs}));
}

/// Matrices that are far from singular, and whose lower triangles are definite.
Value dominant_matrices(Grower& g, Value x) {
  const Dim size = g.size();
  const Dim n = g.value_of(size) > 0 && g.value_of(size) <= 17 && g.random.one_in(2)
                    ? size
                    : Dim(1 + g.random.below(6));
  Shape shape = {x.shape()[0], n, n};
  if (!g.fits(shape) || g.random.one_in(4)) shape = {n, n};
  const Type type{x.element() == float64 ? float64 : float32, shape};
  const Value a = apply(Op::tanh, arithmetic(g, Grower::fitted(x, type)));
  return a + ir::identity_like(a) * (g.value_of(n) + 2);
}

Value solved(Grower& g, Value x) {
  const Value a = dominant_matrices(g, x);
  const Shape right = ir::join(ir::drop_back(a.shape(), 1), {g.random.one_in(2) ? g.size() : 1});
  if (!g.fits(right)) return x;
  using enum ir::Part;
  const Value b = g.partner({a.element(), right});
  return solve(a, b, g.random.pick<ir::Part>({whole, whole, lower, upper}));
}

Value factored(Grower& g, Value x) {
  using enum ir::MatrixFunction;
  const Value a = dominant_matrices(g, x);
  return linalg(g.random.pick<ir::MatrixFunction>({cholesky, det, log_det}), a);
}

}  // namespace

Moves contraction_moves() {
  return {multiplied, multiplied, multiplied, multiplied_over_rows, convolved, solved, factored};
}

}  // namespace tests::hunt
