#include "compiler/passes/linalg/records.h"

#include <array>

namespace jit::passes {

using namespace ir;

namespace {

/// `x` with all but its last `kept` axes as one, and one more for the parts.
Value flattened(Value x, int kept) {
  const Dim batches = element_count(drop_back(x.shape(), kept));
  x = reshape(x, join(join({batches}, drop_front(x.shape(), x.rank() - kept)), {1}));
  if (!is_complex(x.element())) return x;
  return concatenate(std::array{real(x), imag(x)}, kept + 1);
}

}  // namespace

Value column_major(Value a) { return flattened(swap_last_axes(a), 2); }

Value in_parts(Value vectors) { return flattened(vectors, 1); }

Records::Records(Routine routine, Value a, const Values& given)
    : a_(a),
      records_(library(routine, join({column_major(a)}, given))),
      layout_(layout_of(routine, records_.operand(0).shape())) {}

Value Records::numbers(const Dim& first, const Shape& shape, dtype type) const {
  const Shape whole = join(batch_of(a_), shape);
  const Dim count = element_count(shape);
  const int parts = is_complex(type) ? 2 : 1;
  const auto part = [&](int which) {
    return reshape(slice(records_, {{records_.shape()[0], count}, {0, first + which}, {1, parts}}),
                   whole);
  };
  const Value real_part = part(0);
  return is_complex(type) ? complex(real_part, part(1)) : real_part;
}

Value Records::matrices() const {
  return swap_last_axes(numbers(0, {columns_of(a_), rows_of(a_)}, a_.element()));
}

Value Records::left(const Dim& rows, const Dim& columns) const {
  return swap_last_axes(numbers(layout_.left, {columns, rows}, a_.element()));
}

Value Records::right(const Dim& rows, const Dim& columns) const {
  return swap_last_axes(numbers(layout_.right, {columns, rows}, a_.element()));
}

Value Records::values(const Dim& count) const {
  return numbers(layout_.values, {count}, a_.element());
}

Value Records::real_values(const Dim& count, const Dim& skipped) const {
  return numbers(layout_.values + skipped, {count}, records_.element());
}

Value Records::integers(const Dim& first, const Dim& count) const {
  if (records_.element() == float32) return bitcast(slice_axis(records_, 1, first, count), int32);
  const Dim words = ceil_div(count, 2);
  const Shape halves{records_.shape()[0], words, 2};
  const Value both =
      broadcast(bitcast(slice_axis(records_, 1, first, words), int64), halves, {0, 1});
  const Value each = convert(both >> (both.builder().iota(halves, 2) * 32), int32);
  return slice_axis(reshape(each, {halves[0], 2 * words}), 1, 0, count);
}

Value Records::pivots() const { return integers(layout_.values, rows_of(a_)); }

/// No routine is called for empty matrices, so they have no status.
Value Records::have_succeeded() const {
  const Value status = reshape(integers(layout_.status, 1), batch_of(a_));
  const Value is_empty = equal(a_.builder().dimension(rows_of(a_) * columns_of(a_)), 0);
  const Value is_zero = equal(status, 0);
  return is_zero | throughout(is_empty, status.shape());
}

}  // namespace jit::passes
