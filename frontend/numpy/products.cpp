#include <jit/products.h>

#include <jit/manipulation.h>

#include <array>

#include "frontend/axis_views.h"
#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/contraction.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Shape;
using ir::Value;

/// The two operands of a product.
struct Factors {
  Factors(std::string_view name, const operand& first, const operand& second)
      : call(name, first),
        precision(precision_for(call.result_type({first, second}))),
        a(settled(call.site, {first, call.site}, precision.gives)),
        b(settled(call.site, {second, call.site}, precision.gives)) {}

  [[nodiscard]] Shape shape_of(const array& x) const { return type_of(x, call.site).shape; }

  /// `y`, which is `b` but for how its sizes are written, with that of one axis as `a` has it.
  [[nodiscard]] array matched(const array& y, int axis_of_a, int axis_of_b) const {
    const ir::Dim size = shape_of(a)[axis_of_a];
    const ir::Dim own = shape_of(y)[axis_of_b];
    if (own == size) return y;
    require_sizes(
        call.site, same(size, own),
        "axis {} of shape {} and axis {} of shape {} are summed together, so they need one size; "
        "transpose or reshape an operand",
        axis_of_a, a.shape(), axis_of_b, b.shape());
    return with_size(call.site, y, axis_of_b, size);
  }

  /// Sums over pairs of axes. The other axes of `a` come first in the result.
  [[nodiscard]] array contract(const Axes& of_a, const Axes& of_b) const {
    const int rank = a.ndim();
    const Axes left = ir::axis_range(0, rank);
    Axes right = ir::axis_range(rank, rank + b.ndim());
    const Axes kept =
        ir::join(ir::other_axes(of_a, rank), ir::pick(right, ir::other_axes(of_b, b.ndim())));
    array y = b;
    for (std::size_t i = 0; i < of_a.size(); ++i) {
      y = matched(y, of_a[i], of_b[i]);
      right[of_b[i]] = of_a[i];
    }
    return arranged(call.site, contracted(call.site, {a, left}, {y, right}, kept, precision), kept);
  }

  /// Sums over the last axis of `a` and one of `b`, unless either is a number.
  [[nodiscard]] array contract_last(int axis_of_b) const {
    if (a.ndim() == 0 || b.ndim() == 0) return contract({}, {});
    return contract({a.ndim() - 1}, {axis_of_b});
  }

  /// Moves one axis of each to the end, and gives both one rank. Returns what the others span.
  Shape align_vectors(int axis) {
    const int axis_of_a = checked_axis(axis, shape_of(a), call.site);
    const int axis_of_b = checked_axis(axis, shape_of(b), call.site);
    b = matched(b, axis_of_a, axis_of_b);
    a = moveaxis(a, axis_of_a, -1);
    b = moveaxis(b, axis_of_b, -1);
    Shape common = broadcast_together(call.site, shape_of(a), shape_of(b));
    for (array* x : {&a, &b})
      *x = reshape(*x, users_shape(with_rank(shape_of(*x), static_cast<int>(common.size()))));
    return common;
  }

  [[nodiscard]] array sum_of_products(const Axes& along, Conjugate conjugate) const {
    return summed_product(call.site, {a, call.site}, {b, call.site}, along, precision, conjugate);
  }

  Composite call;
  Precision precision;
  array a;
  array b;
};

Value cross_body(const BodyArguments& in) {
  const int axis = in.axes[0];
  Shape common = common_shape(in.x[0].shape(), in.x[1].shape()).value_or(Shape());
  common[axis] = 1;
  const auto component = [&](std::size_t input, int i) {
    return broadcast_value(ir::slice_axis(in.x[input], axis, i % 3, 1), common);
  };
  ir::Values components;
  for (int i = 0; i < 3; ++i) {
    const Value forward = component(0, i + 1) * component(1, i + 2);
    components.push_back(forward - component(0, i + 2) * component(1, i + 1));
  }
  return ir::concatenate(components, axis);
}

}  // namespace

