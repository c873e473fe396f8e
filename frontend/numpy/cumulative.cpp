#include <jit/cumulative.h>

#include <jit/creation.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/reductions.h>

#include <vector>

#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/doubling.h"
#include "frontend/numpy/operands.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Dim;
using ir::Op;
using ir::Value;

/// `option` is the dtype to convert to. Bools are counted, and the counts are nonzero or not.
template <Op Combiner>
Value running_body(const BodyArguments& in) {
  const auto type = static_cast<dtype>(in.option);
  const Value x = ir::convert(ir::convert(in.x[0], type), type == bool_ ? int64 : type);
  return ir::convert(ir::cumulative(Combiner, x, in.axes[0]), type);
}

/// Each element combined with the one before it, of which the first has none.
Value neighbours(Op op, const BodyArguments& in) {
  const Value x = in.x[0];
  const int axis = in.axes[0];
  const Dim count = ir::max(x.shape()[axis] - 1, 0);
  return ir::apply(op, ir::slice_axis(x, axis, x.shape()[axis] - count, count),
                   ir::slice_axis(x, axis, 0, count));
}

Value difference_body(const BodyArguments& in) {
  return neighbours(in.x[0].element() == bool_ ? Op::not_equal : Op::subtract, in);
}

Value pair_sum_body(const BodyArguments& in) { return neighbours(Op::add, in); }

/// Runs one of those two bodies.
array of_neighbours(const Site& site, Body body, const array& x, int axis) {
  return along_axis(site, body, x, axis, ir::max(to_dim(x.dim(axis)) - 1, 0));
}

/// `x` with another size along one axis.
ir::Shape resized(const array& x, int axis, std::int64_t size) {
  ir::Shape sizes = to_dims(x.shape());
  sizes[axis] = size;
  return sizes;
}

/// No primitive carries a complex number's two parts along, so each round doubles the run of
/// factors that every element holds.
array running_complex_product(const Site& site, const array& x, int axis) {
  if (x.dim(axis).is_symbolic()) return products_by_doubling(site, x, axis);
  array products = moveaxis(x, axis, 0);
  for (std::int64_t run = 1; run < x.shape()[axis]; run *= 2) {
    products =
        concatenate({products(slice(run)), products(slice(run, none)) * products(slice(-run))});
  }
  return moveaxis(products, 0, axis);
}

template <Op Combiner>
array running(const Site& site, const Lanes& lanes, std::optional<dtype> asked) {
  const dtype type = asked.value_or(as_total(lanes.x.dtype()));
  if (Combiner == Op::multiply && is_complex(type))
    return running_complex_product(site, lanes.x.astype(type), lanes.axis);
  return along_axis(site, running_body<Combiner>, lanes.x, lanes.axis, lanes.length,
                    static_cast<std::int64_t>(type));
}

template <Op Combiner>
array numpy_running(std::string_view name, const operand& x, std::optional<int> axis,
                    std::optional<dtype> type) {
  const Composite call(name, x);
  return running<Combiner>(call.site, {call.site, {x, call.site}, axis}, type);
}

template <Op Combiner>
array nan_running(std::string_view name, const operand& x, std::optional<int> axis,
                  std::optional<dtype> type) {
  const Composite call(name, x);
  const array numbers = replace_nans(call.site, {x, call.site}, ir::identity_of(Combiner, int64));
  return running<Combiner>(call.site, {call.site, {numbers, call.site}, axis}, type);
}

template <Op Combiner>
array standard_running(std::string_view name, const operand& x, std::optional<int> axis,
                       std::optional<dtype> type, bool include_initial) {
  const Composite call(name, x);
  const Argument given(x, call.site);
  if (!axis && given.rank() > 1) {
    call.site.fail<shape_error>("an array of shape {} has several axes; name one",
                                to_string(given.shape()));
  }
  const Lanes lanes(call.site, given, axis);
  array totals = running<Combiner>(call.site, lanes, type);
  if (!include_initial) return totals;
  const array initial = full(users_shape(resized(totals, lanes.axis, 1)),
                             Combiner == Op::add ? 0 : 1, totals.dtype());
  return concatenate({initial, totals}, lanes.axis);
}

}  // namespace

