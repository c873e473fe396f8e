// Functions that find things by binary search.
#include <jit/sorting.h>

#include <jit/creation.h>
#include <jit/elementwise.h>
#include <jit/rearranging.h>

#include "frontend/composite.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/operands.h"
#include "frontend/numpy/order.h"
#include "frontend/promotion.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Value;

template <side End>
Value position_body(const BodyArguments& in) {
  return search(in, End);
}

Value membership_body(const BodyArguments& in) {
  return ir::equal(look_up(in.x[0], search(in, side::left)), in.x[1]);
}

/// Whether a vector is in order.
Value is_sorted_body(const BodyArguments& in) {
  const ir::Dim pairs = in.x[0].shape()[0] - 1;
  const Value falls =
      precedes(ir::slice_axis(in.x[0], 0, 1, pairs), ir::slice_axis(in.x[0], 0, 0, pairs));
  return ir::apply(ir::Op::bitwise_not, ir::reduce(ir::Op::maximum, falls, {0}));
}

array is_sorted(const Site& site, const array& x) {
  OpCall call(site, is_sorted_body);
  call.add_input({x, site}, x.dtype(), {call.add_size(to_dim(x.dim(0)))});
  return call.run({});
}

array searched(const Site& site, Body body, const array& table, const array& values, dtype type) {
  const Argument sought(values, site);
  OpCall call(site, body);
  add_search_inputs(call, {table, site}, sought, type);
  return call.run(sought.shape());
}

/// Where `values` would go in a table that is `lengthened` from `length` elements.
array positions_in(const Site& site, side end, const array& table, const ir::Dim& length,
                   const array& values, dtype type) {
  const Body body = end == side::left ? position_body<side::left> : position_body<side::right>;
  return provided(site, at_most(1, length), searched(site, body, table, values, type), 0);
}

}  // namespace

array searchsorted(const operand& sorted, const operand& values, side end,
                   const std::optional<array>& sorter) {
  const Composite call("searchsorted", sorted);
  const dtype type = comparison_type(call, sorted, values);
  array table = unrounded(sorted, call.site);
  require_vector(table, "the sorted array", call.site);
  if (sorter) {
    const array positions = call.input(*sorter);
    if (!is_integer(positions.dtype())) {
      call.site.fail<dtype_error>("the sorter must hold integers, not {}; use argsort",
                                  positions.dtype());
    }
    require_sizes(call.site, same(to_dims(positions.shape()), to_dims(table.shape())),
                  "a sorter of shape {} does not sort shape {}; use argsort", positions.shape(),
                  table.shape());
    table = table(positions);
  }
  const ir::Dim length = to_dim(table.dim(0));
  if (length == 0) return zeros_like(values, int64);
  return positions_in(call.site, end, lengthened(call.site, table, 0), length,
                      unrounded(values, call.site), type);
}

array digitize(const operand& x, const operand& bins, bool right) {
  const Composite call("digitize", x);
  const dtype type = comparison_type(call, x, bins);
  const array values = unrounded(x, call.site);
  array edges = call.input(bins);
  require_real(values, "x", call.site);
  require_real(edges, "the bins", call.site);
  require_vector(edges, "the bins", call.site);
  const dim length = edges.dim(0);
  if (to_dim(length) == 0) return zeros_like(values, int64);
  edges = lengthened(call.site, edges, 0);

  const array ascends = is_sorted(call.site, edges);
  const array table = where(ascends, edges, flip(edges));
  require(is_sorted(call.site, table), call.site, ir::Failure::Kind::shape,
          "the bins neither ascend nor descend; sort them");
  const array found = positions_in(call.site, right ? side::left : side::right, table,
                                   to_dim(length), values, type);
  return where(ascends, found, length - found);
}

array isin(const operand& x, const operand& candidates) {
  const Composite call("isin", x);
  const dtype type = comparison_type(call, x, candidates);
  const array values = unrounded(x, call.site);
  const array table = unrounded(candidates, call.site);
  const ir::Dim count = to_dim(element_count(table));
  if (count == 0) return zeros_like(values, bool_);
  const auto found_as = [&](dtype as) {
    const array sorted = lengthened(call.site, sort(table.astype(as), none), 0);
    return provided(call.site, at_most(1, count),
                    searched(call.site, membership_body, sorted, values, as), false);
  };
  if (is_inexact(values.dtype()) || is_inexact(table.dtype()) || !is_inexact(type))
    return found_as(type);
  // No dtype holds both signed integers and uint64. Equal bits are equal values if the top is 0.
  return found_as(int64) & (values.astype(int64) >= 0);
}

}  // namespace jit
