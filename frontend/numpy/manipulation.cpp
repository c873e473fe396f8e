#include <jit/manipulation.h>

#include <algorithm>

#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/literal.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Shape;

/// A weak float that is spread out becomes the default one.
array spread_to(const Site& site, const Argument& x, const Shape& shape) {
  return converted(site, x, x.is_weak() ? natural_float(x.element()) : x.element(), shape);
}

array in_shape(const Site& site, const Argument& x, const Shape& shape) {
  if (!x.is_weak() || shape.empty()) return reshaped(site, x, shape);
  return reshaped(site, {spread_to(site, x, {}), site}, shape);
}

array permuted(std::string_view name, const operand& x, const axes& order) {
  const auto [site, argument] = UnaryCall(name, x);
  Axes permutation = checked_axes(order, argument.shape(), site);
  if (!order.list) {
    std::ranges::reverse(permutation);
  } else if (permutation.size() != argument.shape().size()) {
    site.fail<shape_error>("axes {} do not suit an array of shape {}; name each of its axes once",
                           *order.list, to_string(argument.shape()));
  }
  return transposed(site, argument, permutation);
}

array swapped(const UnaryCall& op, int first, int second) {
  Axes permutation = ir::axis_range(0, op.x.rank());
  std::swap(permutation[op.axis(first)], permutation[op.axis(second)]);
  return transposed(op.site, op.x, permutation);
}

}  // namespace

array reshape(const operand& x, const shape& sizes) {
  const auto [site, argument] = UnaryCall("reshape", x);
  shape known;
  Axes open;
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    const bool is_open = to_dim(sizes.dim(axis)) == -1;
    if (is_open) open.push_back(axis);
    known.push_back(is_open ? dim(1) : sizes.dim(axis));
  }
  if (open.size() > 1)
    site.fail<shape_error>("shape {} has more than one -1; only one size can be left open", sizes);
  Shape result = checked_shape(known, site);
  const ir::Dim count = ir::element_count(argument.shape());
  const ir::Dim others = ir::element_count(result);
  Condition is_determined{0};
  if (!open.empty()) {
    // A symbolic size that cancels may be 0: x.reshape(x.dim(0), -1) serves an empty batch.
    const bool cancels = count != 0 && ir::floor_div(count, others) * others == count;
    if (!cancels) is_determined = at_most(1, others);
    result[open[0]] = ir::floor_div(count, cancels ? others : ir::max(others, 1));
  }
  require_sizes(
      site, is_determined & same(ir::element_count(result), count),
      "an array of shape {} has {} elements, which do not fill shape {}; the sizes must multiply "
      "to that number",
      argument.shape(), count, sizes);
  return in_shape(site, argument, result);
}

array ravel(const operand& x) {
  const auto [site, argument] = UnaryCall("ravel", x);
  return in_shape(site, argument, {ir::element_count(argument.shape())});
}

array expand_dims(const operand& x, const axes& positions) {
  const auto [site, argument] = UnaryCall("expand_dims", x);
  if (!positions.list) site.fail<shape_error>("it needs the positions of the new axes");
  const Axes added =
      checked_axes(positions, argument.shape(), site, static_cast<int>(positions.list->size()));
  return in_shape(site, argument, with_unit_axes(argument.shape(), added));
}

array squeeze(const operand& x, const axes& positions) {
  const auto [site, argument] = UnaryCall("squeeze", x);
  Axes removed;
  for (const int axis : checked_axes(positions, argument.shape(), site)) {
    const Condition is_unit = same(argument.shape()[axis], 1);
    if (positions.list) {
      require_sizes(site, is_unit, "axis {} of shape {} does not have size 1; index it instead",
                    axis, argument.shape());
    } else if (!is_unit.is_possible()) {
      continue;
    } else if (!is_unit.is_sure()) {
      site.fail<trace_error>(
          "which axes of shape {} have size 1 is known only at run time; name those to remove",
          argument.shape());
    }
    removed.push_back(axis);
  }
  return reshaped(site, argument,
                  ir::pick(argument.shape(), ir::other_axes(removed, argument.rank())));
}

array transpose(const operand& x, const axes& order) { return permuted("transpose", x, order); }

array permute_dims(const operand& x, const axes& order) {
  return permuted("permute_dims", x, order);
}

array matrix_transpose(const operand& x) {
  const UnaryCall op("matrix_transpose", x);
  op.require_axes(2);
  return swapped(op, -2, -1);
}

array swapaxes(const operand& x, int first, int second) {
  return swapped({"swapaxes", x}, first, second);
}

array moveaxis(const operand& x, const axes& from, const axes& to) {
  const auto [site, argument] = UnaryCall("moveaxis", x);
  const Axes sources = checked_axes(from, argument.shape(), site);
  const Axes places = checked_axes(to, argument.shape(), site);
  if (!from.list || !to.list || sources.size() != places.size())
    site.fail<shape_error>("it needs a list of axes, and as many places to move them to");
  // Both lists go on with the axes that they leave out, which thus stay in order.
  const auto completed = [rank = argument.rank()](const Axes& named) {
    return ir::join(named, ir::other_axes(named, rank));
  };
  return transposed(site, argument,
                    ir::pick(completed(sources), ir::inverse_permutation(completed(places))));
}

array broadcast_to(const operand& x, const shape& sizes) {
  const auto [site, argument] = UnaryCall("broadcast_to", x);
  return spread_to(site, argument, checked_shape(sizes, site));
}

std::vector<array> broadcast_arrays(const std::vector<array>& arrays, detail::here where) {
  const Site site = site_of("broadcast_arrays", where);
  Shape common;
  for (const array& x : arrays) common = broadcast_together(site, common, type_of(x, site).shape);
  std::vector<array> results;
  for (const array& x : arrays) results.push_back(spread_to(site, {x, site}, common));
  return results;
}

shape broadcast_shapes(const std::vector<shape>& shapes, detail::here where) {
  const Site site = site_of("broadcast_shapes", where);
  Shape common;
  for (const shape& sizes : shapes)
    common = broadcast_together(site, common, checked_shape(sizes, site));
  for (const shape& sizes : shapes) require_broadcast(site, to_dims(sizes), common);
  return users_shape(common);
}

shape broadcast_shapes(const shape& a, const shape& b, detail::here where) {
  return broadcast_shapes(std::vector{a, b}, where);
}

array astype(const operand& x, dtype type) {
  const auto [site, argument] = UnaryCall("astype", x);
  // An explicit conversion wraps, even for a weak integer.
  const array strong = Access::with_weakness(argument.to_array(), false);
  return converted(site, {strong, site}, type, argument.shape());
}

}  // namespace jit
