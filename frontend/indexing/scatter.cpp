// Every axis up to the last one that is not taken whole gets an index array, slices included. So
// the array is never transposed or sliced, and the cost is that of the elements written.
#include "frontend/indexing/scatter.h"

#include <algorithm>

#include "frontend/indexing/positions.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/shapes.h"

namespace jit::frontend {
namespace {

using ir::Op;
using ir::Shape;
using ir::Value;

constexpr std::int64_t no_combiner = -1;

/// The inputs are the array, the values and the indices. `sizes` holds the indexed axes, the length
/// of a row of the others, and the indices' common shape. `axes` holds the mode, whether a row has
/// several elements, and whether the places are known to differ.
Value scatter_body(const BodyArguments& in) {
  const std::size_t count = in.x.size() - 2;
  Shape shape(in.sizes.begin(), in.sizes.begin() + count);
  shape.push_back(in.axes[1] != 0 ? in.sizes[count] : 1);
  const Shape common = ir::drop_front(in.sizes, count + 1);
  Positions positions(static_cast<bounds>(in.axes[0]), common);
  for (std::size_t i = 0; i < count; ++i)
    positions.add(in.x[i + 2], static_cast<std::int64_t>(i), shape[i]);

  const Value x = ir::reshape(in.x[0], shape);
  const Value updates = broadcast_value(in.x[1], ir::join(common, {shape.back()}));
  const auto combiner =
      in.option == no_combiner ? std::nullopt : std::optional(static_cast<Op>(in.option));
  if (!positions.valid)
    return ir::scatter(combiner, x, updates, positions.indices, in.axes[2] != 0);

  // Updates that are dropped go to one more row, which is then cut off.
  ir::Window longer = ir::whole_window(shape);
  longer.shape[0] = shape[0] + 1;
  const Value spare = broadcast_value(in.builder.dimension(shape[0]), common);
  positions.indices[0] = ir::select(positions.valid, positions.indices[0], spare);
  return ir::slice_axis(ir::scatter(combiner, ir::pad(x, longer), updates, positions.indices), 0, 0,
                        shape[0]);
}

/// The positions that a window takes along one axis.
array positions_along(const Site& site, const ir::Window& window, int axis) {
  OpCall call(site, [](const BodyArguments& in) {
    const Value steps = in.builder.iota(in.sizes, 0) * spread(in, 1);
    return steps + spread(in, 0);
  });
  call.add_size(window.shape[axis]);
  const array start = users_dim(window.starts[axis]);
  call.add_input({start, site}, int64);
  call.add_input(Argument(Scalar(window.steps[axis].constant())), int64);
  return call.run({window.shape[axis]});
}

/// How many axes of the selection come before those of `axis` of the source, which a slice keeps.
int axes_before(const IndexPlan& plan, int axis) {
  const auto kept =
      static_cast<int>(std::ranges::find(plan.source_axes, axis) - plan.source_axes.begin());
  const int others =
      kept - static_cast<int>(std::ranges::count_if(plan.indexed, [&](int i) { return i < kept; }));
  return others + (others >= plan.place ? static_cast<int>(plan.common.size()) : 0);
}

/// The user's index array for an axis of the source, or null.
const array* index_array_for(const IndexPlan& plan, int axis) {
  for (std::size_t i = 0; i < plan.indices.size(); ++i) {
    if (plan.source_axes[plan.indexed[i]] == axis) return &plan.indices[i];
  }
  return nullptr;
}

/// The indices for an axis, shaped to broadcast against the selection's first `rank` axes.
array indices_for(const Site& site, const IndexPlan& plan, int axis, int rank) {
  const array* given = index_array_for(plan, axis);
  const array positions = given != nullptr ? *given : positions_along(site, plan.window, axis);
  int end = rank;  // of the axes that they vary along
  if (given != nullptr) {
    end = plan.place + static_cast<int>(plan.common.size());
  } else if (ir::contains(plan.source_axes, axis)) {
    end = axes_before(plan, axis) + 1;
  }
  const Argument argument(positions, site);
  const bool is_single = given == nullptr && plan.window.shape[axis] == 1;
  return reshaped(site, argument,
                  is_single ? Shape() : ir::join(argument.shape(), Shape(rank - end, 1)));
}

}  // namespace

array scattered(const Site& site, const array& x, const IndexPlan& plan, const array& values,
                const Shape& aligned, std::optional<Op> combiner, bounds mode) {
  const Argument target(x, site);
  const auto is_whole = [&](int axis) {
    return index_array_for(plan, axis) == nullptr && ir::contains(plan.source_axes, axis) &&
           plan.window.shape[axis] == target.shape()[axis] && plan.window.steps[axis] == 1;
  };
  int count = target.rank();
  while (is_whole(count - 1)) --count;
  const int rank =
      count < target.rank() ? axes_before(plan, count) : static_cast<int>(plan.result.size());
  const std::size_t row_axes = plan.result.size() - rank;
  const Shape row = ir::drop_front(plan.result, rank);

  // The values have one element for a row, or all.
  const Shape outer = ir::drop_back(aligned, row_axes);
  const bool varies_in_row = ir::element_count(ir::drop_front(aligned, rank)) != 1;
  array rows = reshaped(site, {values, site}, aligned);
  if (varies_in_row) rows = converted(site, {rows, site}, target.element(), ir::join(outer, row));
  rows =
      reshaped(site, {rows, site}, ir::join(outer, {varies_in_row ? ir::element_count(row) : 1}));

  Arrays positions;
  for (int axis = 0; axis < count; ++axis) positions.push_back(indices_for(site, plan, axis, rank));
  std::vector<Argument> indices;
  for (const array& each : positions) indices.emplace_back(each, site);
  std::vector<const Shape*> shapes{&outer};
  for (const Argument& each : indices) shapes.push_back(&each.shape());

  OpCall call(site, scatter_body);
  call.option = combiner ? static_cast<std::int64_t>(*combiner) : no_combiner;
  const bool has_rows = ir::element_count(row) != 1;
  call.axes = {static_cast<int>(mode), has_rows ? 1 : 0,
               !combiner && !call.is_eager() && ir::element_count(plan.common) == 1 ? 1 : 0};
  View whole;
  for (int axis = 0; axis < count; ++axis) whole.push_back(call.add_size(target.shape()[axis]));
  const int row_length = call.add_size(ir::element_count(row));
  whole.push_back(has_rows ? row_length : fixed(1));
  const auto views = add_broadcast_sizes(call, ir::drop_back(plan.result, row_axes), shapes);
  call.add_target(target, whole);
  call.add_input({rows, site}, target.element(),
                 ir::join(views[0], {varies_in_row ? row_length : fixed(1)}));
  for (std::size_t i = 0; i < indices.size(); ++i)
    call.add_input(indices[i], indices[i].element(), views[i + 1]);
  return call.run(target.shape());
}

}  // namespace jit::frontend
