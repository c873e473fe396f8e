#include <jit/rearranging.h>

#include <jit/manipulation.h>

#include <algorithm>
#include <array>

#include "frontend/axis_views.h"
#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/literal.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;

struct Margin {
  Dim before;
  Dim after;
};

/// A table that broadcasts to a row for each axis, and a column for each side.
class Sides {
 public:
  Sides(const Site& site, const array& table, int rank, std::string_view what) {
    const Shape all{rank, 2};
    Shape own = type_of(table, site).shape;
    if (!broadcasts_to(own, all)) {
      site.fail<shape_error>(
          "{} of shape {} do not suit {} axes; give a number, a pair, or a pair for each axis",
          what, own, rank);
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (!own[i].is_constant()) own[i] = all[2 - own.size() + i];
    }
    entries = with_shape(site, table, own);
    shape_ = with_rank(own, 2);
  }

  /// Where the entry for one side of one axis is in the flattened table.
  [[nodiscard]] std::int64_t position(int axis, int side) const {
    return ir::flatten({shape_[0] == 1 ? 0 : axis, shape_[1] == 1 ? 0 : side}, shape_).constant();
  }

  array entries;  ///< the table, in a constant shape

 private:
  Shape shape_;
};

/// `sizes` starts with the margins of `axes`. Further inputs are the values before and after.
Value constant_body(const BodyArguments& in) {
  const Value x = in.x[0];
  ir::Window place = ir::whole_window(x.shape());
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

/// For margins or an axis of symbolic size. `sizes` has the margins of the axis, and `option` the
/// mode.
Value own_elements_body(const BodyArguments& in) {
  const Value x = ir::move_axis(in.x[0], in.axes[0], 0);
  const Dim own = x.shape()[0];
  const Shape line{in.sizes[0] + own + in.sizes[1]};
  const auto size = [&](const Dim& number) { return spread_size(in.builder, number, line); };
  const auto mode = static_cast<pad_mode>(in.option);
  Value place = in.builder.iota(line, 0) - size(in.sizes[0]);
  if (mode == pad_mode::wrap) {
    place = ir::apply(ir::Op::remainder, place, size(own));
  } else if (mode != pad_mode::edge) {
    const Dim period = mode == pad_mode::reflect ? 2 * own - 2 : 2 * own;
    place = ir::apply(ir::Op::remainder, place, size(period));
    place = ir::apply(ir::Op::minimum, place,
                      size(mode == pad_mode::reflect ? period : period - 1) - place);
  }
  return ir::move_axis(ir::gather(x, std::array{place}), 0, in.axes[0]);
}

class Padding {
 public:
  Padding(const Composite& call, const operand& x, const detail::literal& widths)
      : site_(call.site), x_(call.input(x)) {
    const Sides sides(site_, counts_of(site_, widths, "widths"), x_.ndim(), "widths");
    const std::vector numbers = sizes_in(site_, widths, sides.entries, "widths");
    Shape result = type_of(x_, site_).shape;
    for (int axis = 0; axis < x_.ndim(); ++axis) {
      const Margin margin{numbers[sides.position(axis, 0)], numbers[sides.position(axis, 1)]};
      for (const Dim& width : {margin.before, margin.after}) checked_shape(users_dim(width), site_);
      margins_.push_back(margin);
      result[axis] = result[axis] + margin.before + margin.after;
      if (margin.before + margin.after != 0) axes_.push_back(axis);
    }
    checked_shape(users_shape(result), site_);
  }

  [[nodiscard]] array with_zeros() const { return with_constants(x_, axes_, {}); }

  [[nodiscard]] array with_values(const detail::literal& values) const {
    const Sides sides(site_, array_of(site_, values, x_.dtype()), x_.ndim(), "values");
    const array& table = sides.entries;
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

  [[nodiscard]] array gathered(const array& x, int axis, pad_mode mode) const {
    const Argument source(x, site_);
    OpCall call(site_, own_elements_body);
    call.option = static_cast<std::int64_t>(mode);
    Shape result = source.shape();
    for (const Dim& width : {margins_[axis].before, margins_[axis].after}) {
      call.add_size(width);
      result[axis] = result[axis] + width;
    }
    add_along(call, {{source, x.dtype()}}, {axis});
    return call.run(result);
  }

  /// A margin wider than the array takes several rounds. Every round but a side's last adds whole
  /// copies of the array, so that the next one finds a true edge to reflect in.
  [[nodiscard]] array extended(array x, int axis, pad_mode mode) const {
    const Dim own = to_dim(x.dim(axis));
    Margin left = margins_[axis];
    require_sizes(site_, at_most(1, own) | at_most(left.before + left.after, 0),
                  "axis {} of shape {} has no elements to repeat; use pad_mode::constant", axis,
                  x_.shape());
    if (!ir::is_constant({own, left.before, left.after})) return gathered(x, axis, mode);
    const auto splice = [&](const Piece& front, const Dim& size, const Piece& back) {
      return spliced(site_, {x, site_}, axis, {front, {0, size}, back}, Splice::copied);
    };
    if (mode == pad_mode::edge || own == 1)
      return splice({0, left.before, 0}, own, {own - 1, left.after, 0});

    const std::int64_t skipped = mode == pad_mode::reflect ? 1 : 0;
    while (left.before + left.after != 0) {
      const Dim size = to_dim(x.dim(axis));
      const Dim reach = ir::floor_div(size - skipped, own - skipped) * (own - skipped);
      const Margin now{ir::min(left.before, reach), ir::min(left.after, reach)};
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
