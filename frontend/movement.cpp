#include "frontend/movement.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "frontend/axis_views.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/placement.h"
#include "frontend/recording.h"
#include "frontend/shapes.h"
#include "frontend/trace.h"

namespace jit::frontend {
namespace {

using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;
using ir::Values;

/// The same transposition without axes of size 1, and with axes that stay neighbours made one.
std::pair<Shape, Axes> merged(const Shape& shape, const Axes& permutation) {
  Axes firsts;  // of each run, in the result's order
  Shape run_sizes = shape;
  int follower = -1;  // the axis that would continue the run
  for (const int axis : permutation) {
    if (shape[axis] == 1) continue;
    if (axis == follower) {
      run_sizes[firsts.back()] = run_sizes[firsts.back()] * shape[axis];
    } else {
      firsts.push_back(axis);
    }
    for (follower = axis + 1; follower < std::ssize(shape) && shape[follower] == 1;) ++follower;
  }
  Axes sorted = firsts;
  std::ranges::sort(sorted);
  for (int& axis : firsts)
    axis = static_cast<int>(std::ranges::find(sorted, axis) - sorted.begin());
  return {ir::pick(run_sizes, sorted), firsts};
}

Value concatenate_body(const BodyArguments& in) { return ir::concatenate(in.x, in.axes[0]); }

constexpr std::size_t most_eager_parts = 8;

/// Joins many parts in rounds, so that no call has more than `most_eager_parts`.
array concatenated_in_rounds(const Site& site, std::span<const Argument> parts, int axis,
                             dtype type) {
  Arrays groups;
  for (std::size_t first = 0; first < parts.size(); first += most_eager_parts) {
    groups.push_back(concatenated(
        site, parts.subspan(first, std::min(most_eager_parts, parts.size() - first)), axis, type));
  }
  std::vector<Argument> arguments;
  for (const array& group : groups) arguments.emplace_back(group, site);
  return concatenated(site, arguments, axis, type);
}

/// `axes` holds the axis and then each piece's step; `sizes` starts with their starts and counts.
Values pieces_of(const BodyArguments& in) {
  const int axis = in.axes[0];
  Values pieces;
  for (std::size_t i = 0; i + 1 < in.axes.size(); ++i) {
    const int step = in.axes[i + 1];
    ir::Window window = ir::whole_window(in.x[0].shape());
    window.starts[axis] = in.sizes[2 * i];
    window.shape[axis] = in.sizes[(2 * i) + 1];
    const Shape shape = window.shape;
    if (step == 0) window.shape[axis] = 1;
    if (step != 0) window.steps[axis] = step;
    pieces.push_back(broadcast_value(ir::slice(in.x[0], std::move(window)), shape));
  }
  return pieces;
}

Value copied_splice_body(const BodyArguments& in) {
  return ir::concatenate(pieces_of(in), in.axes[0]);
}

Value fused_splice_body(const BodyArguments& in) {
  const int axis = in.axes[0];
  const Values pieces = pieces_of(in);
  ir::Window place = ir::whole_window(in.x[0].shape());
  place.shape[axis] = 0;
  for (const Value piece : pieces) place.shape[axis] = place.shape[axis] + piece.shape()[axis];
  Value joined;
  for (const Value piece : pieces) {
    const Value own = ir::pad(piece, place);
    const Value is_earlier = ir::less(in.builder.iota(place.shape, axis),
                                      spread_size(in.builder, place.starts[axis], place.shape));
    joined = joined ? ir::select(is_earlier, joined, own) : own;
    place.starts[axis] = place.starts[axis] + piece.shape()[axis];
  }
  return joined;
}

}  // namespace

array view_of(const Site& site, const Argument& x, const Shape& shape, const Dim& first) {
  require_rank(shape.size(), site);
  const array whole = x.to_array();
  const Tensor& values = concrete_elements(whole, site);
  return placed(Access::make(
      noted_as_part(values.view(ir::to_sizes(shape), first.constant()), values, first.constant()),
      x.is_weak()));
}

array reshaped(const Site& site, const Argument& x, const Shape& shape) {
  OpCall call(site, [](const BodyArguments& in) { return in.x[0]; });
  if (call.is_eager()) return view_of(site, x, shape);
  if (x.shape() == shape && !x.number()) return x.held();
  call.add_input(x, x.element());
  return call.run(shape, x.is_weak());
}

array settled(const Site& site, const Argument& x, dtype type) {
  return x.is_weak() ? converted(site, x, type, {}) : x.to_array();
}

array transposed(const Site& site, const Argument& x, const Axes& permutation) {
  const Shape result = ir::pick(x.shape(), permutation);
  OpCall call(site, [](const BodyArguments& in) { return ir::transpose(in.x[0], in.axes); });
  View view;
  if (call.is_eager()) {
    const auto [sizes, order] = merged(x.shape(), permutation);
    if (sizes.size() <= 1) return view_of(site, x, result);
    for (const Dim& size : sizes) view.push_back(call.add_size(size));
    call.axes = order;
  } else {
    call.axes = permutation;
  }
  call.add_input(x, x.element(), std::move(view));
  return call.run(result, x.is_weak());
}

array concatenated(const Site& site, std::span<const Argument> parts, int axis, dtype type) {
  Shape result = parts[0].shape();
  for (const Argument& part : parts.subspan(1)) result[axis] = result[axis] + part.shape()[axis];
  if (parts.size() == 1) return converted(site, parts[0], type, result);

  OpCall call(site, concatenate_body);
  if (!call.is_eager()) {
    call.axes = {axis};
    for (const Argument& part : parts) call.add_input(part, type);
    return call.run(result);
  }
  Placement placement(site);
  for (const Argument& part : parts) {
    if (!part.number()) placement.add(part.held());
  }
  if (parts.size() > most_eager_parts) return concatenated_in_rounds(site, parts, axis, type);

  // Each part is a matrix of one dtype, and empty parts make their number a power of two.
  call.axes = {1};
  const int rows = call.add_size(ir::element_count(ir::drop_back(result, result.size() - axis)));
  Arrays alike;
  alike.reserve(parts.size());
  for (const Argument& part : parts) {
    const Argument same(alike.emplace_back(converted(site, part, type, part.shape())), site);
    call.add_input(same, type,
                   {rows, call.add_size(ir::element_count(ir::drop_front(part.shape(), axis)))});
  }
  for (std::size_t i = parts.size(); i < std::bit_ceil(parts.size()); ++i) {
    call.add_input(Argument(alike[0], site), type, {rows, call.add_size(0)});
  }
  return call.run(result);
}

array spliced(const Site& site, const Argument& x, int axis, std::initializer_list<Piece> pieces,
              Splice how) {
  const bool fuses = how == Splice::fused && Trace::current() != nullptr;
  OpCall call(site, fuses ? fused_splice_body : copied_splice_body);
  Shape result = x.shape();
  result[axis] = 0;
  for (const Piece& piece : pieces) {
    call.add_size(piece.count == 0 ? 0 : piece.start);
    call.add_size(piece.count);
    result[axis] = result[axis] + piece.count;
  }
  add_along(call, {{x, x.element()}}, {axis});
  for (const Piece& piece : pieces) call.axes.push_back(piece.step);
  return call.run(result);
}

Shape with_rank(const Shape& shape, int rank) {
  return ir::join(Shape(std::max<std::int64_t>(rank - std::ssize(shape), 0), 1), shape);
}

Shape with_unit_axes(const Shape& shape, const Axes& positions) {
  Shape result;
  const Dim* next = shape.begin();
  for (int axis = 0; axis < std::ssize(shape) + std::ssize(positions); ++axis) {
    result.push_back(ir::contains(positions, axis) ? 1 : *next++);
  }
  return result;
}

Shape broadcast_together(const Site& site, const Shape& a, const Shape& b) {
  std::optional<Shape> common = common_shape(a, b);
  if (common) return std::move(*common);
  site.fail<shape_error>(
      "shapes {} and {} do not broadcast; from the last axis on, sizes must be equal or 1",
      to_string(a), to_string(b));
}

Blocks::Blocks(const Shape& grid_shape, const Shape& block_shape, const Site& site) {
  const int rank = static_cast<int>(std::max(grid_shape.size(), block_shape.size()));
  const Shape outer = with_rank(grid_shape, rank);
  const Shape inner = with_rank(block_shape, rank);
  const auto add_axis = [&](const Dim& across, const Dim& within) {
    if (across * within == 1) return;  // or the pairs could exceed the limit on axes
    grid.push_back(across);
    block.push_back(within);
    paired.push_back(across * within);
  };
  for (int axis = 0; axis < rank; ++axis) {
    add_axis(outer[axis], 1);
    add_axis(1, inner[axis]);
  }
  checked_shape(users_shape(paired), site);
  for (int axis = 0; axis < rank; ++axis) whole.push_back(outer[axis] * inner[axis]);
}

}  // namespace jit::frontend
