// Medians and quantiles: each sorts a matrix of rows, and one body then picks from them. A body's
// `option` says whether to skip NaNs.
#include <jit/statistics.h>

#include <jit/elementwise.h>
#include <jit/sorting.h>

#include <limits>

#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/operands.h"
#include "frontend/numpy/order.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;
using enum quantile_method;

/// A body's first input, from each row of which it picks `picks` elements.
class SortedRows {
 public:
  SortedRows(const BodyArguments& in, const ir::Dim& picks)
      : rows_(in.x[0]), skips_nans_(static_cast<Nans>(in.option) == Nans::skipped) {
    const ir::Shape shape{rows_.shape()[0], picks};
    last_ = spread_size(in.builder, rows_.shape()[1] - 1, shape);
    if (!skips_nans_) return;
    const Value nans = ir::reduce(Op::add, ir::convert(is_nan(rows_), int64), {1});
    last_ = last_ - ir::broadcast(nans, shape, {0});
  }

  /// The last position that counts.
  [[nodiscard]] Value last() const { return last_; }

  [[nodiscard]] Value at(Value position) const {
    return take_along_last(rows_, ir::apply(Op::minimum, ir::convert(position, int64), last_));
  }

  /// `result`, or NaN for a row that has one and does not skip it.
  [[nodiscard]] Value unless_nan(Value result) const {
    if (skips_nans_ || !is_inexact(rows_.element())) return result;
    const Value greatest = ir::convert(at(last_), result.element());
    return ir::select(is_nan(greatest), greatest, result);
  }

 private:
  Value rows_;
  bool skips_nans_;
  Value last_;
};

Value median_body(const BodyArguments& in) {
  const SortedRows rows(in, 1);
  const Value below = rows.last() >> 1;
  const Value above = rows.last() - below;
  const Value low = rows.at(below);
  return rows.unless_nan(ir::select(ir::equal(below, above), low, (low + rows.at(above)) / 2));
}

/// Measured from the nearer end, so that both ends are exact.
Value between(Value low, Value high, Value fraction) {
  const Value rise = high - low;
  const auto share = [&](Value part) { return rise * ir::convert(part, rise.element()); };
  return ir::select(ir::less(fraction, 0.5), low + share(fraction), high - share(1 - fraction));
}

/// The second input holds the fractions, and `axes` the method. They go first in the result.
Value quantile_body(const BodyArguments& in) {
  const Value fractions = ir::reshape(in.x[1], {ir::element_count(in.x[1].shape())});
  const SortedRows rows(in, fractions.shape()[0]);
  const Value position = ir::convert(rows.last(), fractions.element()) *
                         broadcast_value(fractions, rows.last().shape());
  const Value below = ir::apply(Op::floor, position);
  const auto interpolated = [&](Value fraction) {
    return between(rows.at(below), rows.at(ir::convert(below, int64) + 1), fraction);
  };
  const auto picked = [&] {
    switch (static_cast<quantile_method>(in.axes[0])) {
      case linear: return interpolated(position - below);
      case midpoint: return interpolated((ir::apply(Op::ceil, position) - below) / 2);
      case lower: return rows.at(below);
      case higher: return rows.at(ir::apply(Op::ceil, position));
      case nearest: return rows.at(ir::apply(Op::rint, position));
    }
    runtime::unreachable("a quantile method that does not exist");
  };
  return ir::swap_last_axes(rows.unless_nan(picked()));
}

/// Gives `call` the sorted rows, which must outlive it, and the dtype of its result.
void add_rows(OpCall& call, const Argument& rows, dtype type, Nans nans) {
  call.option = static_cast<std::int64_t>(nans);
  call.gives = type;
  const int count = call.add_size(rows.shape()[0]);
  call.add_input(rows, as_accumulator(type), {count, call.add_size(rows.shape()[1])});
}

array all_nan(const Site& site, const operand& x, dtype type, const ir::Shape& shape) {
  return filled_beside(site, {x, site}, Scalar(std::numeric_limits<double>::quiet_NaN()), type,
                       shape);
}

/// A row that turns out to be empty has one element, for `or_nan_if_empty` to replace.
array sorted_rows(const AlongAxes& op) { return sort(lengthened(op.site(), op.as_rows(), 1)); }

