// Means and variances.
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/reductions.h>

#include <algorithm>
#include <limits>

#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/operands.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// The sum of `terms` over the places of the elements that count.
template <Nans Policy>
Value sum_of(Value terms, const BodyArguments& in) {
  if (Policy == Nans::skipped) terms = ir::select(is_nan(in.x[0]), ir::full_like(terms, 0), terms);
  return ir::reduce(Op::add, terms, in.axes);
}

/// How many elements count: an int64 that broadcasts to the result.
template <Nans Policy>
Value count_of(const BodyArguments& in) {
  const ir::Shape& shape = in.x[0].shape();
  if (Policy == Nans::skipped) return sum_of<Policy>(in.builder.fill(std::int64_t{1}, shape), in);
  return in.builder.dimension(ir::element_count(ir::pick(shape, in.axes)));
}

Value over(Value total, Value count) {
  return total / broadcast_value(ir::convert(count, total.element()), total.shape());
}

template <Nans Policy>
Value mean_body(const BodyArguments& in) {
  const Value x = in.x[0];
  const Value total = sum_of<Policy>(x.element() == bool_ ? ir::convert(x, int64) : x, in);
  return over(is_inexact(x.element()) ? total : ir::convert(total, float64), count_of<Policy>(in));
}

Value squared_magnitude(Value x) {
  return is_complex(x.element()) ? squared_magnitude(ir::real(x)) + squared_magnitude(ir::imag(x))
                                 : x * x;
}

/// In two passes, because the mean of squares less the squared mean cancels. A second input is the
/// number of degrees of freedom to take off.
template <Nans Policy>
Value variance_body(const BodyArguments& in) {
  const Value deviation = in.x[0] - spread_back(mean_body<Policy>(in), in);
  const Value total = sum_of<Policy>(squared_magnitude(deviation), in);
  const Value count = count_of<Policy>(in);
  if (in.x.size() == 1) return over(total, count);
  const Value freedom = ir::convert(count, float64) - broadcast_value(in.x[1], count.shape());
  const double if_none = Policy == Nans::skipped ? std::numeric_limits<double>::quiet_NaN() : 0;
  return over(total, ir::select(ir::less(0, freedom), freedom, ir::full_like(freedom, if_none)));
}

template <Nans Policy>
Value deviation_body(const BodyArguments& in) {
  return ir::apply(Op::sqrt, variance_body<Policy>(in));
}

array mean_of(const AlongAxes& op, Body body, std::optional<dtype> asked, reduced_axes keep) {
  const dtype type = asked.value_or(as_quotient(op.element()));
  return op.reduce(body, {type, type}, keep);
}

array dispersion(const AlongAxes& op, Body body, ddof correction, reduced_axes keep) {
  const dtype type = as_quotient(op.element());
  return op.reduce(body, {type, real_dtype(type)}, keep, 0,
                   correction.value == 0 ? std::optional<Scalar>() : correction.value);
}

/// If not, NumPy's `nanvar` is its `var`, which gives infinity for no degrees of freedom.
bool may_hold_nans(const AlongAxes& op) { return is_inexact(op.element()); }

/// `weights` in a shape that broadcasts to that of `x`.
array aligned_weights(const array& weights, const array& x, const axes& along, const Site& site) {
  const ir::Shape whole = type_of(x, site).shape;
  const ir::Shape own = type_of(weights, site).shape;
  if (own == whole) return weights;
  const ir::Axes given = checked_axes(along, whole, site);
  const ir::Shape picked = ir::pick(whole, given);
  const Condition are_whole = same(own, whole);
  const Condition are_along = same(own, picked);
  require_sizes(
      site, are_whole | are_along,
      "weights of shape {} do not suit an array of shape {}; give them its shape, or name the "
      "axes whose shape they have",
      own, whole);
  if (!are_along.is_possible() || given == ir::axis_range(0, x.ndim()))
    return with_shape(site, weights, whole);
  ir::Axes order = ir::axis_range(0, weights.ndim());
  std::ranges::sort(order, {}, [&](int i) { return given[i]; });
  const Argument shares(weights, site);
  array along_axes = expand_dims(transpose(reshaped(site, shares, picked), order),
                                 ir::other_axes(given, x.ndim()));
  if (!are_whole.is_possible()) return along_axes;
  return where(truth_of(site, are_whole), reshaped(site, shares, whole), along_axes);
}

}  // namespace

array mean(const operand& x, const axes& along, reduced_axes keep) {
  return mean_of({"mean", x, along}, mean_body<Nans::counted>, none, keep);
}

array mean(const operand& x, const axes& along, dtype type, reduced_axes keep) {
  return mean_of({"mean", x, along}, mean_body<Nans::counted>, type, keep);
}

array nanmean(const operand& x, const axes& along, reduced_axes keep) {
  return mean_of({"nanmean", x, along}, mean_body<Nans::skipped>, none, keep);
}

array nanmean(const operand& x, const axes& along, dtype type, reduced_axes keep) {
  const AlongAxes op("nanmean", x, along);
  if (is_inexact(op.element()) && !is_inexact(type)) {
    op.site().fail<dtype_error>("{} has no NaN to skip; ask for a float, and convert the result",
                                type);
  }
  return mean_of(op, mean_body<Nans::skipped>, type, keep);
}

array var(const operand& x, const axes& along, reduced_axes keep) {
  return var(x, along, ddof(0), keep);
}

array var(const operand& x, const axes& along, ddof correction, reduced_axes keep) {
  return dispersion({"var", x, along}, variance_body<Nans::counted>, correction, keep);
}

array std(const operand& x, const axes& along, reduced_axes keep) {
  return std(x, along, ddof(0), keep);
}

array std(const operand& x, const axes& along, ddof correction, reduced_axes keep) {
  return dispersion({"std", x, along}, deviation_body<Nans::counted>, correction, keep);
}

array nanvar(const operand& x, const axes& along, reduced_axes keep) {
  return nanvar(x, along, ddof(0), keep);
}

array nanvar(const operand& x, const axes& along, ddof correction, reduced_axes keep) {
  const AlongAxes op("nanvar", x, along);
  return dispersion(op,
                    may_hold_nans(op) ? variance_body<Nans::skipped> : variance_body<Nans::counted>,
                    correction, keep);
}

array nanstd(const operand& x, const axes& along, reduced_axes keep) {
  return nanstd(x, along, ddof(0), keep);
}

array nanstd(const operand& x, const axes& along, ddof correction, reduced_axes keep) {
  const AlongAxes op("nanstd", x, along);
  return dispersion(
      op, may_hold_nans(op) ? deviation_body<Nans::skipped> : deviation_body<Nans::counted>,
      correction, keep);
}

array average(const operand& x, const axes& along, const std::optional<array>& weights,
              reduced_axes keep) {
  if (!weights) return mean_of({"average", x, along}, mean_body<Nans::counted>, none, keep);
  const Composite call("average", x);
  const array values = call.input(x);
  const dtype type =
      promote(call.as_quotient(call.result_type({x, *weights})), call.as_quotient(values.dtype()));
  const array shares =
      aligned_weights(call.input(*weights), values, along, call.site).astype(as_accumulator(type));
  const array total = sum(shares, along, keep);
  require(total != 0, call.site, ir::Failure::Kind::dtype,
          "the weights sum to zero; pass some that do not");
  return (sum(values.astype(shares.dtype()) * shares, along, keep) / total).astype(type);
}

}  // namespace jit
