// A rule asks for the other parts of a decomposition as nodes of their own. They all expand to one
// call of a library, which is merged later.
#include "compiler/primitives/matrix_derivatives.h"

#include "compiler/ir/matrices.h"

namespace jit::primitives {
namespace {

using enum MatrixFunction;

Value trace_of(Value a) { return reduce(Op::add, diagonal_of(a), {a.rank() - 2}); }

/// The sum of the products of the elements.
Value inner(Value a, Value b) { return reduce(Op::add, a * b, {a.rank() - 2, a.rank() - 1}); }

/// i times the imaginary part.
Value imaginary(Value z) {
  const Value part = imag(z);
  return complex(full_like(part, 0), part);
}

Value only_diagonal(Value a) {
  const Value zeros = full_like(a, 0);
  return select(on_diagonal(a.builder(), a.shape()), a, zeros);
}

Value like_columns(Value numbers, Value a) {
  return in_every_row(convert(numbers, a.element()), a.shape());
}

Value like_rows(Value numbers, Value a) {
  return in_every_column(convert(numbers, a.element()), a.shape());
}

/// `b @ inverse(a)`
Value solve_right(Value b, Value a, Part of_transpose) {
  const Value flipped = swap_last_axes(a);
  return swap_last_axes(solve(flipped, swap_last_axes(b), of_transpose));
}

/// `a[i, j] / (values[j] - values[i])`, with zeros on the diagonal.
Value over_gaps(Value a, Value values) {
  const Value across = in_every_row(values, a.shape());
  const Value gaps = across - in_every_column(values, a.shape());
  const Value reciprocals = off_diagonal(1 / (gaps + identity_like(gaps)));
  return a * convert(reciprocals, a.element());
}

/// The tangent of a square unitary matrix, given that of its first columns.
Value completed(Value whole, Value leading) {
  const Dim& known = columns_of(leading);
  if (known == columns_of(whole)) return leading;
  const Value rest = slice_axis(whole, whole.rank() - 1, known, columns_of(whole) - known);
  const Value overlap = matmul(adjoint(leading), rest);
  const Value turned = -matmul(first_columns(whole, known), overlap);
  const Shape starts = join(Shape(whole.rank() - 1, 0), {known});
  const Shape steps(whole.rank(), 1);
  const Value first = pad(leading, {whole.shape(), Shape(whole.rank(), 0), steps});
  return first + pad(turned, {whole.shape(), starts, steps});
}

Value cholesky_tangent(Value factor, Value da) {
  const Value half = solve(factor, hermitian(da), Part::lower);
  const Value inside = solve(factor, adjoint(half), Part::lower);
  const Value lower = part_of(inside, Part::lower);
  return matmul(factor, lower - only_diagonal(inside) * 0.5);
}

Value cofactors_tangent(Value a, Value y, Value da) {
  const Value relative = solve(a, da);
  const Value growth = y * throughout(trace_of(relative), y.shape());
  return growth - matmul(y, swap_last_axes(relative));
}

/// `da` between orthonormal vectors.
Value in_basis(Value left, Value da, Value right) {
  const Value projection = adjoint(left);
  return matmul(projection, matmul(da, right));
}

/// The diagonal of that.
Value along_basis(Value left, Value da, Value right) {
  const Value projection = conj(left);
  return reduce(Op::add, projection * matmul(da, right), {da.rank() - 2});
}

/// The vectors keep their length of 1, and their largest elements stay real.
Value eig_vectors_tangent(Value a, Value vectors, Value da) {
  const Value mixing = solve(vectors, matmul(convert(da, vectors.element()), vectors));
  const Value moved = matmul(vectors, over_gaps(mixing, linalg(eig_values, a)));
  const Axes down{a.rank() - 2};
  const Value along = conj(vectors) * moved;
  const Value squares = real(conj(vectors) * vectors);
  const Value is_largest =
      equal(squares, in_every_row(reduce(Op::maximum, squares, down), a.shape()));
  const auto of_largest = [&](Value x) {
    return reduce(Op::add, select(is_largest, x, full_like(x, 0)), down);
  };
  const Value stretch = reduce(Op::add, real(along), down);
  const Value weight = of_largest(squares);
  const Value turn = of_largest(imag(along)) / weight;
  return moved - vectors * like_columns(complex(stretch, turn), vectors);
}

class QrTangents {
 public:
  QrTangents(Value a, Value orthogonal, Value da) : q_(orthogonal), r_(linalg(r, a)), da_(da) {
    const Dim& k = columns_of(q_);
    const Value leading = first_columns(da, k);
    scaled_ = solve_right(leading, first_columns(r_, k), Part::lower);
    projected_ = matmul(adjoint(q_), scaled_);
    const Value below = off_diagonal(part_of(projected_, Part::lower));
    turn_ = below - adjoint(below);
    if (is_complex(a.element())) turn_ = turn_ + only_diagonal(imaginary(projected_));
  }