array or_nan_if_empty(const AlongAxes& op, const array& result) {
  return provided(op.site(), at_most(1, op.length()), result,
                  std::numeric_limits<double>::quiet_NaN());
}

array median_of(std::string_view name, const operand& x, const axes& along, reduced_axes keep,
                Nans nans) {
  const Composite call(name, x);
  const AlongAxes op(call.site, {x, call.site}, along);
  const dtype type = call.as_quotient(op.element());
  if (op.length() == 0) return all_nan(call.site, x, type, op.reduced_shape(keep));
  const array rows = sorted_rows(op);
  OpCall pick(call.site, median_body);
  add_rows(pick, {rows, call.site}, type, nans);
  return or_nan_if_empty(op, pick.run(op.reduced_shape(keep)));
}

/// What sets the four quantile functions apart.
struct Variant {
  std::string_view name;
  int whole;  ///< the `q` of the greatest element
  Nans nans;
};

/// `q` as fractions. As in NumPy, positions are only as precise as a float32 `q` is.
array checked_fractions(const array& q, int whole, const Site& site) {
  require_real(q, "q", site);
  require((q >= 0) & (q <= whole), site, ir::Failure::Kind::index,
          fmt::format("q is out of range; it must be from 0 to {}", whole));
  const array floats = q.astype(is_floating(q.dtype()) ? q.dtype() : float64);
  return whole == 1 ? floats : floats / whole;
}

array quantile_of(const Variant& variant, const operand& x, const operand& q, const axes& along,
                  quantile_method method, reduced_axes keep) {
  const Composite call(variant.name, x);
  const Site& site = call.site;
  const AlongAxes op(site, {x, site}, along);
  require_real(call.input(x), "the array", site);
  const Argument given(q, site);
  const array fractions = checked_fractions(unrounded(q, site), variant.whole, site);
  const ir::Shape result = ir::join(given.shape(), op.reduced_shape(keep));

  // Whole fractions fall on elements, which NumPy then leaves in their dtype.
  if (method == linear && variant.whole == 1 && !is_floating(given.element())) method = lower;
  dtype type = op.element();
  if (method == linear || method == midpoint) {
    if (type == bool_)
      site.fail<dtype_error>("nothing lies between bools; use astype, or the method `nearest`");
    type = given.is_weak() ? call.as_quotient(type) : call.result_type({x, fractions});
  }
  if (op.length() == 0 && variant.nans == Nans::skipped)
    return all_nan(site, x, call.as_quotient(type), result);
  // An integer result has no NaN to stand for nothing, and its dtype cannot depend on a size.
  const bool may_be_empty = variant.nans == Nans::skipped && is_floating(type);
  if (!may_be_empty) op.require_elements();

  const array rows = may_be_empty ? sorted_rows(op) : sort(op.as_rows());
  OpCall pick(site, quantile_body);
  pick.axes = {static_cast<int>(method)};
  add_rows(pick, {rows, site}, type, variant.nans);
  pick.add_input({fractions, site}, as_accumulator(fractions.dtype()),
                 {pick.add_size(ir::element_count(given.shape()))});
  return may_be_empty ? or_nan_if_empty(op, pick.run(result)) : pick.run(result);
}

}  // namespace

array median(const operand& x, const axes& along, reduced_axes keep) {
  return median_of("median", x, along, keep, Nans::counted);
}

array nanmedian(const operand& x, const axes& along, reduced_axes keep) {
  return median_of("nanmedian", x, along, keep, Nans::skipped);
}

array quantile(const operand& x, const operand& q, const axes& along, quantile_method method,
               reduced_axes keep) {
  return quantile_of({"quantile", 1, Nans::counted}, x, q, along, method, keep);
}

array percentile(const operand& x, const operand& q, const axes& along, quantile_method method,
                 reduced_axes keep) {
  return quantile_of({"percentile", 100, Nans::counted}, x, q, along, method, keep);
}

array nanquantile(const operand& x, const operand& q, const axes& along, quantile_method method,
                  reduced_axes keep) {
  return quantile_of({"nanquantile", 1, Nans::skipped}, x, q, along, method, keep);
}

array nanpercentile(const operand& x, const operand& q, const axes& along, quantile_method method,
                    reduced_axes keep) {
  return quantile_of({"nanpercentile", 100, Nans::skipped}, x, q, along, method, keep);
}

}  // namespace jit