array dot(const operand& a, const operand& b) {
  const Factors factors("dot", a, b);
  return factors.contract_last(std::max(factors.b.ndim() - 2, 0));
}

array inner(const operand& a, const operand& b) {
  const Factors factors("inner", a, b);
  return factors.contract_last(factors.b.ndim() - 1);
}

array vdot(const operand& a, const operand& b) {
  Factors factors("vdot", a, b);
  const ir::Dim count = ir::element_count(factors.shape_of(factors.a));
  require_sizes(factors.call.site, same(count, ir::element_count(factors.shape_of(factors.b))),
                "shapes {} and {} do not have one number of elements; to broadcast, use vecdot",
                factors.a.shape(), factors.b.shape());
  factors.a = ravel(factors.a);
  factors.b = with_size(factors.call.site, ravel(factors.b), 0, count);
  return factors.sum_of_products({0}, Conjugate::first);
}

array vecdot(const operand& a, const operand& b, int axis) {
  Factors factors("vecdot", a, b);
  const int rank = static_cast<int>(factors.align_vectors(axis).size());
  return factors.sum_of_products({rank - 1}, Conjugate::first);
}

array outer(const operand& a, const operand& b) {
  Factors factors("outer", a, b);
  factors.a = ravel(factors.a);
  factors.b = ravel(factors.b);
  return factors.contract({}, {});
}

array kron(const operand& a, const operand& b) {
  Factors factors("kron", a, b);
  const Blocks blocks(factors.shape_of(factors.a), factors.shape_of(factors.b), factors.call.site);
  factors.a = reshape(factors.a, users_shape(blocks.grid));
  factors.b = reshape(factors.b, users_shape(blocks.block));
  return reshape(factors.sum_of_products({}, Conjugate::neither), users_shape(blocks.whole));
}

array cross(const operand& a, const operand& b, int axis) {
  Factors factors("cross", a, b);
  const Site& site = factors.call.site;
  for (array* x : {&factors.a, &factors.b}) {
    const Shape own = factors.shape_of(*x);
    const int along = checked_axis(axis, own, site);
    require_sizes(site, same(own[along], 3),
                  "axis {} of shape {} does not hold 3-vectors; name the axis that does", axis,
                  own);
    *x = with_size(site, *x, along, 3);
  }
  const auto [computed, gives] = factors.precision;
  if (gives == bool_) site.fail<dtype_error>("bools do not subtract; convert them with astype");
  const Shape common = factors.align_vectors(axis);
  OpCall call(site, cross_body);
  call.gives = gives;
  add_along(call, {{{factors.a, site}, computed}, {{factors.b, site}, computed}},
            {factors.a.ndim() - 1});
  return moveaxis(call.run(common), -1, axis);
}

array tensordot(const operand& a, const operand& b, int count) {
  const Factors factors("tensordot", a, b);
  const int rank = factors.a.ndim();
  if (const int most = std::min(rank, factors.b.ndim()); count < 0 || count > most) {
    factors.call.site.fail<shape_error>(
        "shapes {} and {} cannot be summed over {} axes; use from 0 to {}", factors.a.shape(),
        factors.b.shape(), count, most);
  }
  return factors.contract(ir::axis_range(rank - count, rank), ir::axis_range(0, count));
}

array tensordot(const operand& a, const operand& b, const axes& of_a, const axes& of_b) {
  const Factors factors("tensordot", a, b);
  const Site& site = factors.call.site;
  const Axes left = checked_axes(of_a, factors.shape_of(factors.a), site);
  const Axes right = checked_axes(of_b, factors.shape_of(factors.b), site);
  if (left.size() != right.size()) {
    site.fail<shape_error>("{} axes of one array do not pair with {} of the other; name as many",
                           left.size(), right.size());
  }
  return factors.contract(left, right);
}

}  // namespace jit
