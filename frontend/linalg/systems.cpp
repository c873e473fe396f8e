// What elimination and substitution give.
#include <jit/creation.h>
#include <jit/matrices.h>

#include "frontend/linalg/matrix_call.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"

namespace jit {
namespace {

using namespace frontend;
using ir::MatrixFunction;
using ir::Op;
using ir::Part;
using ir::Value;
using ir::Values;
using linalg::triangle;

constexpr MatrixCall::Form square_form = MatrixCall::Form::square;

Value all_along_last(Value x) { return ir::reduce(Op::minimum, x, {x.rank() - 1}); }

Values cholesky_body(const Values& x, const MatrixOptions& options, const Site& site) {
  const auto oriented = [&](Value a) {
    return options.part == triangle::upper ? ir::adjoint(a) : a;
  };
  const Value factor = ir::linalg(MatrixFunction::cholesky, oriented(x[0]));
  const Value is_definite = all_along_last(ir::less(0, ir::real(ir::diagonal_of(factor))));
  return {
      guarded_by(is_definite, oriented(factor), options.outcome, site, "not positive definite")};
}

/// A matrix is factored once, however many right-hand sides it is broadcast to.
Value solution(Value a, Value b, Part part, linalg::on_failure outcome, const Site& site) {
  const ir::Shape batch = common_batch(a, b);
  const int rank = static_cast<int>(batch.size());
  const int missing = rank + 2 - a.rank();
  ir::Axes own;
  ir::Shape stretched = ir::batch_of(a);
  for (int axis = missing; axis < rank; ++axis) {
    if (stretched[axis - missing] == 1) continue;
    own.push_back(axis);
    stretched[axis - missing] = batch[axis];
  }
  a = ir::reshape(with_batch(a, stretched),
                  ir::join(ir::pick(batch, own), {ir::rows_of(a), ir::rows_of(a)}));
  const ir::Axes order = ir::join(ir::join(ir::other_axes(own, rank), own), {rank, rank + 1});
  const Value x = ir::solve_shared(a, ir::transpose(with_batch(b, batch), order), part);

  const Value is_regular =
      part == Part::whole ? ir::apply(Op::bitwise_not, ir::linalg(MatrixFunction::is_singular, a))
                          : all_along_last(ir::not_equal(ir::diagonal_of(a), 0));
  return guarded_by(ir::reshape(is_regular, stretched),
                    ir::transpose(x, ir::inverse_permutation(order)), outcome, site, "singular");
}

Values solve_body(const Values& x, const MatrixOptions& options, const Site& site) {
  return {solution(x[0], x.size() > 1 ? x[1] : ir::identity_like(x[0]), Part::whole,
                   options.outcome, site)};
}

Values triangular_body(const Values& x, const MatrixOptions& options, const Site& site) {
  Value a = x[0];
  if (options.has_unit_diagonal) {
    const Value ones = ir::full_like(a, 1);
    a = ir::select(ir::on_diagonal(a.builder(), a.shape()), ones, a);
  }
  return {solution(a, x[1], options.part == triangle::lower ? Part::lower : Part::upper,
                   options.outcome, site)};
}

Values det_body(const Values& x, const MatrixOptions&, const Site&) {
  return {ir::linalg(MatrixFunction::det, x[0])};
}

Values slogdet_body(const Values& x, const MatrixOptions&, const Site&) {
  return {ir::linalg(MatrixFunction::det_sign, x[0]), ir::linalg(MatrixFunction::log_det, x[0])};
}

}  // namespace

array linalg::cholesky(const operand& a, triangle part, on_failure outcome) {
  return MatrixCall("cholesky", a, square_form).run(cholesky_body, {part, outcome})[0];
}

array linalg::solve(const operand& a, const operand& b, on_failure outcome) {
  return MatrixCall("solve", a, b, square_form).run(solve_body, {.outcome = outcome})[0];
}

array linalg::solve_triangular(const operand& a, const operand& b, triangle part,
                               bool unit_diagonal, on_failure outcome) {
  return MatrixCall("solve_triangular", a, b, square_form)
      .run(triangular_body, {part, outcome, unit_diagonal})[0];
}

array linalg::inv(const operand& a, on_failure outcome) {
  return MatrixCall("inv", a, square_form).run(solve_body, {.outcome = outcome})[0];
}

array linalg::det(const operand& a) { return MatrixCall("det", a, square_form).run(det_body)[0]; }

linalg::slogdet_result linalg::slogdet(const operand& a) {
  const Arrays parts = MatrixCall("slogdet", a, square_form).run(slogdet_body);
  return {parts[0], parts[1]};
}

array linalg::matrix_power(const operand& a, std::int64_t exponent) {
  const Composite call("matrix_power", a);
  UnaryCall("matrix_power", a).require_axes(2);
  array factor = call.input(a);
  const ir::Shape sizes = type_of(factor, call.site).shape;
  require_sizes(call.site, same(sizes.back(), sizes[sizes.size() - 2]),
                "it takes square matrices, not shape {}", sizes);
  if (exponent == 0) return broadcast_to(eye(factor.dim(-1), factor.dtype()), factor.shape());
  if (exponent < 0) factor = inv(factor.astype(call.as_quotient(factor.dtype())));
  std::optional<array> product;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t left = exponent < 0 ? -bits : bits;; factor = matmul(factor, factor)) {
    if (left % 2 == 1) product = product ? matmul(*product, factor) : factor;
    left /= 2;
    if (left == 0) return product.value_or(factor);
  }
}

array linalg::diagonal(const operand& a, std::int64_t k) { return jit::diagonal(a, k, -2, -1); }

array linalg::trace(const operand& a, std::int64_t k, std::optional<dtype> type) {
  return jit::trace(a, k, -2, -1, type);
}

}  // namespace jit
