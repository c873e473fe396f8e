#include "frontend/numpy/along_axes.h"

#include <algorithm>
#include <utility>

#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit::frontend {

using ir::Dim;
using ir::Shape;
using ir::Value;

AlongAxes::AlongAxes(const Site& site, Argument x, const axes& along)
    : site_(site), x_(std::move(x)), axes_(checked_axes(along, x_.shape(), site_)) {
  std::ranges::sort(axes_);
}

AlongAxes::AlongAxes(std::string_view name, const operand& x, const axes& along)
    : site_(site_of(name, x)), x_(x, site_), axes_(checked_axes(along, x_.shape(), site_)) {
  std::ranges::sort(axes_);
}

Dim AlongAxes::length() const { return ir::element_count(ir::pick(x_.shape(), axes_)); }

Shape AlongAxes::reduced_shape(reduced_axes keep) const {
  if (keep != keepdims) return ir::pick(x_.shape(), ir::other_axes(axes_, x_.rank()));
  Shape result = x_.shape();
  for (const int axis : axes_) result[axis] = 1;
  return result;
}

void AlongAxes::require_elements() const {
  require_sizes(
      site_, at_most(1, length()),
      "an array of shape {} is empty along the reduced axes, so there is no answer; check its "
      "size first",
      x_.shape());
}

array AlongAxes::reduce(Body body, Dtypes types, reduced_axes keep, std::int64_t option,
                        std::optional<Scalar> parameter) const {
  OpCall call(site_, body);
  call.option = option;
  return run(call, types, reduced_shape(keep), parameter);
}

array AlongAxes::normalize(Body body, dtype type) const {
  OpCall call(site_, body);
  return run(call, {type, type}, x_.shape(), none);
}

array AlongAxes::as_rows() const {
  const ir::Axes kept = ir::other_axes(axes_, x_.rank());
  const array reordered = transposed(site_, x_, ir::join(kept, axes_));
  return reshaped(site_, {reordered, site_},
                  {ir::element_count(ir::pick(x_.shape(), kept)), length()});
}

array AlongAxes::run(OpCall& call, Dtypes types, const Shape& result,
                     std::optional<Scalar> parameter) const {
  View view;
  if (call.is_eager()) {
    AxisRuns runs = merge_axes(x_.shape(), [&](int axis) { return ir::contains(axes_, axis); });
    if (length() == 1) runs.push_back({1, true});  // the body always gets an axis to work along
    for (const AxisRun& run : runs) {
      view.push_back(call.add_size(run.size));
      if (run.kind != 0) call.axes.push_back(view.back());
    }
  } else {
    call.axes = axes_;
  }
  // Widening must not skip a rounding that the user asked for.
  const bool rounds = is_half(types.reads) && !holds_exactly(types.reads, element());
  const array rounded = rounds ? converted(site_, x_, types.reads, x_.shape()) : array();
  call.add_input(rounds ? Argument(rounded, site_) : x_, as_accumulator(types.reads),
                 std::move(view));
  if (parameter) call.add_input(Argument(*parameter), parameter->type());
  call.gives = types.gives;
  return call.run(result);
}

array along_axis(const Site& site, Body body, const array& x, int axis, const Dim& length,
                 std::int64_t option) {
  const Argument input(x, site);
  Shape shape = input.shape();
  OpCall call(site, body);
  call.option = option;
  call.axes = {call.is_eager() ? 1 : axis};
  View view;
  if (call.is_eager()) {
    view.push_back(call.add_size(ir::element_count(ir::drop_back(shape, shape.size() - axis))));
    view.push_back(call.add_size(shape[axis]));
    const Dim inner = ir::element_count(ir::drop_front(shape, axis + 1));
    if (inner != 1) view.push_back(call.add_size(inner));
  }
  call.add_input(input, input.element(), std::move(view));
  shape[axis] = length;
  return call.run(shape);
}

Lanes::Lanes(const Site& site, const Argument& given, std::optional<int> along) {
  const bool flattens = !along || given.rank() == 0;
  const Shape shape = flattens ? Shape{ir::element_count(given.shape())} : given.shape();
  axis = checked_axis(along.value_or(0), shape, site);
  length = shape[axis];
  x = reshaped(site, given, shape);
}

dtype as_total(dtype type) {
  if (is_inexact(type)) return type;
  return is_unsigned_integer(type) ? uint64 : int64;
}

Value spread_back(Value reduced, const BodyArguments& in) {
  return ir::broadcast(reduced, in.x[0].shape(), ir::other_axes(in.axes, in.x[0].rank()));
}

Value spread_size(ir::Builder& builder, const Dim& size, const Shape& shape) {
  return broadcast_value(builder.dimension(size), shape);
}

Value is_nan(Value x) {
  return is_inexact(x.element()) ? ir::not_equal(x, x) : x.builder().fill(false, x.shape());
}

Value replace_nans(Value x, Scalar filler) {
  return is_inexact(x.element()) ? ir::select(is_nan(x), ir::full_like(x, filler), x) : x;
}

array replace_nans(const Site& site, const Argument& x, Scalar filler) {
  if (!is_inexact(x.element())) return x.to_array();
  const auto body = [](const BodyArguments& in) {
    return ir::select(is_nan(spread(in, 0)), spread(in, 1), spread(in, 0));
  };
  return map_op(site, body, 0, {{x, x.element()}, {Argument(filler), x.element()}});
}

}  // namespace jit::frontend
