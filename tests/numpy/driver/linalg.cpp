// Where a decomposition may choose signs or an order, a row gives products that do not show them.
#include "table.h"

namespace driver {

namespace linalg = jit::linalg;

READS(linalg::triangle) { return enumerator<linalg::triangle>(argument, {"L", "U"}); }
READS(linalg::qr_mode) { return enumerator<linalg::qr_mode>(argument, {"reduced", "complete"}); }

namespace {

array adjoint(const array& a) { return jit::conj(a).mT(); }

array scaled(const array& vectors, const array& values) {
  return vectors * jit::expand_dims(values, -2);
}

Arrays power_sums(const array& values) {
  return {jit::sum(values, -1), jit::sum(values * values, -1)};
}

Arrays eigh(const array& a, linalg::triangle part) {
  const auto [values, vectors] = linalg::eigh(a, part);
  return {values, matmul(scaled(vectors, values), adjoint(vectors)),
          matmul(adjoint(vectors), vectors)};
}

Arrays eig(const array& a) {
  const auto [values, vectors] = linalg::eig(a);
  Arrays results = power_sums(values);
  results.push_back(matmul(a, vectors) - scaled(vectors, values));
  results.push_back(linalg::vector_norm(vectors, -2));
  return results;
}

Arrays svd(const array& a, bool is_full) {
  const auto [u, s, vh] = linalg::svd(a, is_full);
  const jit::slice first(s.dim(-1));
  return {s, matmul(scaled(u(jit::ellipsis, first), s), vh(jit::ellipsis, first, jit::slice())),
          matmul(adjoint(u), u), matmul(vh, adjoint(vh))};
}

}  // namespace

Table linalg_table() {
  return {
      FUNCTION(linalg::cholesky, operand, linalg::triangle),
      FUNCTION(linalg::solve, operand, operand),
      FUNCTION(linalg::solve_triangular, operand, operand, linalg::triangle, bool),
      FUNCTION(linalg::inv, operand),
      FUNCTION(linalg::matrix_power, operand, int),
      FUNCTION(linalg::det, operand),
      FUNCTION(linalg::slogdet, operand),
      FUNCTION(linalg::qr, operand, linalg::qr_mode),
      row<array, linalg::triangle>("linalg::eigh", eigh),
      FUNCTION(linalg::eigvalsh, operand, linalg::triangle),
      row<array>("linalg::eig", eig),
      row<array>("linalg::eigvals", [](const array& a) { return power_sums(linalg::eigvals(a)); }),
      row<array, bool>("linalg::svd", svd),
      FUNCTION(linalg::svdvals, operand),
      FUNCTION(linalg::matrix_rank, operand, MaybeArray),
      FUNCTION(linalg::pinv, operand, MaybeArray),
      FUNCTION(linalg::lstsq, operand, operand, MaybeArray),
      FUNCTION(linalg::diagonal, operand, int),
      FUNCTION(linalg::trace, operand, int),
  };
}

}  // namespace driver
