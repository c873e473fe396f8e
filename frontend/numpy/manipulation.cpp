#include <jit/manipulation.h>

#include <algorithm>

#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Shape;

/// One array operand, and the call that it belongs to.
struct Subject {
  Subject(std::string_view name, const operand& given)
      : site(site_of(name, given)), x(given, site) {}

  [[nodiscard]] int axis(int given) const { return checked_axis(given, x.shape(), site); }

  Site site;
  Argument x;
};

Shape with_unit_axes(const Shape& shape, const Axes& positions) {
  Shape result;
  const ir::Dim* next = shape.begin();
  for (int axis = 0; axis < std::ssize(shape) + std::ssize(positions); ++axis) {
    result.push_back(ir::contains(positions, axis) ? 1 : *next++);
  }
  return result;
}

std::vector<Argument> arguments_of(const std::vector<array>& parts, const Site& site) {
  if (parts.empty()) site.fail<shape_error>("there are no arrays to join; pass at least one");
  std::vector<Argument> arguments;
  for (const array& part : parts) arguments.emplace_back(part, site);
  return arguments;
}

}  // namespace

array reshape(const operand& x, const shape& sizes) {
  const auto [site, argument] = Subject("reshape", x);
  const auto unknowns = std::ranges::count(sizes, -1);
  if (unknowns > 1)
    site.fail<shape_error>("shape {} has more than one -1; only one size can be left open", sizes);
  shape known = sizes;
  std::ranges::replace(known, -1, 1);
  Shape result = checked_shape(known, site);
  const ir::Dim count = ir::element_count(argument.shape());
  const ir::Dim others = ir::element_count(result);
  if (unknowns == 1)
    result[std::ranges::find(sizes, -1) - sizes.begin()] = ir::floor_div(count, others);
  if (ir::element_count(result) != count || (unknowns == 1 && others == 0)) {
    site.fail<shape_error>(
        "an array of shape {} has {} elements, which do not fill shape {}; the sizes must multiply "
        "to that number",
        to_string(argument.shape()), count, sizes);
  }
  return reshaped(site, argument, result);
}

array ravel(const operand& x) {
  const auto [site, argument] = Subject("ravel", x);
  return reshaped(site, argument, {ir::element_count(argument.shape())});
}

array expand_dims(const operand& x, const axes& positions) {
  const auto [site, argument] = Subject("expand_dims", x);
  if (!positions.list) site.fail<shape_error>("it needs the positions of the new axes");
  const Axes added =
      checked_axes(positions, argument.shape(), site, static_cast<int>(positions.list->size()));
  return reshaped(site, argument, with_unit_axes(argument.shape(), added));
}

array squeeze(const operand& x, const axes& positions) {
  const auto [site, argument] = Subject("squeeze", x);
  Axes removed;
  for (const int axis : checked_axes(positions, argument.shape(), site)) {
    if (argument.shape()[axis] == 1) {
      removed.push_back(axis);
    } else if (positions.list) {
      site.fail<shape_error>("axis {} of shape {} does not have size 1; index it instead", axis,
                             to_string(argument.shape()));
    }
  }
  return reshaped(site, argument,
                  ir::pick(argument.shape(), ir::other_axes(removed, argument.rank())));
}

array transpose(const operand& x, const axes& order) {
  const auto [site, argument] = Subject("transpose", x);
  Axes permutation = checked_axes(order, argument.shape(), site);
  if (!order.list) {
    std::ranges::reverse(permutation);
  } else if (permutation.size() != argument.shape().size()) {
    site.fail<shape_error>("axes {} do not suit an array of shape {}; name each of its axes once",
                           *order.list, to_string(argument.shape()));
  }
  return transposed(site, argument, permutation);
}

array swapaxes(const operand& x, int first, int second) {
  const Subject subject("swapaxes", x);
  Axes permutation = ir::axis_range(0, subject.x.rank());
  std::swap(permutation[subject.axis(first)], permutation[subject.axis(second)]);
  return transposed(subject.site, subject.x, permutation);
}

array moveaxis(const operand& x, int from, int to) {
  const Subject subject("moveaxis", x);
  return transposed(subject.site, subject.x,
                    ir::moving_axis(subject.axis(from), subject.axis(to), subject.x.rank()));
}

array broadcast_to(const operand& x, const shape& sizes) {
  const auto [site, argument] = Subject("broadcast_to", x);
  return converted(site, argument, argument.element(), checked_shape(sizes, site));
}

array astype(const operand& x, dtype type) {
  const auto [site, argument] = Subject("astype", x);
  // An explicit conversion wraps, even for a weak integer.
  const array strong = Access::with_weakness(argument.to_array(), false);
  return converted(site, {strong, site}, type, argument.shape());
}

array concatenate(const std::vector<array>& parts, int axis, detail::here where) {
  const Site site = site_of("concatenate", where);
  const std::vector<Argument> arguments = arguments_of(parts, site);
  const Shape& first = arguments[0].shape();
  axis = checked_axis(axis, first, site);
  const Axes others = ir::other_axes({axis}, arguments[0].rank());
  for (const Argument& part : arguments) {
    if (part.shape().size() != first.size() ||
        ir::pick(part.shape(), others) != ir::pick(first, others)) {
      site.fail<shape_error>(
          "shapes {} and {} cannot be joined along axis {}; they must agree on every other axis",
          to_string(first), to_string(part.shape()), axis);
    }
  }
  return concatenated(site, arguments, axis, result_type(arguments, site));
}

array stack(const std::vector<array>& parts, int axis, detail::here where) {
  const Site site = site_of("stack", where);
  const std::vector<Argument> arguments = arguments_of(parts, site);
  const Shape& first = arguments[0].shape();
  axis = checked_axis(axis, first, site, 1);
  const dtype type = result_type(arguments, site);
  std::vector<array> slabs;
  for (const Argument& part : arguments) {
    if (part.shape() != first) {
      site.fail<shape_error>("shapes {} and {} differ; stacked arrays must have one shape",
                             to_string(first), to_string(part.shape()));
    }
    const array strong = converted(site, part, part.is_weak() ? type : part.element(), first);
    slabs.push_back(reshaped(site, {strong, site}, with_unit_axes(first, {axis})));
  }
  return concatenated(site, arguments_of(slabs, site), axis, type);
}

}  // namespace jit
