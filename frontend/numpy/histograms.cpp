// Counting into bins. Weights add up in 64 bits, whatever their dtype.
#include <jit/statistics.h>

#include <jit/control_flow.h>
#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/reductions.h>

#include <algorithm>
#include <array>
#include <limits>

#include "frontend/composite.h"
#include "frontend/known.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/operands.h"
#include "frontend/numpy/order.h"
#include "frontend/shapes.h"
#include "frontend/window.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Dim;
using ir::Op;
using ir::Value;
using Kind = ir::Failure::Kind;

/// The total in each of `count` bins of the elements that are `inside`. Each weighs 1, unless the
/// body has an input `weights`.
Value tally(const BodyArguments& in, std::size_t weights, Value bin, Value inside,
            const Dim& count) {
  const Value amounts = weights < in.x.size()
                            ? ir::select(inside, in.x[weights], ir::full_like(in.x[weights], 0))
                            : ir::convert(inside, int64);
  return ir::scatter(Op::add, in.builder.zeros({amounts.element(), {count}}), amounts,
                     std::array{bin});
}

/// `sizes[0]` is the number of bins.
Value bincount_body(const BodyArguments& in) {
  const Value x = in.x[0];
  ir::check(ir::less_equal(0, x), std::array{x},
            {Kind::index, "bincount", "{} is negative, but bins start at 0; shift the values"});
  return tally(in, 1, x, ir::less(x, spread_size(in.builder, in.sizes[0], x.shape())), in.sizes[0]);
}

/// The inputs are the edges, the elements and perhaps weights. The last bin includes its end.
Value histogram_body(const BodyArguments& in) {
  const Value x = in.x[1];
  const Dim count = in.x[0].shape()[0] - 1;
  const Value last = spread_size(in.builder, count, x.shape());
  const Value bin = ir::apply(Op::minimum, search(in, side::right), last) - 1;
  const Value is_beyond = precedes(look_up(in.x[0], last), x);
  return tally(in, 2, bin, ir::less_equal(0, bin) & ir::apply(Op::bitwise_not, is_beyond), count);
}

/// `sizes[0]` equal bins from the first input to the second, with edges of the dtype `option`.
/// Elements often lie on an edge, so each is rounded exactly as NumPy rounds it.
Value edges_body(const BodyArguments& in) {
  const Dim& count = in.sizes[0];
  const ir::Shape shape{count + 1};
  const dtype type = in.x[0].element();
  const Value is_point = ir::equal(in.x[0], in.x[1]);
  const Value low = ir::select(is_point, in.x[0] - 0.5, in.x[0]);
  const Value high = ir::select(is_point, in.x[1] + 0.5, in.x[1]);
  const Value step = (high - low) / ir::convert(in.builder.dimension(count), type);
  const Value index = in.builder.iota(shape, 0);
  const Value offsets = ir::convert(index, type) * broadcast_value(step, shape);
  // This second use of the product also keeps it from fusing with the sum.
  ir::check(ir::equal(offsets, offsets), {},
            {Kind::dtype, "histogram", "the range of the bins is not finite; pass one that is"});
  const Value edges =
      ir::convert(ir::select(ir::equal(index, spread_size(in.builder, count, shape)),
                             broadcast_value(high, shape), offsets + broadcast_value(low, shape)),
                  static_cast<dtype>(in.option));
  ir::check(ir::less(ir::slice_axis(edges, 0, 0, count), ir::slice_axis(edges, 0, 1, count)), {},
            {Kind::shape, "histogram",
             "the range is too narrow for this many bins; use fewer, or a wider dtype"});
  return edges;
}

array edges_between(const Composite& call, const array& x, std::int64_t bins, const array& low,
                    const array& high) {
  const Site& site = call.site;
  const dtype computes_in = is_floating(low.dtype()) ? low.dtype() : float64;
  OpCall edges(site, edges_body);
  edges.option = static_cast<std::int64_t>(call.as_quotient(x.dtype()));
  edges.add_size(bins);
  edges.add_input({low, site}, computes_in);
  edges.add_input({high, site}, computes_in);
  return edges.run({bins + 1});
}

array equal_edges(const Composite& call, const array& x, std::int64_t bins,
                  const bin_range& range) {
  const Site& site = call.site;
  if (bins < 1) site.fail<shape_error>("there cannot be {} bins; use 1 or more", bins);
  checked_shape({bins}, site);
  const std::pair ends = range.ends.value_or(std::pair(0, 1));
  if (ends.first > ends.second) {
    site.fail<shape_error>("the range from {} to {} is backwards; put the lower end first",
                           ends.first, ends.second);
  }
  const auto over_range = [&] { return edges_between(call, x, bins, ends.first, ends.second); };
  const auto over_data = [&] {
    const array data = lengthened(site, ravel(x), 0);
    const array low = min(data);
    return edges_between(call, x, bins, low, max(data));
  };
  const Condition has_data = at_most(1, to_dim(element_count(x)));
  if (range.ends || !has_data.is_possible()) return over_range();
  return has_data.is_sure() ? over_data() : cond(truth_of(site, has_data), over_data, over_range);
}

