// Counting into bins. Weights add up in 64 bits, whatever their dtype.
#include <jit/statistics.h>

#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/elementwise.h>
#include <jit/reductions.h>

#include <algorithm>
#include <array>
#include <limits>

#include "frontend/composite.h"
#include "frontend/known.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/operands.h"
#include "frontend/numpy/order.h"
#include "frontend/shapes.h"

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

array equal_edges(const Composite& call, const array& x, std::int64_t bins, bin_range range) {
  const Site& site = call.site;
  if (bins < 1) site.fail<shape_error>("there cannot be {} bins; use 1 or more", bins);
  checked_shape({bins}, site);
  if (!range.ends && x.size() == 0) range = {0, 1};
  if (range.ends && range.ends->first > range.ends->second) {
    site.fail<shape_error>("the range from {} to {} is backwards; put the lower end first",
                           range.ends->first, range.ends->second);
  }
  const array low = range.ends ? range.ends->first : min(x);
  const array high = range.ends ? range.ends->second : max(x);
  const dtype computes_in = is_floating(low.dtype()) ? low.dtype() : float64;
  OpCall edges(site, edges_body);
  edges.option = static_cast<std::int64_t>(call.as_quotient(x.dtype()));
  edges.add_size(bins);
  edges.add_input({low, site}, computes_in);
  edges.add_input({high, site}, computes_in);
  return edges.run({bins + 1});
}

void require_weights_for(const array& x, const array& weights, const Site& site) {
  if (weights.shape() != x.shape()) {
    site.fail<shape_error>("weights of shape {} do not suit shape {}; give each element one",
                           weights.shape(), x.shape());
  }
}

dtype widest_like(dtype type) {
  if (is_complex(type)) return complex128;
  return is_floating(type) ? float64 : as_total(type);
}

/// `type` is the dtype to compare in.
array counts_between(const Composite& call, const array& edges, const array& x, dtype type,
                     const std::optional<array>& weights) {
  const array shares = weights ? call.input(*weights) : array();
  if (weights) require_weights_for(x, shares, call.site);
  const dtype result = weights ? shares.dtype() : int64;
  if (edges.size() < 2) return zeros({0}, result);
  OpCall count(call.site, histogram_body);
  add_search_inputs(count, {edges, call.site}, {x, call.site}, type);
  if (weights) count.add_input({shares, call.site}, widest_like(result), {1});
  count.gives = result;
  return count.run({edges.size() - 1});
}

array as_density(const array& counts, const array& edges) {
  const dtype type = at_least_default_float(counts.dtype());
  return counts.astype(type) / diff(edges).astype(real_dtype(type)) / sum(counts).astype(type);
}

}  // namespace

array bincount(const operand& x, const std::optional<array>& weights, std::int64_t minlength,
               std::optional<std::int64_t> length) {
  const Composite call("bincount", x);
  const Site& site = call.site;
  const array values = call.input(x);
  require_vector(values, "x", site);
  if (is_inexact(values.dtype()))
    site.fail<dtype_error>("it counts integers, not {}; use histogram or astype", values.dtype());
  const array shares = weights ? call.input(*weights) : array();
  if (weights) {
    require_weights_for(values, shares, site);
    require_real(shares, "the weights", site);
  }
  if (const std::int64_t least = std::min(minlength, length.value_or(0)); least < 0)
    site.fail<shape_error>("there cannot be {} bins; use 0 or more", least);

  std::int64_t bins = length.value_or(minlength);
  if (!length && values.size() > 0) {
    const auto greatest = known(max(values), site).item<std::int64_t>();
    bins = std::max(bins, std::min(greatest, std::numeric_limits<std::int64_t>::max() - 1) + 1);
  }
  checked_shape({bins}, site);

  // A scatter needs somewhere to add its zeros.
  const std::int64_t room = std::max<std::int64_t>(bins, 1);
  OpCall count(site, bincount_body);
  count.add_size(room);
  const View view{count.add_size(values.size())};
  count.add_input({values, site}, int64, view);
  if (weights) {
    count.add_input({shares, site}, float64, view);
    count.gives = at_least_default_float(shares.dtype());
  }
  return count.run({room})(slice(bins));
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
