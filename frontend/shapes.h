// NumPy's rules for shapes and axes, and the merging of axes that keeps eager variants few.
#pragma once

#include <span>

#include "frontend/op_call.h"
#include "frontend/sizes.h"

namespace jit::frontend {

/// Checks a shape that the user gave: no negative sizes, and not too many axes or elements.
ir::Shape checked_shape(const shape& sizes, const Site& site);

/// An axis counted from the front. Throws `shape_error` unless an array of this shape, with
/// `added` more axes, has it.
int checked_axis(std::int64_t axis, const ir::Shape& shape, const Site& site, int added = 0);
/// The same for a list, in its order, in which no axis may repeat. `none` is every axis.
ir::Axes checked_axes(const axes& along, const ir::Shape& shape, const Site& site, int added = 0);

/// The shape that both broadcast to, if there may be one. Symbolic sizes are taken to be equal,
/// which `broadcast_value` then requires.
std::optional<ir::Shape> common_shape(const ir::Shape& a, const ir::Shape& b);
bool broadcasts_to(const ir::Shape& shape, const ir::Shape& wanted);

/// NumPy's broadcasting, which aligns the last axes and stretches those of size 1.
ir::Value broadcast_value(ir::Value x, const ir::Shape& shape);

/// A run of neighbouring axes that an op treats alike.
struct AxisRun {
  ir::Dim size;
  std::uint64_t kind = 0;
};
using AxisRuns = detail::small_vector<AxisRun, 4>;

/// Drops the axes of size 1, and merges neighbours of one kind.
template <class KindOf>
AxisRuns merge_axes(const ir::Shape& shape, const KindOf& kind_of) {
  AxisRuns runs;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == 1) continue;
    const std::uint64_t kind = kind_of(axis);
    if (!runs.empty() && runs.back().kind == kind) {
      runs.back().size = runs.back().size * shape[axis];
    } else {
      runs.push_back({shape[axis], kind});
    }
  }
  return runs;
}

/// Adds to `call` the sizes of `common`, merged if the call is eager, and gives a view for each of
/// the shapes that broadcast to it.
detail::small_vector<View, 3> add_broadcast_sizes(OpCall& call, const ir::Shape& common,
                                                  std::span<const ir::Shape* const> shapes);

}  // namespace jit::frontend
