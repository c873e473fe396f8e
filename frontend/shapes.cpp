#include "frontend/shapes.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"

namespace jit::frontend {

using ir::Axes;
using ir::Shape;

namespace {

/// Whether a symbolic size is 1 unless its array is empty, as that of `x(slice(0, 1))` is.
bool is_at_most_one(const ir::Dim& size) { return !size.is_constant() && ir::is_at_most(size, 1); }

bool stretches_to(const ir::Dim& size, const ir::Dim& wanted) {
  return size == wanted || size == 1 || is_at_most_one(size) || same(size, wanted).is_possible();
}

/// `x` with size 1 on an axis where it has at most that.
ir::Value with_unit_axis(ir::Value x, int axis, const ir::Dim& stretched) {
  const ir::Dim own = x.shape()[axis];
  if (const Condition fits = at_most(1, own) | at_most(stretched, 0); !fits.is_sure()) {
    add_requirement(x.builder(), fits,
                    {ir::Failure::Kind::shape, "broadcast",
                     fmt::format("size {} does not stretch to {}", own, stretched)});
  }
  ir::Window window = ir::whole_window(x.shape());
  window.shape[axis] = 1;
  return ir::pad(x, std::move(window));
}

}  // namespace

Shape checked_shape(const shape& sizes, const Site& site) {
  require_rank(sizes.size(), site);
  Shape dims = to_dims(sizes);
  std::int64_t count = 1;
  for (const ir::Dim& size : dims) {
    require_sizes(site, at_most(0, size), "shape {} has a negative size", sizes);
    if (!size.is_constant()) continue;
    if (__builtin_mul_overflow(count, std::max<std::int64_t>(size.constant(), 1), &count) ||
        count > ir::most_elements) {
      site.fail<limit_error>("shape {} has more than 2^48 elements, which no memory holds", sizes);
    }
  }
  return dims;
}

int checked_axis(std::int64_t axis, const Shape& shape, const Site& site, int added) {
  const int rank = static_cast<int>(shape.size()) + added;
  if (axis < -rank || axis >= rank) {
    site.fail<axis_error>(
        "axis {} is out of range for an array of shape {}; {}", axis, to_string(shape),
        rank == 0 ? "it has no axes" : fmt::format("use one from {} to {}", -rank, rank - 1));
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Axes checked_axes(const axes& along, const Shape& shape, const Site& site, int added) {
  if (!along.list) return ir::axis_range(0, static_cast<int>(shape.size()));
  Axes checked;
  for (const std::int64_t given : *along.list) {
    const int axis = checked_axis(given, shape, site, added);
    if (ir::contains(checked, axis))
      site.fail<shape_error>("axis {} is repeated in {}; name each once", axis, *along.list);
    checked.push_back(axis);
  }
  return checked;
}

std::optional<Shape> common_shape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return common_shape(b, a);
  Shape common = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    ir::Dim& size = common[a.size() - b.size() + i];
    if (b[i] == size || b[i] == 1) continue;
    if (is_at_most_one(size) && is_at_most_one(b[i])) {
      size = ir::min(size, b[i]);
    } else if (size == 1 || is_at_most_one(size)) {
      size = b[i];
    } else if (!stretches_to(b[i], size)) {
      return std::nullopt;
    } else if (b[i].is_constant() || (ir::is_measured(size) && !is_at_most_one(b[i]))) {
      size = ir::is_measured(b[i]) ? size : b[i];  // of two equal sizes, the one known sooner
    }
  }
  return common;
}

bool broadcasts_to(const Shape& shape, const Shape& wanted) {
  return shape.size() <= wanted.size() &&
         std::equal(shape.begin(), shape.end(), wanted.end() - shape.size(), stretches_to);
}

ir::Value broadcast_value(ir::Value x, const Shape& shape) {
  if (x.shape() == shape) return x;
  const int added = static_cast<int>(shape.size()) - x.rank();
  Axes kept;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const ir::Dim& wanted = shape[added + axis];
    if (x.shape()[axis] != wanted && is_at_most_one(x.shape()[axis]))
      x = with_unit_axis(x, axis, wanted);
    if (x.shape()[axis] == 1 && wanted != 1) continue;
    Shape fitting = x.shape();
    fitting[axis] = wanted;
    x = conformed(x, fitting);
    kept.push_back(added + axis);
  }
  return ir::broadcast(ir::reshape(x, ir::pick(shape, kept)), shape, kept);
}

detail::small_vector<View, 3> add_broadcast_sizes(OpCall& call, const Shape& common,
                                                  std::span<const Shape* const> shapes) {
  detail::small_vector<View, 3> views(shapes.size(), View());
  if (!call.is_eager()) {
    for (const ir::Dim& size : common) call.add_size(size);
    return views;
  }
  const auto which_of = [&](const auto& test) {
    std::uint64_t set = 0;
    for (std::size_t i = 0; i < shapes.size(); ++i) set |= std::uint64_t{test(*shapes[i])} << i;
    return set;
  };
  AxisRuns runs = merge_axes(common, [&](int axis) {
    const std::size_t from_end = common.size() - axis;
    return which_of([&](const Shape& shape) {
      return shape.size() >= from_end && shape[shape.size() - from_end] != 1;
    });
  });
  // One element is a short vector, not a variant of its own.
  if (runs.empty())
    runs.push_back(
        {1, which_of([&](const Shape& shape) { return shape.size() == common.size(); })});
  for (const AxisRun& run : runs) {
    const int position = call.add_size(run.size);
    for (std::size_t i = 0; i < shapes.size(); ++i)
      views[i].push_back(((run.kind >> i) & 1) != 0 ? position : fixed(1));
  }
  return views;
}

}  // namespace jit::frontend
