#pragma once

#include <span>

#include "frontend/trace.h"

namespace jit::frontend {

using IndexEntries = std::span<const jit::index>;

inline constexpr std::string_view out_of_bounds =
    "index {} is out of bounds for axis {} with size {}";

/// An index expression, resolved against a shape. Integers and slices make a window; index arrays,
/// and the masks that have become index arrays, then pick from it.
struct IndexPlan {
  /// In `source_axes`, an axis that `newaxis` or a mask of rank 0 adds.
  static constexpr int new_axis = -1;

  ir::Window window;
  ir::Shape kept;  ///< the window's shape, with new axes and without those that an integer picks
  ir::Axes source_axes;  ///< for each axis of `kept`, the array's
  Arrays indices;
  ir::Axes indexed;       ///< for each of `indices`, its axis of `kept`
  ir::Mask is_from_mask;  ///< for each of `indices`; these are in range
  ir::Shape common;       ///< what `indices` broadcast to
  int place = 0;          ///< where that shape stands in the result
  ir::Shape result;
};

IndexPlan plan_index(const Site& site, const ir::Shape& shape, IndexEntries entries, bounds mode);

/// The mask in an entry, or null.
const array* mask_in(const jit::index& entry);

/// A mask whose elements are not known while tracing, or null.
const array* unknown_mask(IndexEntries entries, const Site& site);

/// The first axis that entry number `position` applies to. Throws if there are too many entries.
int first_axis_of(const Site& site, const ir::Shape& shape, IndexEntries entries,
                  std::size_t position);

/// Throws `index_error` unless a mask has the sizes of the axes from `axis` on.
void check_mask(const Site& site, const array& mask, const ir::Shape& shape, int axis);

/// The one element of `values` that integers pick, all of them in range. Null for any
/// other expression, and under a trace.
void* element_at(const Tensor& values, IndexEntries entries);

}  // namespace jit::frontend