  [[nodiscard]] Value of_q() const { return matmul(q_, turn_ - projected_) + scaled_; }

  [[nodiscard]] Value of_r() const {
    const Value direct = matmul(adjoint(q_), da_);
    return part_of(direct - matmul(turn_, r_), Part::upper);
  }

 private:
  Value q_;
  Value r_;
  Value da_;
  Value scaled_;
  Value projected_;
  Value turn_;  ///< Qᴴ dQ
};

/// The tangent of U. That of V is the same for the adjoint, with the factors swapped.
Value left_vectors_tangent(Value left, Value values, Value right, Value da) {
  const Value image = matmul(da, right);
  const Value inside = matmul(adjoint(left), image);
  const Value weighted = inside * like_columns(values, inside);
  // Two divisions, since the squares of the values may overflow.
  const Value across = like_columns(values, inside);
  const Value sums = across + like_rows(values, inside);
  const Value eye = on_diagonal(da.builder(), sums.shape());
  const Value ones = full_like(sums, 1);
  const Value symmetric = weighted + adjoint(weighted);
  Value turn = over_gaps(symmetric / select(eye, ones, sums), values);
  if (is_complex(da.element())) {
    const Value phases = only_diagonal(imaginary(inside));
    turn = turn + phases / select(eye, sums, ones);
  }
  const Value within = matmul(left, turn);
  if (rows_of(left) == columns_of(left)) return within;
  const Value outside = image - matmul(left, inside);
  return within + outside / like_columns(values, outside);
}

Value singular_vectors_tangent(MatrixFunction function, Value a, Value y, Value da) {
  const bool is_complete = function == complete_u || function == complete_vh;
  const Value values = linalg(singular_values, a);
  const Dim& k = values.shape().back();
  const Value left = first_columns(linalg(is_complete ? complete_u : u, a), k);
  const Value right = first_columns(adjoint(linalg(is_complete ? complete_vh : vh, a)), k);
  if (function == u || function == complete_u)
    return completed(y, left_vectors_tangent(left, values, right, da));
  const Value leading = left_vectors_tangent(right, values, left, adjoint(da));
  return adjoint(completed(adjoint(y), leading));
}

/// Golub and Pereyra's, which holds wherever the rank does not change.
Value pseudo_inverse_tangent(Value a, Value y, Value da) {
  const Value back = adjoint(da);
  const Value mirror = adjoint(y);
  const Value direct = matmul(matmul(y, da), y);
  const Value from_range = matmul(matmul(y, mirror), back);
  const Value from_kernel = matmul(matmul(back, mirror), y);
  const Value in_range = matmul(matmul(from_range, a), y);
  const Value in_rows = matmul(matmul(y, a), from_kernel);
  const Value beyond_range = from_range - in_range;
  const Value beyond_rows = from_kernel - in_rows;
  return (beyond_range + beyond_rows) - direct;
}

}  // namespace

Value matrix_derivative(MatrixFunction function, Value a, Value y, Value da) {
  const auto relative_growth = [&] { return inner(swap_last_axes(inverse(a)), da); };
  switch (function) {
    case cholesky: return cholesky_tangent(y, da);
    case is_singular: return {};
    case det: return inner(linalg(cofactors, a), da);
    case det_sign: return is_complex(a.element()) ? imaginary(relative_growth()) * y : Value();
    case log_det: return real(relative_growth());
    case cofactors: return cofactors_tangent(a, y, da);
    case eigh_values: {
      const Value vectors = linalg(eigh_vectors, a);
      return real(along_basis(vectors, hermitian(da), vectors));
    }
    case eigh_vectors: {
      const Value mixing = in_basis(y, hermitian(da), y);
      return matmul(y, over_gaps(mixing, linalg(eigh_values, a)));
    }
    case eig_values: {
      const Value vectors = linalg(eig_vectors, a);
      return diagonal_of(solve(vectors, matmul(convert(da, y.element()), vectors)));
    }
    case eig_vectors: return eig_vectors_tangent(a, y, da);
    case q: return QrTangents(a, y, da).of_q();
    case r: return QrTangents(a, linalg(q, a), da).of_r();
    case complete_q:
      return completed(y,
                       QrTangents(a, first_columns(y, min(rows_of(a), columns_of(a))), da).of_q());
    case singular_values: {
      const Value left = linalg(u, a);
      return real(along_basis(left, da, adjoint(linalg(vh, a))));
    }
    case pseudo_inverse: return pseudo_inverse_tangent(a, y, da);
    default: return singular_vectors_tangent(function, a, y, da);
  }
}

}  // namespace jit::primitives
