#pragma once

#include "frontend/op_call.h"

namespace jit::frontend {

/// Index arrays as a gather or a scatter takes them.
class Positions {
 public:
  /// They are all to have the shape `common`.
  Positions(bounds mode, ir::Shape common) : mode_(mode), common_(std::move(common)) {}

  /// In place of an axis: the indices are known to be in range.
  static constexpr int unchecked = -1;

  /// Adds the indices for an axis of length `size`, which the user knows as `axis`.
  void add(ir::Value index, const ir::Dim& axis, const ir::Dim& size);

  ir::Values indices;
  /// With `bounds::fill`, where every index is in range.
  ir::Value valid;

 private:
  bounds mode_;
  ir::Shape common_;
};

/// Integers as int64. Unsigned ones that are too large stay too large.
ir::Value as_position(ir::Value index);

}  // namespace jit::frontend
