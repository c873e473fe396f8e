#include <jit/rearranging.h>

#include <jit/manipulation.h>

#include <algorithm>

#include "frontend/axis_views.h"
#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/literal.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Shape;
using ir::Value;

struct Margin {
  std::int64_t before;
  std::int64_t after;
};

/// A table that broadcasts to a row for each axis, and a column for each side.
class Sides {
 public:
  Sides(const Site& site, const array& table, int rank, std::string_view what)
      : shape_(with_rank(ir::to_dims(table.shape()), 2)) {
    if (const Shape all{rank, 2}; common_shape(shape_, all) != all) {
      site.fail<shape_error>(
          "{} of shape {} do not suit {} axes; give a number, a pair, or a pair for each axis",
          what, table.shape(), rank);
    }
  }

  /// Where the entry for one side of one axis is in the flattened table.
  [[nodiscard]] std::int64_t position(int axis, int side) const {
    return ir::flatten({shape_[0] == 1 ? 0 : axis, shape_[1] == 1 ? 0 : side}, shape_).constant();
  }

 private:
  Shape shape_;
};

/// `sizes` starts with the margins of `axes`. Further inputs are the values before and after.
Value constant_body(const BodyArguments& in) {
  const Value x = in.x[0];
  ir::Window place = whole_window(x.shape());
  for (std::size_t i = 0; i < in.axes.size(); ++i) {
    const int axis = in.axes[i];
    place.starts[axis] = in.sizes[2 * i];
    place.shape[axis] = in.sizes[2 * i] + x.shape()[axis] + in.sizes[(2 * i) + 1];
  }
  Value padded = ir::pad(x, place);
  if (in.x.size() == 1) return padded;
  for (const int axis : in.axes) {
    const auto is_before = [&](const ir::Dim& position) {
      return ir::less(in.builder.iota(place.shape, axis),
                      spread_size(in.builder, position, place.shape));
    };
    padded = ir::select(is_before(place.starts[axis] + x.shape()[axis]), padded,
                        broadcast_value(in.x[2], place.shape));
    padded =
        ir::select(is_before(place.starts[axis]), broadcast_value(in.x[1], place.shape), padded);
  }
  return padded;
}

class Padding {
 public:
  Padding(const Composite& call, const operand& x, const detail::literal& widths)
      : site_(call.site), x_(call.input(x)) {
    const array table = known_counts(site_, widths, "widths");
    const Sides sides(site_, table, x_.ndim(), "widths");
    const std::vector numbers = table.to_vector<std::int64_t>();
    shape result = x_.shape();
    for (int axis = 0; axis < x_.ndim(); ++axis) {
      const Margin margin{numbers[sides.position(axis, 0)], numbers[sides.position(axis, 1)]};
      checked_shape(std::max(margin.before, margin.after), site_);
      margins_.push_back(margin);
      result[axis] += margin.before + margin.after;
      if (margin.before + margin.after > 0) axes_.push_back(axis);
    }
    checked_shape(result, site_);
  }

  [[nodiscard]] array with_zeros() const { return with_constants(x_, axes_, {}); }

  [[nodiscard]] array with_values(const detail::literal& values) const {
    const array table = array_of(site_, values, x_.dtype());
    const Sides sides(site_, table, x_.ndim(), "values");
    if (table.size() == 1) {
      const array only = reshape(table, {});
      return with_constants(x_, axes_, {only, only});
    }
    const array flat = ravel(table);
    array padded = x_;
    for (const int axis : axes_) {  // the corners take the values of the later axis
      padded = with_constants(padded, {axis},
                              {flat[sides.position(axis, 0)], flat[sides.position(axis, 1)]});
    }
    return padded;
  }

  [[nodiscard]] array with_own_elements(pad_mode mode) const {
    array padded = x_;
    for (const int axis : axes_) padded = extended(std::move(padded), axis, mode);
    return padded;
  }

 private:
  [[nodiscard]] array with_constants(const array& x, const Axes& axes,
                                     std::initializer_list<array> values) const {
    if (axes.empty()) return x;
    const Argument source(x, site_);
    OpCall call(site_, constant_body);
    Shape result = source.shape();
    for (const int axis : axes) {
      const auto [before, after] = margins_[axis];
      call.add_size(before);
      call.add_size(after);
      result[axis] = result[axis] + before + after;
    }
    add_along(call, {{source, x.dtype()}}, axes);
    for (const array& value : values) call.add_input({value, site_}, x.dtype());
    return call.run(result);
  }

  /// A margin wider than the array takes several rounds. Every round but a side's last adds whole
  /// copies of the array, so that the next one finds a true edge to reflect in.
  [[nodiscard]] array extended(array x, int axis, pad_mode mode) const {
    const std::int64_t own = x.shape()[axis];
    if (own == 0) {
      site_.fail<shape_error>(
          "axis {} of shape {} has no elements to repeat; use pad_mode::constant", axis,
          x_.shape());
    }
    const auto splice = [&](const Piece& front, std::int64_t size, const Piece& back) {
      return spliced(site_, {x, site_}, axis, {front, {0, size}, back}, Splice::copied);
    };
    Margin left = margins_[axis];
    if (mode == pad_mode::edge || own == 1)
      return splice({0, left.before, 0}, own, {own - 1, left.after, 0});

    const std::int64_t skipped = mode == pad_mode::reflect ? 1 : 0;
    while (left.before + left.after > 0) {
      const std::int64_t size = x.shape()[axis];
      const std::int64_t reach = (size - skipped) / (own - skipped) * (own - skipped);
      const Margin now{std::min(left.before, reach), std::min(left.after, reach)};
      x = mode == pad_mode::wrap
              ? splice({reach - now.before, now.before}, size, {size - reach, now.after})
              : splice({now.before - 1 + skipped, now.before, -1}, size,
                       {size - 1 - skipped, now.after, -1});
      left = {left.before - now.before, left.after - now.after};
    }
    return x;
  }

  const Site& site_;
  array x_;
  std::vector<Margin> margins_;
  Axes axes_;  ///< those that get a margin
};

}  // namespace

array pad(const operand& x, const detail::literal& widths, pad_mode mode) {
  const Composite call("pad", x);
  const Padding padding(call, x, widths);
  return mode == pad_mode::constant ? padding.with_zeros() : padding.with_own_elements(mode);
}

array pad(const operand& x, const detail::literal& widths, pad_mode mode,
          const detail::literal& values) {
  const Composite call("pad", x);
  if (mode != pad_mode::constant)
    call.site.fail<error>("only pad_mode::constant takes values; leave them out");
  return Padding(call, x, widths).with_values(values);
}

}  // namespace jit
