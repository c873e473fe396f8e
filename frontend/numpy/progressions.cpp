// Evenly spaced values, rounded step by step as NumPy rounds them.
#include <jit/creation.h>

#include <jit/elementwise.h>
#include <jit/manipulation.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "frontend/axis_views.h"
#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/literal.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Value;

/// `start + distance`, where the distance is 0 at position 0. The select also keeps a product out
/// of an fma, so that the middle of linspace(-1, 1, 11) is exactly 0.
Value advanced(Value start, Value position, Value distance) {
  return ir::select(ir::equal(position, 0), ir::full_like(distance, 0), distance) + start;
}

/// The inputs are the start and the step.
Value arange_body(const BodyArguments& in) {
  const Value i = in.builder.iota(in.sizes, 0);
  return advanced(spread(in, 0), i, ir::convert(i, in.x[0].element()) * spread(in, 1));
}

/// The inputs are the start, the stop, and the position that the stop has or would have.
Value linspace_body(const BodyArguments& in) {
  const dtype type = in.x[0].element();
  const Value i = in.builder.iota(in.sizes, 0);
  const Value last = spread(in, 2);
  const Value length = spread(in, 1) - spread(in, 0);
  const Value step = length / ir::convert(last, type);
  // A step that underflows would lose the whole length.
  const Value distance =
      ir::select(ir::equal(step, 0), ir::convert(i, type) / ir::convert(last, type) * length,
                 ir::convert(i, type) * step);
  const Value values =
      ir::select(ir::equal(i, last), spread(in, 1), advanced(spread(in, 0), i, distance));
  return in.option != 0 ? ir::apply(ir::Op::floor, values) : values;
}

/// The ends of a `linspace`.
class Span {
 public:
  Span(const Composite& call, const operand& start, const operand& stop)
      : site_(call.site),
        ends_{Argument(start, site_), Argument(stop, site_)},
        natural_(call.as_quotient(call.result_type({start, stop}))) {}

  /// The dtype of the values, unless the user names one.
  [[nodiscard]] dtype natural() const { return natural_; }

  /// C++ numbers are worked with at their full precision, whatever the result's.
  [[nodiscard]] dtype computed() const {
    if (!ends_[0].is_weak() || !ends_[1].is_weak()) return as_accumulator(natural_);
    return is_complex(natural_) ? complex128 : float64;
  }

  [[nodiscard]] array values(const dim& asked, bool endpoint, dtype type, int axis) const {
    const ir::Dim count = to_dim(asked);
    require_sizes(site_, at_most(0, count), "it cannot give {} values; ask for 0 or more", count);
    if (is_complex(natural_) && is_integer(type))
      site_.fail<dtype_error>("complex values do not round to {}; pass real ends", type);
    const ir::Shape common = broadcast_together(site_, ends_[0].shape(), ends_[1].shape());
    axis = checked_axis(axis, common, site_, 1);
    const ir::Shape result = checked_shape(users_shape(ir::join({count}, common)), site_);

    OpCall call(site_, linspace_body);
    call.option = is_integer(type) ? 1 : 0;
    call.gives = type;
    call.add_size(count);
    detail::small_vector<View, 3> views(2, View());
    if (!common.empty())
      views = add_broadcast_sizes(call, common, std::array{&ends_[0].shape(), &ends_[1].shape()});
    for (std::size_t i = 0; i < 2; ++i) call.add_input(ends_[i], computed(), views[i]);
    const dim last = users_dim(ir::max(count - (endpoint ? 1 : 0), 1));
    call.add_input({operand(last), site_}, int64);
    return moveaxis(call.run(result), 0, axis);
  }

 private:
  const Site& site_;
  std::array<Argument, 2> ends_;
  dtype natural_;
};

}  // namespace

