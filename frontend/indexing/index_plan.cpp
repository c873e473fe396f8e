#include "frontend/indexing/index_plan.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"
#include "frontend/composite.h"
#include "frontend/known.h"
#include "frontend/numpy/any_size.h"
#include "frontend/placement.h"
#include "frontend/recording.h"
#include "frontend/shapes.h"

namespace jit::frontend {
namespace {

using ir::Dim;
using ir::Shape;

int axes_taken_by(const jit::index& entry) {
  if (const array* mask = mask_in(entry)) return mask->ndim();
  return std::holds_alternative<newaxis_t>(entry) || std::holds_alternative<ellipsis_t>(entry) ? 0
                                                                                               : 1;
}

bool is_ellipsis(const jit::index& entry) { return std::holds_alternative<ellipsis_t>(entry); }

/// The axes that an ellipsis stands for.
int axes_left_over(const Site& site, const Shape& shape, IndexEntries entries) {
  if (std::ranges::count_if(entries, is_ellipsis) > 1)
    site.fail<index_error>("an index can have only one ellipsis");
  int used = 0;
  for (const jit::index& entry : entries) used += axes_taken_by(entry);
  if (used > std::ssize(shape)) {
    site.fail<index_error>("{} indices are too many for an array of shape {}", used,
                           to_string(shape));
  }
  return static_cast<int>(shape.size()) - used;
}

/// An integer, or the value of an integer array of rank 0 that is in memory.
std::optional<std::int64_t> integer_in(const jit::index& entry) {
  if (const auto* position = std::get_if<std::int64_t>(&entry)) return *position;
  const auto* held = std::get_if<array>(&entry);
  if (held == nullptr) return std::nullopt;
  const Tensor& values = Access::tensor_of(*held);
  if (!values || !values.sizes().empty() || !is_integer(values.type())) return std::nullopt;
  const Scalar position = number_in(values);
  return fits(position, int64) ? position.as<std::int64_t>() : INT64_MAX;
}

/// Where a slice's bound falls among `size` positions, of which it may reach those from `low` on.
/// Symbolic bounds that cut as much from either end get the same expression for it.
Dim resolved(const dim& given, const Dim& size, std::int64_t low) {
  constexpr std::int64_t far = std::int64_t{1} << 56;
  const Dim bound =
      given.is_symbolic() ? to_dim(given) : std::clamp(std::int64_t{given}, -far, far);
  if (ir::is_at_most(0, bound)) return ir::min(bound, size + low);
  if (ir::is_at_most(bound, -1)) return size - ir::min(-bound, size - low);
  const Dim is_negative = ir::min(ir::max(-bound, 0), 1);
  return ir::min(ir::max(bound + is_negative * size, low), size + low);
}

/// How much a forward slice leaves out, if that is the same at any size. From this its length has a
/// short expression, which stays short when it is sliced again.
std::optional<Dim> cut_from_the_ends(const slice& range) {
  const auto is_between = [](const dim& bound, std::int64_t low, std::int64_t high) {
    return !bound.is_symbolic() && std::int64_t{bound} >= low && std::int64_t{bound} <= high;
  };
  if (range.step < 0 || (range.start && !is_between(*range.start, 0, ir::most_elements)) ||
      (range.stop && !is_between(*range.stop, -ir::most_elements, -1)))
    return std::nullopt;
  return (range.start ? to_dim(*range.start) : 0) - (range.stop ? to_dim(*range.stop) : 0);
}

class Planner {
 public:
  Planner(const Site& site, const Shape& shape, IndexEntries entries, bounds mode)
      : site_(site), shape_(shape), mode_(mode), left_over_(axes_left_over(site, shape, entries)) {
    for (const jit::index& entry : entries) {
      std::visit([&](const auto& which) { add(which); },
                 static_cast<const jit::index::variant&>(entry));
    }
    if (std::ranges::none_of(entries, is_ellipsis)) add(ellipsis);
  }

