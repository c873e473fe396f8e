// Linear algebra on stacks of matrices, which lie in the last two axes. `solve` and `linalg` nodes
// are what transforms see. A pass turns them into scalar code, or into `library` nodes.
#pragma once

#include <string_view>

#include "compiler/ir/builder.h"

namespace jit::ir {

/// The `x` for which `a @ x = b`. Their batch axes are the same.
Value solve(Value a, Value b, Part part = Part::whole);
/// The same for many `b`, along more axes in front, that share one factorization.
Value solve_shared(Value a, Value b, Part part);
Value inverse(Value a);
Value linalg(MatrixFunction function, Value a);

/// The records that a routine leaves, as [batch, reals]; see `runtime/library_call.h`. Its first
/// two operands are [batch, columns, rows, parts] with 1 or 2 parts, except that the scales of
/// reflectors are [batch, columns, parts]. Pivots are int32[batch, rows].
Value library(Routine routine, std::span<const Value> operands);
runtime::RecordLayout<Dim> layout_of(Routine routine, const Shape& operand);

inline const Dim& rows_of(Value a) { return a.shape()[a.rank() - 2]; }
inline const Dim& columns_of(Value a) { return a.shape().back(); }
inline Shape batch_of(Value a) { return drop_back(a.shape(), 2); }

Value adjoint(Value a);
/// Bools in `shape`: true on the diagonals of the matrices.
Value on_diagonal(Builder& builder, const Shape& shape);
Value identity_like(Value a);
/// `a`, with zeros outside the part.
Value part_of(Value a, Part part);
/// `a`, with zeros on its diagonal.
Value off_diagonal(Value a);
/// The Hermitian matrix that the lower triangle stands for.
Value hermitian(Value a);
/// Of a square matrix.
Value diagonal_of(Value a);
Value first_columns(Value a, const Dim& count);

// These three give an array of `shape`, whose batch axes the operand has too.
/// Element [i, j] is `vectors[j]`.
Value in_every_row(Value vectors, const Shape& shape);
/// Element [i, j] is `vectors[i]`.
Value in_every_column(Value vectors, const Shape& shape);
/// Each matrix, or vector, is one of `numbers` throughout.
Value throughout(Value numbers, const Shape& shape);

/// A check that names the first element to fail, by its position along the axes of `holds`. That
/// goes in front of any position which `failure` names already, with `details`, of the same shape.
Value check_elements(Value holds, Values details, Failure failure);

std::string_view name_of(Part part);
std::string_view name_of(MatrixFunction function);
std::string_view name_of(Routine routine);

}  // namespace jit::ir