array arange(Scalar start, Scalar stop, Scalar step, std::optional<dtype> type,
             detail::here where) {
  const Site site = site_of("arange", where);
  const std::array given{start.type(), stop.type(), step.type()};
  if (std::ranges::any_of(given, is_complex))
    site.fail<dtype_error>("complex numbers have no order to count in; use linspace");
  const bool whole = std::ranges::none_of(given, is_floating);
  const dtype computed = whole ? int64 : float64;
  // A long double holds every int64 and uint64 exactly.
  const auto exact = [](const Scalar& number) -> long double {
    if (number.type() == uint64) return number.as<std::uint64_t>();
    return number.as<std::int64_t>();
  };
  const auto steps = whole ? (exact(stop) - exact(start)) / exact(step)
                           : (stop.as<double>() - start.as<double>()) / step.as<double>();
  if (!std::isfinite(steps)) {
    site.fail<shape_error>(
        "there is no end to the values from {} to {} in steps of {}; use finite bounds and a step "
        "that is not 0",
        start.text(), stop.text(), step.text());
  }
  const auto count =
      Scalar(static_cast<double>(std::max(std::ceil(steps), 0.0L))).as<std::int64_t>();
  if (type == bool_ && count > 2)
    site.fail<dtype_error>("{} values do not fit in bool; ask for an integer type", count);
  // NumPy steps by the distance between its first two values.
  if (!whole) step = (start.as<double>() + step.as<double>()) - start.as<double>();

  OpCall call(site, arange_body);
  const dtype result = type.value_or(whole ? int64 : default_float());
  if (count > 0) checked_number(site, start, result);
  call.gives = result;
  call.add_size(count);
  for (const Scalar& number : {start, step})
    call.add_input(Argument(number.to(computed)), computed);
  return call.run(checked_shape(count, site));
}

array detail::arange_of_sizes(const dim& start, const dim& stop, std::int64_t step,
                              std::optional<dtype> type, here where) {
  if (!start.is_symbolic() && !stop.is_symbolic())
    return arange(std::int64_t{start}, std::int64_t{stop}, step, type, where);
  const Site site = site_of("arange", where);
  if (step == 0) site.fail<shape_error>("the step cannot be 0");
  const ir::Dim distance = (to_dim(stop) - to_dim(start)) * (step > 0 ? 1 : -1);
  const ir::Dim count = ir::ceil_div(ir::max(distance, 0), ir::max(step, -ir::Dim(step)));
  if (type == bool_) {
    require_sizes<dtype_error>(site, at_most(count, 2),
                               "{} values do not fit in bool; ask for an integer type", count);
  }
  OpCall call(site, arange_body);
  call.gives = type.value_or(int64);
  call.add_size(count);
  const array first = start;
  call.add_input({first, site}, int64);
  call.add_input(Argument(Scalar(step)), int64);
  return call.run({count});
}

array arange(Scalar start, Scalar stop, std::optional<dtype> type, detail::here where) {
  return arange(start, stop, 1, type, where);
}

array arange(Scalar stop, std::optional<dtype> type, detail::here where) {
  return arange(0, stop, 1, type, where);
}

array linspace(const operand& start, const operand& stop, const dim& count, bool endpoint,
               std::optional<dtype> type, int axis) {
  const Composite call("linspace", start);
  const Span span(call, start, stop);
  return span.values(count, endpoint, type.value_or(span.natural()), axis);
}

array linspace(const operand& start, const operand& stop, const dim& count,
               std::optional<dtype> type) {
  return linspace(start, stop, count, true, type);
}

array logspace(const operand& start, const operand& stop, const dim& count, bool endpoint,
               double base, std::optional<dtype> type, int axis) {
  const Composite call("logspace", start);
  const Span span(call, start, stop);
  return pow(base, span.values(count, endpoint, span.computed(), axis))
      .astype(type.value_or(span.natural()));
}

array logspace(const operand& start, const operand& stop, const dim& count,
               std::optional<dtype> type) {
  return logspace(start, stop, count, true, 10, type);
}

}  // namespace jit
