#pragma once

#include "compiler/ir/matrices.h"

namespace jit::passes {

/// Matrices as a library takes them: [batch, columns, rows, parts].
ir::Value column_major(ir::Value a);
/// Numbers along a last axis, likewise: [batch, count, parts].
ir::Value in_parts(ir::Value vectors);

/// A `library` node, and its records' parts as arrays with the batch axes of the matrices.
class Records {
 public:
  Records(ir::Routine routine, ir::Value a, const ir::Values& given = {});

  /// What took the place of the matrices.
  [[nodiscard]] ir::Value matrices() const;
  [[nodiscard]] ir::Value left(const ir::Dim& rows, const ir::Dim& columns) const;
  [[nodiscard]] ir::Value right(const ir::Dim& rows, const ir::Dim& columns) const;
  /// Values that are of the matrices' type.
  [[nodiscard]] ir::Value values(const ir::Dim& count) const;
  /// Real values, after so many others.
  [[nodiscard]] ir::Value real_values(const ir::Dim& count, const ir::Dim& skipped = 0) const;
  /// int32[batch, rows], with the batch as one axis.
  [[nodiscard]] ir::Value pivots() const;
  /// Whether each status is 0.
  [[nodiscard]] ir::Value have_succeeded() const;

 private:
  [[nodiscard]] ir::Value numbers(const ir::Dim& first, const ir::Shape& shape, dtype type) const;
  [[nodiscard]] ir::Value integers(const ir::Dim& first, const ir::Dim& count) const;

  ir::Value a_;
  ir::Value records_;
  runtime::RecordLayout<ir::Dim> layout_;
};

}  // namespace jit::passes
