// Maxima, minima and their positions, all made of plain reductions, which vectorise and split among
// threads as any other does.
#include <jit/reductions.h>

#include <array>
#include <limits>

#include "compiler/ir/order.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/promotion.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

constexpr std::int64_t block_length = 256;
constexpr std::int64_t fewest_blocks = 12;

/// The extreme of a real `x` among the places where `among` holds.
Value extreme_among(Op combiner, Value x, Value among, const BodyArguments& in) {
  const Value neutral = ir::full_like(x, ir::identity_of(combiner, x.element()));
  return ir::reduce(combiner, ir::select(among, x, neutral), in.axes);
}

/// Each element's position among those that it is reduced with, in 32 bits if `option` is set.
Value positions(const BodyArguments& in) {
  const ir::Shape& shape = in.x[0].shape();
  const ir::Shape reduced = ir::pick(shape, in.axes);
  const Value flat = in.builder.iota({ir::element_count(reduced)}, 0);
  return ir::convert(ir::broadcast(ir::reshape(flat, reduced), shape, in.axes),
                     in.option != 0 ? int32 : int64);
}

/// The first place that is `found`, or else the last, so that the compiler can prove it in range.
Value first_position(Value found, const BodyArguments& in) {
  const Value position = positions(in);
  const ir::Dim last = ir::element_count(ir::pick(found.shape(), in.axes)) - 1;
  const Value otherwise =
      ir::convert(spread_size(in.builder, last, found.shape()), position.element());
  return ir::reduce(Op::minimum, ir::select(found, position, otherwise), in.axes);
}

/// Where the extreme stands: wherever it occurs, or else at the NaNs.
Value is_extreme(Op combiner, Value x, const BodyArguments& in) {
  if (!is_complex(x.element())) {
    const Value found = ir::equal(x, spread_back(ir::reduce(combiner, x, in.axes), in));
    return is_floating(x.element()) ? found | is_nan(x) : found;
  }
  const Value leads = is_extreme(combiner, ir::real(x), in);
  const Value second = spread_back(extreme_among(combiner, ir::imag(x), leads, in), in);
  // Of complex NaNs only the first, so that the result does not mix the parts of two.
  const Value is_first_nan =
      ir::equal(positions(in), spread_back(first_position(is_nan(x), in), in));
  const Value has_nan = spread_back(ir::reduce(Op::maximum, is_nan(x), in.axes), in);
  return ir::select(has_nan, is_first_nan, leads & ir::equal(ir::imag(x), second));
}

Value extreme(Op combiner, Value x, const BodyArguments& in) {
  if (!is_complex(x.element())) return ir::reduce(combiner, x, in.axes);
  const Value found = is_extreme(combiner, x, in);
  return ir::complex(extreme_among(combiner, ir::real(x), found, in),
                     extreme_among(combiner, ir::imag(x), found, in));
}

/// The input, with its NaNs as far from the extreme as can be.
Value with_nans_beaten(Op combiner, const BodyArguments& in) {
  const auto worst = ir::identity_of(combiner, float64).as<double>();
  return replace_nans(in.x[0], std::complex(worst, worst));
}

Value has_number(const BodyArguments& in) {
  return ir::reduce(Op::maximum, ir::equal(in.x[0], in.x[0]), in.axes);
}

template <Op Combiner>
Value extreme_body(const BodyArguments& in) {
  return extreme(Combiner, in.x[0], in);
}

template <Op Combiner>
Value nan_extreme_body(const BodyArguments& in) {
  const Value best = extreme(Combiner, with_nans_beaten(Combiner, in), in);
  if (!is_inexact(best.element())) return best;
  return ir::select(has_number(in), best,
                    ir::full_like(best, std::numeric_limits<double>::quiet_NaN()));
}

Value range_body(const BodyArguments& in) {
  return extreme_body<Op::maximum>(in) - extreme_body<Op::minimum>(in);
}

template <Op Combiner>
Value position_body(const BodyArguments& in) {
  return first_position(is_extreme(Combiner, in.x[0], in), in);
}

