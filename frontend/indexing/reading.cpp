#include "frontend/indexing/reading.h"

#include "frontend/indexing/positions.h"
#include "frontend/placement.h"
#include "frontend/shapes.h"
#include "frontend/window.h"

namespace jit::frontend {
namespace {

using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;

/// The inputs are the array, its indices, for `axes`, and any fill value. `sizes` holds the number
/// that the user knows each of those axes by, and last the indices' common shape, which goes to
/// axis `option`.
template <bounds Mode>
Value gather_body(const BodyArguments& in) {
  const Value x = in.x[0];
  const std::size_t count = in.axes.size();
  const Shape common = ir::drop_front(in.sizes, count + x.rank());
  const int rank = static_cast<int>(common.size());
  Positions positions(Mode, common);
  for (std::size_t i = 0; i < count; ++i)
    positions.add(in.x[i + 1], in.sizes[i], x.shape()[in.axes[i]]);

  Value picked = ir::gather(ir::transpose(x, ir::join(in.axes, ir::other_axes(in.axes, x.rank()))),
                            positions.indices);
  if (Mode == bounds::fill) {
    const Value valid = ir::broadcast(positions.valid, picked.shape(), ir::axis_range(0, rank));
    picked = ir::select(valid, picked, broadcast_value(in.x.back(), picked.shape()));
  }
  const int before = rank + static_cast<int>(in.option);
  return ir::transpose(picked,
                       ir::join(ir::join(ir::axis_range(rank, before), ir::axis_range(0, rank)),
                                ir::axis_range(before, picked.rank())));
}

/// JAX's choices.
Scalar default_fill(dtype type) {
  if (is_inexact(type)) return Scalar(std::numeric_limits<double>::quiet_NaN()).to(type);
  return is_signed_integer(type) ? Scalar::lowest(type) : Scalar::highest(type);
}

/// Adds the window as the first input. Eagerly, neighbouring axes that are not indexed become one.
void add_source(OpCall& call, const IndexPlan& plan, const Argument& source) {
  bool merges = false;
  Shape sizes;
  for (int axis = 0; axis < source.rank(); ++axis) {
    const bool is_indexed = ir::contains(plan.indexed, axis);
    if (merges && !is_indexed && axis != plan.place) {
      sizes.back() = sizes.back() * plan.kept[axis];
      continue;
    }
    if (is_indexed) call.axes.push_back(static_cast<int>(sizes.size()));
    if (axis < plan.place) ++call.option;
    sizes.push_back(plan.kept[axis]);
    merges = call.is_eager() && !is_indexed;
  }
  View view;
  for (const Dim& size : sizes) view.push_back(call.add_size(size));
  call.add_input(source, source.element(), std::move(view));
}

array gathered(const Site& site, const IndexPlan& plan, const Argument& source, bounds mode,
               const std::optional<array>& fill) {
  constexpr std::array bodies{gather_body<bounds::check>, gather_body<bounds::clip>,
                              gather_body<bounds::fill>, gather_body<bounds::wrap>};
  // Where the indices broadcast to nothing, NumPy looks only at those of rank 0. Eagerly those have
  // been taken as integers.
  if (ir::element_count(plan.common) == 0 && (mode != bounds::check || Trace::current() == nullptr))
    mode = bounds::clip;
  OpCall call(site, bodies.at(static_cast<std::size_t>(mode)));
  for (std::size_t i = 0; i < plan.indexed.size(); ++i) {
    // A check would keep a mask's size alive, even if `x(mask)` is only written to.
    call.add_size(plan.is_from_mask[i] && !call.is_eager()
                      ? Positions::unchecked
                      : std::max(plan.source_axes[plan.indexed[i]], 0));
  }
  add_source(call, plan, source);

  std::vector<Argument> indices;
  for (const array& positions : plan.indices) indices.emplace_back(positions, site);
  std::vector<const Shape*> shapes;
  for (const Argument& positions : indices) shapes.push_back(&positions.shape());
  const auto views = add_broadcast_sizes(call, plan.common, shapes);
  for (std::size_t i = 0; i < indices.size(); ++i)
    call.add_input(indices[i], indices[i].element(), views[i]);

  if (mode == bounds::fill) {
    const Argument value = fill ? Argument(*fill, site) : Argument(default_fill(source.element()));
    if (value.rank() != 0)
      site.fail<shape_error>("the fill value must be one number, not shape {}",
                             to_string(value.shape()));
    call.add_input(value, source.element());
  }
  return call.run(plan.result);
}

}  // namespace

array read(const Site& site, const array& x, IndexEntries entries, bounds mode,
           const std::optional<array>& fill) {
  // One element is copied, so that holding it never makes a write to `x` copy all the others.
  const Tensor& values = Access::tensor_of(x);
  if (const void* element = element_at(values, entries)) {
    return Access::make(Tensor::copy_of(values.type(), {}, element));
  }
  const Argument whole(x, site);
  Placement placement(site);
  placement.prefer(values);  // so that indices on the CPU go to a GPU
  const IndexPlan plan = plan_index(site, whole.shape(), entries, mode);
  array window = Access::with_weakness(sliced(site, whole, plan.window, plan.kept), false);
  return plan.indices.empty() ? window : gathered(site, plan, {window, site}, mode, fill);
}

}  // namespace jit::frontend
