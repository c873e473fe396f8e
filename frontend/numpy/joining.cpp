// Arrays joined into one.
#include <jit/manipulation.h>

#include <algorithm>
#include <forward_list>

#include "frontend/movement.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/literal.h"
#include "frontend/placement.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"

namespace jit {
namespace {

using namespace frontend;
using detail::literal;
using ir::Shape;

Shape as_is(const Shape& shape) { return shape; }
Shape as_flat(const Shape& shape) { return {ir::element_count(shape)}; }
Shape as_vector(const Shape& shape) { return with_rank(shape, 1); }
Shape as_rows(const Shape& shape) { return with_rank(shape, 2); }
Shape as_columns(const Shape& shape) {
  return shape.size() < 2 ? ir::join(as_vector(shape), {1}) : shape;
}
Shape as_layers(const Shape& shape) {
  return shape.size() < 3 ? ir::join(as_rows(shape), {1}) : shape;
}

/// `x` under another shape. If it is weak, it first becomes `type`.
array lifted(const Site& site, const Argument& x, dtype type, const Shape& shape) {
  const array strong = settled(site, x, type);
  return reshaped(site, {strong, site}, shape);
}

array at_least(std::string_view name, const operand& x, Shape (*lift)(const Shape&)) {
  const auto [site, argument] = UnaryCall(name, x);
  return lifted(site, argument, result_type({&argument, 1}, site), lift(argument.shape()));
}

std::vector<Argument> arguments_of(const std::vector<array>& parts, const Site& site) {
  if (parts.empty()) site.fail<shape_error>("there are no arrays to join; pass at least one");
  std::vector<Argument> arguments;
  for (const array& part : parts) arguments.emplace_back(part, site);
  return arguments;
}

array joined(const Site& site, const std::vector<array>& parts, int axis, dtype type) {
  std::vector<Argument> arguments = arguments_of(parts, site);
  const Shape first = arguments[0].shape();
  axis = checked_axis(axis, first, site);
  std::forward_list<array> refitted_parts;
  for (Argument& part : arguments) {
    Shape wanted = first;
    if (part.shape().size() == first.size()) wanted[axis] = part.shape()[axis];
    if (part.shape() == wanted) continue;
    require_sizes(
        site, same(part.shape(), wanted),
        "shapes {} and {} cannot be joined along axis {}; they must agree on every other axis",
        first, part.shape(), axis);
    part = {refitted_parts.emplace_front(with_shape(site, part.held(), wanted)), site};
  }
  return concatenated(site, arguments, axis, type);
}

/// Joins the parts after giving each the shape that `lift` makes of its own.
template <class Lift>
array joined_as(const Site& site, const std::vector<array>& parts, int axis, const Lift& lift) {
  const std::vector<Argument> arguments = arguments_of(parts, site);
  const dtype type = result_type(arguments, site);
  Placement placement(site);
  placement.add(parts);
  std::vector<array> alike;
  for (const Argument& part : arguments)
    alike.push_back(lifted(site, part, type, lift(part.shape())));
  return joined(site, alike, axis, type);
}

array joined_along(const Site& site, const std::vector<array>& parts, std::optional<int> axis) {
  return joined_as(site, parts, axis.value_or(0), axis ? as_is : as_flat);
}

class BlockJoiner {
 public:
  explicit BlockJoiner(const literal& blocks)
      : site_(site_of("block", blocks.where)), leaves_(leaves_of(blocks)) {
    placement_.add(leaves_);
    for (const literal* level = &blocks; !level->list.empty(); level = level->list.data()) ++depth_;
    const std::vector<Argument> arguments = arguments_of(leaves_, site_);
    type_ = result_type(arguments, site_);
    rank_ = std::max(depth_, std::ranges::max(arguments, {}, &Argument::rank).rank());
  }

  array join(const literal& blocks, int level = 0) {
    if ((blocks.held || blocks.number) != (level == depth_)) {
      site_.fail<shape_error>(
          "the first block is inside {} pairs of braces, and every other must be too", depth_);
    }
    if (level == depth_) {
      const Argument leaf(leaves_[next_++], site_);
      return lifted(site_, leaf, type_, with_rank(leaf.shape(), rank_));
    }
    std::vector<array> parts;
    for (const literal& entry : blocks.list) parts.push_back(join(entry, level + 1));
    return joined(site_, parts, level - depth_, type_);
  }

 private:
  Site site_;
  Placement placement_{site_};
  std::vector<array> leaves_;
  std::size_t next_ = 0;
  int depth_ = 0;
  int rank_ = 0;
  dtype type_ = bool_;
};

}  // namespace

array atleast_1d(const operand& x) { return at_least("atleast_1d", x, as_vector); }
array atleast_2d(const operand& x) { return at_least("atleast_2d", x, as_rows); }
array atleast_3d(const operand& x) { return at_least("atleast_3d", x, as_layers); }

array concatenate(const std::vector<array>& parts, std::optional<int> axis, detail::here where) {
  return joined_along(site_of("concatenate", where), parts, axis);
}

array concat(const std::vector<array>& parts, std::optional<int> axis, detail::here where) {
  return joined_along(site_of("concat", where), parts, axis);
}

array append(const operand& x, const operand& values, std::optional<int> axis) {
  const auto [site, front] = UnaryCall("append", x);
  return joined_along(site, {front.to_array(), Argument(values, site).to_array()}, axis);
}

array stack(const std::vector<array>& parts, int axis, detail::here where) {
  const Site site = site_of("stack", where);
  const Shape first = arguments_of(parts, site)[0].shape();
  axis = checked_axis(axis, first, site, 1);
  return joined_as(site, parts, axis, [&](const Shape& shape) {
    if (shape != first) {
      require_sizes(site, same(shape, first),
                    "shapes {} and {} differ; stacked arrays must have one shape", first, shape);
    }
    return with_unit_axes(shape, {axis});
  });
}

array hstack(const std::vector<array>& parts, detail::here where) {
  const Site site = site_of("hstack", where);
  return joined_as(site, parts, arguments_of(parts, site)[0].rank() > 1 ? 1 : 0, as_vector);
}

array vstack(const std::vector<array>& parts, detail::here where) {
  return joined_as(site_of("vstack", where), parts, 0, as_rows);
}

array dstack(const std::vector<array>& parts, detail::here where) {
  return joined_as(site_of("dstack", where), parts, 2, as_layers);
}

array column_stack(const std::vector<array>& parts, detail::here where) {
  return joined_as(site_of("column_stack", where), parts, 1, as_columns);
}

array block(const literal& blocks) { return BlockJoiner(blocks).join(blocks); }

}  // namespace jit