  IndexPlan finish() {
    for (const array& positions : plan_.indices) {
      const Shape own = type_of(positions, site_).shape;
      std::optional<Shape> wider = common_shape(plan_.common, own);
      if (!wider) {
        site_.fail<index_error>("index arrays of shapes {} and {} do not broadcast",
                                to_string(plan_.common), to_string(own));
      }
      plan_.common = std::move(*wider);
    }
    if (plan_.indices.empty()) {
      plan_.result = plan_.kept;
      return std::move(plan_);
    }
    for (const array& positions : plan_.indices)
      require_broadcast<index_error>(site_, type_of(positions, site_).shape, plan_.common);
    for (std::size_t i = 0; i < plan_.indices.size(); ++i) {
      if (plan_.is_from_mask[i]) continue;
      // Where the indices broadcast to nothing, NumPy checks only those of rank 0.
      if (array& positions = plan_.indices[i];
          positions.ndim() > 0 && !ir::is_constant(plan_.common))
        positions = with_shape(site_, positions, plan_.common);
      const int kept = plan_.indexed[i];
      require_sizes<index_error>(
          site_, at_most(1, plan_.kept[kept]) | at_most(ir::element_count(plan_.common), 0),
          "every index is out of bounds for axis {} with size 0", plan_.source_axes[kept]);
    }
    const Shape rest =
        ir::pick(plan_.kept, ir::other_axes(plan_.indexed, static_cast<int>(plan_.kept.size())));
    plan_.result = ir::join(ir::join(ir::drop_back(rest, rest.size() - plan_.place), plan_.common),
                            ir::drop_front(rest, plan_.place));
    return std::move(plan_);
  }

 private:
  [[nodiscard]] int axis() const { return static_cast<int>(plan_.window.shape.size()); }
  [[nodiscard]] const Dim& size() const { return shape_[axis()]; }

  void take(const Dim& start, const Dim& count, std::int64_t step) {
    plan_.window.starts.push_back(count == 0 ? 0 : start);
    plan_.window.steps.push_back(count == 0 || count == 1 ? 1 : step);
    plan_.window.shape.push_back(count);
  }

  void keep(const Dim& count, int source_axis) {
    plan_.kept.push_back(count);
    plan_.source_axes.push_back(source_axis);
  }

  /// Beside an index array an integer counts as one too. The indices' shape takes their place if
  /// they are all neighbours, and otherwise goes first.
  void note_picking(bool picks) {
    if (picks && !was_picking_) plan_.place = has_picked_ ? 0 : static_cast<int>(plan_.kept.size());
    was_picking_ = picks;
    has_picked_ |= picks;
  }

  void note_index_array(array positions, bool is_from_mask) {
    note_picking(true);
    plan_.is_from_mask.push_back(is_from_mask);
    plan_.indices.push_back(std::move(positions));
    plan_.indexed.push_back(static_cast<int>(plan_.kept.size()));
  }

  void add_index_array(array positions, bool is_from_mask = false) {
    note_index_array(std::move(positions), is_from_mask);
    keep(size(), axis());
    take(0, size(), 1);
  }

  void add_mask(const array& mask) {
    check_mask(site_, mask, shape_, axis());
    const Composite call(site_);
    if (mask.ndim() > 0) {
      for (array& positions : nonzero(mask)) add_index_array(std::move(positions), true);
      return;
    }
    // The slice cuts nothing, but shows that the size is at most 1, so that it stretches.
    const array positions = flatnonzero(mask);
    note_index_array(positions(slice(1)), true);
    keep(1, IndexPlan::new_axis);
  }

  void add(std::int64_t position) {
    if (mode_ != bounds::check) {
      add_index_array(position);
      return;
    }
    const std::int64_t inward = position < 0 ? ~position : position;  // from the nearer end
    require_sizes<index_error>(site_, {size() - 1 - inward}, out_of_bounds, position, axis(),
                               size());
    note_picking(true);
    take(position < 0 ? size() + position : position, 1, 1);
  }

