// Flips, rolls, repeats and cuts.
#include <jit/rearranging.h>

#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>
#include <jit/reductions.h>

#include <algorithm>

#include "compiler/ir/sizes.h"
#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/literal.h"
#include "frontend/numpy/operands.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"
#include "frontend/window.h"
#include "runtime/executable.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Dim;
using ir::Shape;

/// There is nothing to shift along an empty axis, so any answer will do there.
Dim wrapped_shift(const Dim& shift, const Dim& size) {
  const Dim period = ir::max(size, 1);
  // The remainder first, since a shift may be so large that its multiple of the period overflows.
  return modulo(ir::is_constant({shift, size}) ? Dim(shift.constant() % period.constant()) : shift,
                period);
}

array flipped(const UnaryCall& op, const Axes& along) {
  ir::Window window = ir::whole_window(op.x.shape());
  for (const int axis : along) {
    if (window.shape[axis] == 0) continue;
    window.starts[axis] = window.shape[axis] - 1;
    window.steps[axis] = -1;
  }
  return sliced(op.site, op.x, window, window.shape);
}

array flipped_axis(const UnaryCall& op, int axis) {
  op.require_axes(axis + 1);
  return flipped(op, {axis});
}

/// `x`, seen as `part` of the blocks, repeated to fill them.
array filling(const Site& site, const Argument& x, const Blocks& blocks, const Shape& part) {
  const array seen = reshaped(site, x, part);
  const array all = converted(site, {seen, site}, x.element(), blocks.paired);
  return reshaped(site, {all, site}, blocks.whole);
}

/// 0 so many times as the first count says, then 1, and so on.
array repeated_positions(const Site& site, const std::vector<std::int64_t>& counts) {
  std::int64_t total = 0;
  for (const std::int64_t count : counts) {
    checked_shape(count, site);
    checked_shape(total += count, site);
  }
  const Tensor positions = runtime::allocate_result(int64, total, site);
  auto* next = static_cast<std::int64_t*>(positions.data());
  for (std::int64_t i = 0; i < std::ssize(counts); ++i) next = std::fill_n(next, counts[i], i);
  return Access::make(positions);
}

/// The same for counts that are traced. A position goes up by 1 wherever a run ends.
array repeated_positions(const Site& site, const array& counts) {
  const array ends = cumsum(counts, 0, int64);
  require(counts.astype(int64) >= 0, site, ir::Failure::Kind::shape,
          "the counts cannot be negative, but one is");
  require(ends >= 0, site, ir::Failure::Kind::shape,
          "the counts add up to more than any memory holds");
  const dim total = users_dim(size_from(site, sum(counts, int64), "the sum of the counts"));
  const array rises = zeros(total + 1, int64).at(ends).add(1, bounds::clip);
  return cumsum(rises(slice(total)));
}

/// The positions from `start` up to `stop`, which are in range.
array section(const UnaryCall& op, int axis, const Dim& start, const Dim& stop,
              reduced_axes keep = keepdims) {
  ir::Window window = ir::whole_window(op.x.shape());
  window.shape[axis] = ir::max(stop - start, 0);
  window.starts[axis] = window.shape[axis] == 0 ? 0 : start;
  const Axes others = ir::other_axes({axis}, op.x.rank());
  return sliced(op.site, op.x, window,
                keep == keepdims ? window.shape : ir::pick(window.shape, others));
}

/// As in a slice, a position may be negative or out of range.
Dim position_in(const dim& given, const Dim& size) {
  const Dim at = given.is_symbolic()
                     ? to_dim(given)
                     : std::clamp(std::int64_t{given}, -ir::most_elements, ir::most_elements);
  const Dim is_negative = ir::min(ir::max(-at, 0), 1);
  return ir::min(ir::max(at + is_negative * size, 0), size);
}

/// Where each section ends.
Shape section_ends(const Site& site, const sections& cuts, const Dim& size) {
  Shape ends;
  if (!cuts.count) {
    for (std::size_t i = 0; i < cuts.positions.size(); ++i)
      ends.push_back(position_in(cuts.positions.dim(i), size));
    ends.push_back(size);
    return ends;
  }
  const std::int64_t count = *cuts.count;
  if (count < 1) site.fail<shape_error>("there cannot be {} sections; ask for 1 or more", count);
  constexpr std::int64_t most_empty_sections = 1 << 20;
  if (count - typical(size) > most_empty_sections) {
    site.fail<limit_error>("{} sections are too many for an axis of size {}; ask for fewer", count,
                           size);
  }
  const Dim shortest = ir::floor_div(size, count);
  for (std::int64_t i = 1; i < count; ++i)
    ends.push_back(i * shortest + ir::min(i, size - count * shortest));
  ends.push_back(size);
  return ends;
}

std::vector<array> cut(const UnaryCall& op, const sections& cuts, int axis, const Dim& size) {
  std::vector<array> parts;
  Dim start;
  for (const Dim& end : section_ends(op.site, cuts, size))
    parts.push_back(section(op, axis, std::exchange(start, end), end));
  return parts;
}

std::vector<array> cut_evenly(const UnaryCall& op, const sections& cuts, int axis) {
  axis = op.axis(axis);
  const Dim& size = op.x.shape()[axis];
  const std::int64_t count = std::max<std::int64_t>(cuts.count.value_or(1), 1);
  // Written as a multiple, a symbolic size gives sections that are plainly equal.
  const Dim multiple = ir::floor_div(size, count) * count;
  require_sizes(op.site, same(multiple, size),
                "axis {} of shape {} does not divide into {} equal sections; use array_split", axis,
                op.x.shape(), count);
  return cut(op, cuts, axis, multiple);
}

}  // namespace

