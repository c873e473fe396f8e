#include "frontend/movement.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "frontend/map_op.h"
#include "frontend/shapes.h"
#include "frontend/trace.h"

namespace jit::frontend {
namespace {

using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;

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

}  // namespace

array view_of(const Site& site, const Argument& x, const Shape& shape, const Dim& first) {
  require_rank(shape.size(), site);
  const array whole = x.to_array();
  return Access::make(concrete_elements(whole, site).view(ir::to_sizes(shape), first.constant()),
                      x.is_weak());
}

array reshaped(const Site& site, const Argument& x, const Shape& shape) {
  OpCall call(site, [](const BodyArguments& in) { return in.x[0]; });
  if (call.is_eager()) return view_of(site, x, shape);
  call.add_input(x, x.element());
  return call.run(shape, x.is_weak());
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

}  // namespace jit::frontend