  void add(const slice& range) {
    if (range.step == 0) site_.fail<index_error>("a slice's step cannot be zero");
    note_picking(false);
    const Dim n = size();
    const std::int64_t longest = (n.is_constant() ? n.constant() : ir::most_elements) + 1;
    const std::int64_t step = std::clamp(range.step, -longest, longest);
    const std::int64_t low = step > 0 ? 0 : -1;
    const auto resolve = [&](const slice::bound& bound, bool is_last) {
      return bound ? resolved(*bound, n, low) : (is_last ? n : 0) + low;
    };
    const Dim start = resolve(range.start, step < 0);
    const Dim count = [&] {
      if (const std::optional<Dim> cut = cut_from_the_ends(range); cut && !n.is_constant())
        return step == 1 ? n - ir::min(*cut, n) : ir::max(ir::ceil_div(n - *cut, step), 0);
      const Dim distance = (resolve(range.stop, step > 0) - start) * (step > 0 ? 1 : -1);
      return ir::ceil_div(ir::max(distance, 0), std::abs(step));
    }();
    keep(count, axis());
    take(start, count, step);
  }

  void add(newaxis_t) {
    note_picking(false);
    keep(1, IndexPlan::new_axis);
  }

  void add(ellipsis_t) {
    note_picking(false);
    for (int i = 0; i < left_over_; ++i) add(slice());
  }

  void add(const array& positions) {
    const dtype type = type_of(positions, site_).element;
    if (is_inexact(type)) {
      site_.fail<index_error>(
          "an index array must hold integers or bools, not {}; convert it with astype", type);
    }
    // Under a trace or a tape, a value that is taken as an integer would be compiled in.
    const std::optional<std::int64_t> position =
        Trace::current() == nullptr && Recording::current() == nullptr ? integer_in(positions)
                                                                       : std::nullopt;
    if (position) {
      add(*position);
    } else if (type == bool_) {
      add_mask(positions);
    } else {
      add_index_array(positions);
    }
  }

  const Site& site_;
  const Shape& shape_;
  bounds mode_;
  int left_over_;
  IndexPlan plan_;
  bool was_picking_ = false;
  bool has_picked_ = false;
};

}  // namespace

IndexPlan plan_index(const Site& site, const Shape& shape, IndexEntries entries, bounds mode) {
  return Planner(site, shape, entries, mode).finish();
}

const array* mask_in(const jit::index& entry) {
  const auto* held = std::get_if<array>(&entry);
  return held != nullptr && held->dtype() == bool_ ? held : nullptr;
}

const array* unknown_mask(IndexEntries entries, const Site& site) {
  for (const jit::index& entry : entries) {
    const array* mask = mask_in(entry);
    if (mask != nullptr && Access::traced(*mask) != nullptr && !try_known(*mask, site)) return mask;
  }
  return nullptr;
}

int first_axis_of(const Site& site, const Shape& shape, IndexEntries entries,
                  std::size_t position) {
  const int left_over = axes_left_over(site, shape, entries);
  int axis = 0;
  for (const jit::index& entry : entries.first(position))
    axis += is_ellipsis(entry) ? left_over : axes_taken_by(entry);
  return axis;
}

void check_mask(const Site& site, const array& mask, const Shape& shape, int axis) {
  const Shape own = type_of(mask, site).shape;
  const Shape covered(shape.begin() + axis, shape.begin() + axis + own.size());
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] == 0) continue;  // NumPy lets an empty mask pass
    require_sizes<index_error>(
        site, same(own[i], covered[i]),
        "a mask of shape {} does not match the axes from {} on, which have shape {}", own, axis,
        covered);
  }
}

void* element_at(const Tensor& values, IndexEntries entries) {
  if (!values || entries.size() != values.sizes().size() || Trace::current() != nullptr ||
      is_recorded(values) || values.place().is_gpu() || chosen_device().is_gpu())
    return nullptr;
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < entries.size(); ++axis) {
    const std::int64_t size = values.sizes()[axis];
    // GCC copies an optional through memory, and the wait for that is most of this function.
    const auto* plain = std::get_if<std::int64_t>(&entries[axis]);
    const std::int64_t position =
        plain != nullptr ? *plain : integer_in(entries[axis]).value_or(size);
    if (position < -size || position >= size) return nullptr;
    offset = (offset * size) + position + (position < 0 ? size : 0);
  }
  return static_cast<std::byte*>(values.data()) + (offset * itemsize(values.type()));
}

}  // namespace jit::frontend
