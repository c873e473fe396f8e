// Flips, rolls, repeats and cuts.
#include <jit/rearranging.h>

#include <jit/creation.h>
#include <jit/manipulation.h>

#include <algorithm>

#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/literal.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"
#include "frontend/window.h"
#include "runtime/executable.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Shape;

std::int64_t modulo(std::int64_t a, std::int64_t n) { return ((a % n) + n) % n; }

array flipped(const UnaryCall& op, const Axes& along) {
  ir::Window window = whole_window(op.x.shape());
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

/// The positions from `start` up to `stop`, which are in range.
array section(const UnaryCall& op, int axis, std::int64_t start, std::int64_t stop,
              reduced_axes keep = keepdims) {
  ir::Window window = whole_window(op.x.shape());
  window.starts[axis] = start < stop ? start : 0;
  window.shape[axis] = std::max<std::int64_t>(stop - start, 0);
  const Axes others = ir::other_axes({axis}, op.x.rank());
  return sliced(op.site, op.x, window,
                keep == keepdims ? window.shape : ir::pick(window.shape, others));
}

/// Where each section ends. As in a slice, a position may be negative or out of range.
shape section_ends(const Site& site, const sections& cuts, std::int64_t size) {
  shape ends;
  if (!cuts.count) {
    for (const std::int64_t at : cuts.positions)
      ends.push_back(std::clamp<std::int64_t>(at < 0 ? at + size : at, 0, size));
    ends.push_back(size);
    return ends;
  }
  const std::int64_t count = *cuts.count;
  if (count < 1) site.fail<shape_error>("there cannot be {} sections; ask for 1 or more", count);
  constexpr std::int64_t most_empty_sections = 1 << 20;
  if (count - size > most_empty_sections) {
    site.fail<limit_error>("{} sections are too many for an axis of size {}; ask for fewer", count,
                           size);
  }
  for (std::int64_t i = 1; i <= count; ++i)
    ends.push_back((i * (size / count)) + std::min(i, size % count));
  return ends;
}

std::vector<array> cut(const UnaryCall& op, const sections& cuts, int axis) {
  std::vector<array> parts;
  std::int64_t start = 0;
  for (const std::int64_t end : section_ends(op.site, cuts, op.x.shape()[axis].constant()))
    parts.push_back(section(op, axis, std::exchange(start, end), end));
  return parts;
}

std::vector<array> cut_evenly(const UnaryCall& op, const sections& cuts, int axis) {
  axis = op.axis(axis);
  const std::int64_t size = op.x.shape()[axis].constant();
  if (const std::int64_t count = cuts.count.value_or(1); count > 0 && size % count != 0) {
    op.site.fail<shape_error>(
        "axis {} of shape {} does not divide into {} equal sections; use array_split", axis,
        to_string(op.x.shape()), count);
  }
  return cut(op, cuts, axis);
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
  switch (modulo(turns, 4)) {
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
  const shape sizes = rolled.shape();
  const shape named = along.list.value_or(0);
  if (shifts.size() != named.size() && shifts.size() != 1 && named.size() != 1) {
    site.fail<shape_error>("shifts {} do not suit axes {}; give one shift, or one for each axis",
                           shifts, named);
  }
  std::vector<std::int64_t> totals(sizes.size());  // an axis may be named twice
  for (std::size_t i = 0; i < (shifts.size() == 1 ? named : shifts).size(); ++i) {
    const int axis = along.list ? op.axis(named[i % named.size()]) : 0;
    if (const std::int64_t size = sizes[axis]; size > 0)
      totals[axis] = (totals[axis] + modulo(shifts[i % shifts.size()], size)) % size;
  }
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (totals[axis] == 0) continue;
    const std::int64_t rest = sizes[axis] - totals[axis];
    rolled = spliced(site, {rolled, site}, axis, {{rest, totals[axis]}, {0, rest}}, Splice::fused);
  }
  return reshaped(site, {rolled, site}, op.x.shape());
}

array repeat(const operand& x, const detail::literal& counts, std::optional<int> axis) {
  const Composite call("repeat", x);
  const Site& site = call.site;
  const Lanes lanes(site, {call.input(x), site}, axis);
  const Argument source(lanes.x, site);
  const array times = known_counts(site, counts, "counts");
  if (times.ndim() > 1 || (times.size() != 1 && times.size() != lanes.length)) {
    site.fail<shape_error>(
        "counts of shape {} do not suit {} entries; give one count, or one for each", times.shape(),
        lanes.length);
  }
  if (times.size() != 1)
    return take(lanes.x, repeated_positions(site, times.to_vector<std::int64_t>()), lanes.axis);
  Shape copies(source.rank(), 1);
  copies[lanes.axis] = times.item<std::int64_t>();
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
  return cut(op, cuts, op.axis(axis));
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
  std::vector<array> parts;
  for (std::int64_t i = 0; i < op.x.shape()[axis].constant(); ++i)
    parts.push_back(section(op, axis, i, i + 1, reduced_axes::dropped));
  return parts;
}

}  // namespace jit