array cumsum(const operand& x, std::optional<int> axis, std::optional<dtype> type) {
  return numpy_running<Op::add>("cumsum", x, axis, type);
}

array cumprod(const operand& x, std::optional<int> axis, std::optional<dtype> type) {
  return numpy_running<Op::multiply>("cumprod", x, axis, type);
}

array nancumsum(const operand& x, std::optional<int> axis, std::optional<dtype> type) {
  return nan_running<Op::add>("nancumsum", x, axis, type);
}

array nancumprod(const operand& x, std::optional<int> axis, std::optional<dtype> type) {
  return nan_running<Op::multiply>("nancumprod", x, axis, type);
}

array cumulative_sum(const operand& x, std::optional<int> axis, std::optional<dtype> type,
                     bool include_initial) {
  return standard_running<Op::add>("cumulative_sum", x, axis, type, include_initial);
}

array cumulative_prod(const operand& x, std::optional<int> axis, std::optional<dtype> type,
                      bool include_initial) {
  return standard_running<Op::multiply>("cumulative_prod", x, axis, type, include_initial);
}

array diff(const operand& x, int n, int axis, const std::optional<array>& prepend,
           const std::optional<array>& append) {
  const bool numbers_are_weak = settings.mode != promotion::numpy;
  const Composite call("diff", x);
  array values = call.input(x);
  if (n < 0) call.site.fail<shape_error>("the order cannot be {}; use 0 or more", n);
  if (n == 0) return values;
  axis = checked_axis(axis, to_dims(values.shape()), call.site);

  std::vector<array> parts;
  dtype type = values.dtype();
  for (const std::optional<array>& part : {prepend, std::optional(values), append}) {
    if (!part) continue;
    parts.push_back(*part);
    // NumPy makes an array of a number here, so a `prepend` of 0 widens a uint8.
    type = promote(type, call.result_type({*part}));
  }
  if (numbers_are_weak) type = call.result_type(parts);
  for (array& part : parts) {
    const ir::Shape sizes = part.ndim() == 0 ? resized(values, axis, 1) : to_dims(part.shape());
    part = converted(call.site, {part, call.site}, type, sizes);
  }
  values = concatenate(parts, axis);
  constexpr int highest_symbolic_order = 100;
  if (n > highest_symbolic_order && values.dim(axis).is_symbolic()) {
    call.site.fail<trace_error>(
        "along an axis of symbolic size the order can be at most {}, not {}",
        highest_symbolic_order, n);
  }
  for (; n > 0 && to_dim(values.dim(axis)) != 0; --n)
    values = of_neighbours(call.site, difference_body, values, axis);
  return values;
}

array trapezoid(const operand& y, const std::optional<array>& x, const operand& dx, int axis) {
  const Composite call("trapezoid", y);
  array heights = call.input(y);
  // Integers may meet the default spacing even where the user's mode keeps them from floats.
  if (!x && Argument(dx, call.site).is_weak())
    heights = heights.astype(call.as_quotient(heights.dtype()));
  const int along = checked_axis(axis, to_dims(heights.shape()), call.site);
  const dtype type = call.as_quotient(call.result_type({heights, x ? operand(*x) : dx}));
  array widths = unrounded(dx, call.site);
  if (x) {
    const array points = is_integer(x->dtype()) ? x->astype(int64) : *x;  // or a step could wrap
    widths = x->ndim() == 1 ? expand_dims(diff(points), ir::other_axes({along}, heights.ndim()))
                            : diff(points, 1, axis);
  }
  const dtype wide = as_accumulator(type);
  const array sums = of_neighbours(call.site, pair_sum_body, heights.astype(wide), along);
  return sum(widths.astype(wide) * sums / 2, axis).astype(type);
}

}  // namespace jit