array weights_for(const array& x, const array& weights, const Site& site) {
  const ir::Shape wanted = type_of(x, site).shape;
  require_sizes(site, same(type_of(weights, site).shape, wanted),
                "weights of shape {} do not suit shape {}; give each element one", weights.shape(),
                wanted);
  return with_shape(site, weights, wanted);
}

/// One more than the greatest of `values`, or 0 if there are none.
Dim bins_needed(const Site& site, const array& values) {
  const Condition has_values = at_most(1, to_dim(values.dim(0)));
  if (!has_values.is_possible()) return 0;
  const array greatest = max(lengthened(site, values, 0));
  constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max() - 1;
  if (const std::optional<array> now = try_known(greatest, site))
    return std::clamp<std::int64_t>(now->item<std::int64_t>(), -1, highest) + 1;
  const array bins = clip(greatest.astype(int64), -1, highest) + 1;
  return size_from(site, provided(site, has_values, bins, 0), "the number of bins");
}

dtype widest_like(dtype type) {
  if (is_complex(type)) return complex128;
  return is_floating(type) ? float64 : as_total(type);
}

array first_of(const Site& site, const array& totals, const Dim& bins) {
  return sliced(site, {totals, site}, ir::whole_window({bins}), {bins});
}

/// `type` is the dtype to compare in.
array counts_between(const Composite& call, const array& edges, const array& x, dtype type,
                     const std::optional<array>& weights) {
  const array shares = weights ? weights_for(x, call.input(*weights), call.site) : array();
  const dtype result = weights ? shares.dtype() : int64;
  const Dim bins = ir::max(to_dim(edges.dim(0)) - 1, 0);
  if (bins == 0) return zeros({0}, result);
  const array table = lengthened(call.site, edges, 0, 2);
  OpCall count(call.site, histogram_body);
  add_search_inputs(count, {table, call.site}, {x, call.site}, type);
  if (weights) count.add_input({shares, call.site}, widest_like(result), {1});
  count.gives = result;
  return first_of(call.site, count.run({to_dim(table.dim(0)) - 1}), bins);
}

array as_density(const array& counts, const array& edges) {
  const dtype type = at_least_default_float(counts.dtype());
  return counts.astype(type) / diff(edges).astype(real_dtype(type)) / sum(counts).astype(type);
}

}  // namespace

array bincount(const operand& x, const std::optional<array>& weights, const dim& minlength,
               const std::optional<dim>& length) {
  const Composite call("bincount", x);
  const Site& site = call.site;
  const array values = call.input(x);
  require_vector(values, "x", site);
  if (is_inexact(values.dtype()))
    site.fail<dtype_error>("it counts integers, not {}; use histogram or astype", values.dtype());
  const array shares = weights ? weights_for(values, call.input(*weights), site) : array();
  if (weights) require_real(shares, "the weights", site);
  for (const dim& given : {minlength, length.value_or(0)})
    require_sizes(site, at_most(0, to_dim(given)), "there cannot be {} bins; use 0 or more", given);
  const Dim bins = length ? to_dim(*length) : ir::max(to_dim(minlength), bins_needed(site, values));
  checked_shape(users_dim(bins), site);

  // A scatter needs somewhere to add its zeros.
  const Dim room = ir::max(bins, 1);
  OpCall count(site, bincount_body);
  count.add_size(room);
  const View view{count.add_size(to_dim(values.dim(0)))};
  count.add_input({values, site}, int64, view);
  if (weights) {
    count.add_input({shares, site}, float64, view);
    count.gives = at_least_default_float(shares.dtype());
  }
  return first_of(site, count.run({room}), bins);
}

histogram_result histogram(const operand& x, std::int64_t bins, const bin_range& range,
                           bool density, const std::optional<array>& weights) {
  const Composite call("histogram", x);
  const array values = call.input(x);
  require_real(values, "x", call.site);
  const array edges = equal_edges(call, values, bins, range);
  const array counts = counts_between(call, edges, values, edges.dtype(), weights);
  return {density ? as_density(counts, edges) : counts, edges};
}

histogram_result histogram(const operand& x, const array& edges, bool density,
                           const std::optional<array>& weights) {
  const Composite call("histogram", x);
  const array values = call.input(x);
  const array table = call.input(edges);
  require_real(values, "x", call.site);
  require_real(table, "the edges", call.site);
  require_vector(table, "the edges", call.site);
  require(!(table(slice(1, none)) < table(slice(-1))), call.site, Kind::shape,
          "the edges do not ascend; sort them");
  const array counts =
      counts_between(call, table, values, comparison_type(call, x, edges), weights);
  return {density ? as_density(counts, table) : counts, table};
}

}  // namespace jit
