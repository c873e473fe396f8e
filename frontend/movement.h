// The movement ops that the NumPy layer is built from. Their arguments have been checked.
#pragma once

#include "frontend/op_call.h"

namespace jit::frontend {

/// The elements of a concrete array from `first` on, in the same memory.
array view_of(const Site& site, const Argument& x, const ir::Shape& shape,
              const ir::Dim& first = 0);

array reshaped(const Site& site, const Argument& x, const ir::Shape& shape);
/// `x`, converted to `type` if it is weak. Any other is left for the kernel that reads it.
array settled(const Site& site, const Argument& x, dtype type);

array transposed(const Site& site, const Argument& x, const ir::Axes& permutation);
array concatenated(const Site& site, std::span<const Argument> parts, int axis, dtype type);

/// `count` positions of an axis, from `start` in steps of 1 or -1. A step of 0 repeats one.
struct Piece {
  ir::Dim start;
  ir::Dim count;
  int step = 1;
};

/// How compiled code joins pieces: by copying each into place, which is faster if the whole goes
/// through memory anyway, or by choosing among them wherever an element is used.
enum class Splice : bool { copied, fused };

/// Pieces of `x`, joined along the axis that they come from.
array spliced(const Site& site, const Argument& x, int axis, std::initializer_list<Piece> pieces,
              Splice how);

/// `shape` with axes of size 1 in front, if it has fewer than `rank`.
ir::Shape with_rank(const ir::Shape& shape, int rank);
/// `shape` with axes of size 1 at these positions of the result.
ir::Shape with_unit_axes(const ir::Shape& shape, const ir::Axes& positions);
/// The shape that both broadcast to, or a `shape_error`.
ir::Shape broadcast_together(const Site& site, const ir::Shape& a, const ir::Shape& b);

/// A grid of equal blocks, in which each axis is a pair: which block, and where in it.
struct Blocks {
  Blocks(const ir::Shape& grid_shape, const ir::Shape& block_shape, const Site& site);

  ir::Shape grid;    ///< in pairs, with size 1 within a block
  ir::Shape block;   ///< in pairs, with size 1 across the grid
  ir::Shape paired;  ///< what those two broadcast to
  ir::Shape whole;   ///< with each pair as one axis
};

}  // namespace jit::frontend