/// The same along a long last axis, which is read only once: the first block that holds the extreme
/// is then searched alone. The last block ends with the axis, and so may overlap the one before.
template <Op Combiner>
Value position_by_blocks_body(const BodyArguments& in) {
  const Value x = in.x[0];
  const int axis = x.rank() - 1;
  const ir::Shape rows = ir::drop_back(x.shape(), 1);
  const ir::Dim count = ir::floor_div(x.shape().back(), block_length);
  const ir::Dim last_start = ir::max(x.shape().back() - block_length, 0);
  const auto extremes = [&](const ir::Dim& start, const ir::Dim& blocks) {
    const Value part = ir::slice_axis(x, axis, start, blocks * block_length);
    return ir::reduce(Combiner, ir::reshape(part, ir::join(rows, {blocks, block_length})),
                      {axis + 1});
  };
  const auto position_in = [&](Value values) {
    return ir::convert(
        position_body<Combiner>({in.builder, {values}, in.sizes, in.axes, in.option}), int64);
  };
  const Value of_whole_blocks = extremes(0, count);
  const Value block =
      position_in(ir::concatenate(std::array{of_whole_blocks, extremes(last_start, 1)}, axis));
  const Value start = ir::clamp(block * block_length, last_start);
  const ir::Shape within = ir::join(rows, {block_length});
  const Value places = ir::broadcast(start, within, ir::axis_range(0, axis));
  return start + position_in(ir::take_along_last(x, places + in.builder.iota(within, axis)));
}

template <Op Combiner>
Value nan_position_body(const BodyArguments& in) {
  ir::check(has_number(in), {},
            {ir::Failure::Kind::index, Combiner == Op::maximum ? "nanargmax" : "nanargmin",
             "all the elements along the axis are NaN, so there is no answer; leave those out"});
  return first_position(is_extreme(Combiner, with_nans_beaten(Combiner, in), in), in);
}

/// The body's `option`. Narrow positions fill twice the lanes.
bool has_short_positions(const AlongAxes& op) {
  return op.length().is_constant() && fits(op.length().constant(), int32);
}

array find_value(const AlongAxes& op, Body body, reduced_axes keep) {
  op.require_elements();
  return op.reduce(body, {op.element(), op.element()}, keep);
}

array find_position(std::string_view name, Body body, const operand& x, const axes& along,
                    reduced_axes keep, Body by_blocks = nullptr) {
  if (along.list && along.list->size() != 1)
    site_of(name, x).fail<shape_error>("it takes one axis, or none, but was given {}", *along.list);
  const AlongAxes op(name, x, along);
  op.require_elements();
  if (by_blocks != nullptr && op.is_along_last_axis() && !is_complex(op.element()) &&
      op.length().is_constant() && op.length().constant() >= fewest_blocks * block_length)
    body = by_blocks;
  return op.reduce(body, {op.element(), int64}, keep, has_short_positions(op));
}

}  // namespace

array max(const operand& x, const axes& along, reduced_axes keep) {
  return find_value({"max", x, along}, extreme_body<Op::maximum>, keep);
}

array min(const operand& x, const axes& along, reduced_axes keep) {
  return find_value({"min", x, along}, extreme_body<Op::minimum>, keep);
}

array nanmax(const operand& x, const axes& along, reduced_axes keep) {
  return find_value({"nanmax", x, along}, nan_extreme_body<Op::maximum>, keep);
}

array nanmin(const operand& x, const axes& along, reduced_axes keep) {
  return find_value({"nanmin", x, along}, nan_extreme_body<Op::minimum>, keep);
}

array ptp(const operand& x, const axes& along, reduced_axes keep) {
  const AlongAxes op("ptp", x, along);
  if (op.element() == bool_)
    op.site().fail<dtype_error>("bools cannot be subtracted; convert them with astype");
  return find_value(op, range_body, keep);
}

array argmax(const operand& x, const axes& along, reduced_axes keep) {
  return find_position("argmax", position_body<Op::maximum>, x, along, keep,
                       position_by_blocks_body<Op::maximum>);
}

array argmin(const operand& x, const axes& along, reduced_axes keep) {
  return find_position("argmin", position_body<Op::minimum>, x, along, keep,
                       position_by_blocks_body<Op::minimum>);
}

array nanargmax(const operand& x, const axes& along, reduced_axes keep) {
  return find_position("nanargmax", nan_position_body<Op::maximum>, x, along, keep);
}

array nanargmin(const operand& x, const axes& along, reduced_axes keep) {
  return find_position("nanargmin", nan_position_body<Op::minimum>, x, along, keep);
}

}  // namespace jit
