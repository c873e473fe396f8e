#include "frontend/numpy/order.h"

#include <array>
#include <bit>
#include <ranges>

#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/doubling.h"
#include "frontend/shapes.h"

namespace jit::frontend {
namespace {

using ir::Op;
using ir::Value;

constexpr std::int64_t as_many_as_it_takes = -1;

Value flipped(Value bits) { return ir::apply(Op::bitwise_not, bits); }

/// The keys to sort by, the most significant first.
ir::Values keys_of(Value x) {
  if (!is_complex(x.element())) return {key_of(x)};
  const Value real = key_of(ir::real(x));
  const Value imaginary = key_of(ir::imag(x));
  // A number whose imaginary part alone is NaN goes between infinity and the real NaNs.
  const Value is_between = is_nan(ir::imag(x)) & flipped(is_nan(ir::real(x)));
  return {ir::select(is_between, imaginary - 1, real), ir::select(is_between, real, imaginary)};
}

}  // namespace

Value sorting_positions(Value x, Direction direction) {
  const bool negates = direction == Direction::descending && is_inexact(x.element());
  const bool flips = direction != Direction::ascending && !negates;
  const ir::Values keys = keys_of(negates ? -x : x);
  Value positions;
  for (const Value& ascending : keys | std::views::reverse) {
    const Value key = flips ? flipped(ascending) : ascending;
    positions = positions ? take_along_last(positions, ir::argsort(take_along_last(key, positions)))
                          : ir::argsort(key);
  }
  return positions;
}

Value sorted_values(Value x, Direction direction) {
  if (is_complex(x.element()) || itemsize(x.element()) < 4 || direction == Direction::reversed)
    return take_along_last(x, sorting_positions(x, direction));
  if (direction == Direction::ascending) return ir::sort(x);
  return is_floating(x.element()) ? -ir::sort(-x) : flipped(ir::sort(flipped(x)));
}

Value precedes(Value a, Value b) {
  if (is_floating(a.element())) return ir::equal(a, a) & flipped(ir::less_equal(b, a));
  if (!is_complex(a.element())) return ir::less(a, b);
  const ir::Values left = keys_of(a);
  const ir::Values right = keys_of(b);
  return ir::select(ir::equal(left[0], right[0]), ir::less(left[1], right[1]),
                    ir::less(left[0], right[0]));
}

/// Unless the table's length is symbolic the search has neither branch nor loop, and `option` is
/// its number of steps. Steps to spare do no harm, so eager calls round theirs up and share code
/// among tables of very different lengths.
void add_search_inputs(OpCall& call, const Argument& table, const Argument& values, dtype type) {
  const ir::Dim length = table.shape()[0];
  call.option = as_many_as_it_takes;
  if (length.is_constant())
    call.option = std::bit_width(static_cast<std::uint64_t>(length.constant() - 1));
  if (call.is_eager()) call.option = call.option <= 4 ? 4 : ir::round_up(call.option, 8).constant();
  call.add_input(table, type, {call.add_size(length)});
  call.add_input(values, type, {call.add_size(ir::element_count(values.shape()))});
}

Value search(const BodyArguments& in, side end) {
  const Value table = in.x[0];
  const Value values = in.x[1];
  const auto goes_after = [&](const ir::Values& x, Value position) {
    const Value entry = look_up(x[0], position);
    return end == side::left ? precedes(entry, x[1]) : flipped(precedes(x[1], entry));
  };
  // The answer is from `low` to `low + span`, and the span is the same for every value.
  const auto span_after = [&](int steps) {
    return ir::ceil_div(table.shape()[0], std::int64_t{1} << steps);
  };
  Value low = in.builder.zeros({int64, values.shape()});
  if (in.option == as_many_as_it_takes) {
    const auto halve = [&](Value start, Value parts, const ir::Values& x) {
      const Value last = parts.builder().dimension(table.shape()[0] - 1);
      const Value span = ir::apply(Op::floor_divide, last, parts) + 1;
      const Value middle = start + broadcast_value(span >> 1, start.shape());
      return ir::select(goes_after(x, middle), middle, start);
    };
    low = while_doubling(low, table.shape()[0], {table, values}, halve);
  }
  for (int step = 0; step < in.option; ++step) {
    const Value middle =
        low + spread_size(in.builder, span_after(step) - span_after(step + 1), values.shape());
    low = ir::select(goes_after(in.x, middle), middle, low);
  }
  return low + ir::convert(goes_after(in.x, low), int64);
}

Value look_up(Value table, Value positions) { return ir::gather(table, std::array{positions}); }

}  // namespace jit::frontend