array flip(const operand& x, const axes& along) {
  const UnaryCall op("flip", x);
  return flipped(op, checked_axes(along, op.x.shape(), op.site));
}

array fliplr(const operand& x) { return flipped_axis({"fliplr", x}, 1); }
array flipud(const operand& x) { return flipped_axis({"flipud", x}, 0); }

array rot90(const operand& x, std::int64_t turns, const axes& plane) {
  const Composite call("rot90", x);
  const UnaryCall op("rot90", x);
  op.require_axes(2);
  const Axes pair = checked_axes(plane, op.x.shape(), call.site);
  if (!plane.list || pair.size() != 2)
    call.site.fail<shape_error>("it turns in a plane, so it needs two axes");
  switch (turns & 3) {
    case 0: return op.x.to_array();
    case 1: return swapaxes(flipped(op, {pair[1]}), pair[0], pair[1]);
    case 2: return flipped(op, pair);
    default: return swapaxes(flipped(op, {pair[0]}), pair[0], pair[1]);
  }
}

array roll(const operand& x, const shape& shifts, const axes& along) {
  const UnaryCall op("roll", x);
  const Site& site = op.site;
  array rolled =
      along.list ? op.x.to_array() : reshaped(site, op.x, {ir::element_count(op.x.shape())});
  const Shape sizes = type_of(rolled, site).shape;
  const shape named = along.list.value_or(0);
  if (shifts.size() != named.size() && shifts.size() != 1 && named.size() != 1) {
    site.fail<shape_error>("shifts {} do not suit axes {}; give one shift, or one for each axis",
                           shifts, named);
  }
  Shape totals(sizes.size(), 0);  // an axis may be named twice
  for (std::size_t i = 0; i < (shifts.size() == 1 ? named : shifts).size(); ++i) {
    const int axis = along.list ? op.axis(named[i % named.size()]) : 0;
    const Dim shift = wrapped_shift(to_dim(shifts.dim(i % shifts.size())), sizes[axis]);
    totals[axis] = totals[axis] == 0 ? shift : wrapped_shift(totals[axis] + shift, sizes[axis]);
  }
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (totals[axis] == 0) continue;
    const Dim rest = sizes[axis] - totals[axis];
    rolled = spliced(site, {rolled, site}, axis, {{rest, totals[axis]}, {0, rest}}, Splice::fused);
  }
  return reshaped(site, {rolled, site}, op.x.shape());
}

array repeat(const operand& x, const detail::literal& counts, std::optional<int> axis) {
  const Composite call("repeat", x);
  const Site& site = call.site;
  const Lanes lanes(site, {call.input(x), site}, axis);
  const Argument source(lanes.x, site);
  const array times = counts_of(site, counts, "counts");
  const Dim given = to_dim(element_count(times));
  require_sizes(site,
                at_most(times.ndim(), 1) & (given == 1 ? Condition{0} : same(given, lanes.length)),
                "counts of shape {} do not suit {} entries; give one count, or one for each",
                times.shape(), lanes.length);
  if (given != 1) {
    return take(lanes.x,
                Access::traced(times) != nullptr
                    ? repeated_positions(site, times)
                    : repeated_positions(site, times.to_vector<std::int64_t>()),
                lanes.axis);
  }
  Shape copies(source.rank(), 1);
  copies[lanes.axis] = sizes_in(site, counts, times, "counts")[0];
  const Blocks blocks(source.shape(), copies, site);
  return filling(site, source, blocks, blocks.grid);
}

array tile(const operand& x, const shape& counts) {
  const Composite call("tile", x);
  const array source = call.input(x);
  const Argument one(source, call.site);
  const Blocks blocks(checked_shape(counts, call.site), one.shape(), call.site);
  return filling(call.site, one, blocks, blocks.block);
}

std::vector<array> split(const operand& x, const sections& cuts, int axis) {
  return cut_evenly({"split", x}, cuts, axis);
}

std::vector<array> array_split(const operand& x, const sections& cuts, int axis) {
  const UnaryCall op("array_split", x);
  axis = op.axis(axis);
  return cut(op, cuts, axis, op.x.shape()[axis]);
}

std::vector<array> hsplit(const operand& x, const sections& cuts) {
  const UnaryCall op("hsplit", x);
  return cut_evenly(op, cuts, op.x.rank() > 1 ? 1 : 0);
}

std::vector<array> vsplit(const operand& x, const sections& cuts) {
  const UnaryCall op("vsplit", x);
  op.require_axes(2);
  return cut_evenly(op, cuts, 0);
}

std::vector<array> dsplit(const operand& x, const sections& cuts) {
  return cut_evenly({"dsplit", x}, cuts, 2);
}

std::vector<array> unstack(const operand& x, int axis) {
  const UnaryCall op("unstack", x);
  axis = op.axis(axis);
  if (!op.x.shape()[axis].is_constant()) {
    op.site.fail<trace_error>(
        "axis {} of shape {} is symbolic, so the number of results is known only at run time; "
        "index it, or loop over it with jit::scan",
        axis, op.x.shape());
  }
  std::vector<array> parts;
  for (std::int64_t i = 0; i < op.x.shape()[axis].constant(); ++i)
    parts.push_back(section(op, axis, i, i + 1, reduced_axes::dropped));
  return parts;
}

}  // namespace jit
