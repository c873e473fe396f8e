// Linear algebra on the matrices in the last two axes. Integers and bools count as floats.
#pragma once

#include <cstdint>
#include <optional>

#include <jit/array.h>
#include <jit/manipulation.h>
#include <jit/products.h>
#include <jit/tree.h>

namespace jit::linalg {

/// What a matrix that is singular, or not positive definite, leads to: a `linalg_error`, or NaNs.
enum class on_failure : bool { raise, nan };

/// The half of a matrix that is read, with its diagonal.
enum class triangle : bool { lower, upper };

/// The triangular `L` of a positive definite `L @ Lᴴ`, or the `U` of `Uᴴ @ U`.
array cholesky(const operand& a, triangle part = triangle::lower,
               on_failure outcome = on_failure::raise);
inline array cholesky(const operand& a, on_failure outcome) {
  return cholesky(a, triangle::lower, outcome);
}

/// The `x` for which `a @ x` is `b`, which is one vector, or matrices whose batch axes broadcast.
array solve(const operand& a, const operand& b, on_failure outcome = on_failure::raise);
/// The same for one triangle of `a`, whose diagonal may be taken as ones.
array solve_triangular(const operand& a, const operand& b, triangle part,
                       bool unit_diagonal = false, on_failure outcome = on_failure::raise);
inline array solve_triangular(const operand& a, const operand& b, triangle part,
                              on_failure outcome) {
  return solve_triangular(a, b, part, false, outcome);
}
/// The inverse.
array inv(const operand& a, on_failure outcome = on_failure::raise);
/// The product of so many copies of `a`, or of its inverse if that is negative.
array matrix_power(const operand& a, std::int64_t exponent);

/// The determinant.
array det(const operand& a);

struct slogdet_result {
  array sign;
  array logabsdet;
};
JIT_TREE(slogdet_result, sign, logabsdet);

/// The determinant as `sign * exp(logabsdet)`, which does not overflow.
slogdet_result slogdet(const operand& a);

/// Whether `Q` has as many columns as `a`, if that is fewer than its rows, or is square.
enum class qr_mode : bool { reduced, complete };

struct qr_result {
  array Q;
  array R;
};
JIT_TREE(qr_result, Q, R);

/// Orthonormal columns `Q` and an upper triangular `R`, whose product is `a`.
qr_result qr(const operand& a, qr_mode mode = qr_mode::reduced);

struct eig_result {
  array eigenvalues;
  array eigenvectors;
};
JIT_TREE(eig_result, eigenvalues, eigenvectors);

/// The ascending eigenvalues of a symmetric or Hermitian matrix, and their vectors as columns.
eig_result eigh(const operand& a, triangle part = triangle::lower);
/// Those eigenvalues alone.
array eigvalsh(const operand& a, triangle part = triangle::lower);
/// The eigenvalues of any square matrix, in no order, and their vectors; both are complex.
eig_result eig(const operand& a);
/// Those eigenvalues alone.
array eigvals(const operand& a);

struct svd_result {
  array U;
  array S;
  array Vh;
};
JIT_TREE(svd_result, U, S, Vh);

/// Descending singular values, with vectors that are completed to square matrices or are not.
svd_result svd(const operand& a, bool full_matrices = true);
/// Those singular values alone.
array svdvals(const operand& a);

// Below, a singular value counts if it exceeds `rtol` times the largest. The default is the dtype's
// epsilon times the longer side.

/// How many singular values count.
array matrix_rank(const operand& a, const std::optional<array>& rtol = none);
/// The Moore-Penrose pseudo-inverse.
array pinv(const operand& a, const std::optional<array>& rtol = none);

struct lstsq_result {
  array x;
  array residuals;  ///< the sum of squares in each column, whatever the rank
  array rank;
  array singular_values;
};
JIT_TREE(lstsq_result, x, residuals, rank, singular_values);

/// The shortest `x` that brings `a @ x` nearest to `b`, which is given as to `solve`.
lstsq_result lstsq(const operand& a, const operand& b, const std::optional<array>& rtol = none);

/// Diagonal `k` of each matrix.
array diagonal(const operand& a, std::int64_t k = 0);
/// Its sum.
array trace(const operand& a, std::int64_t k = 0, std::optional<dtype> type = none);

using jit::cross;
using jit::matmul;
using jit::matrix_transpose;
using jit::outer;
using jit::tensordot;
using jit::vecdot;

}  // namespace jit::linalg
