// Orthogonal decompositions, and what follows from singular values.
#include "frontend/linalg/matrix_call.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;
using ir::Values;
using enum ir::MatrixFunction;

constexpr MatrixCall::Form any_form = MatrixCall::Form::any;
constexpr MatrixCall::Form square_form = MatrixCall::Form::square;

Values qr_body(const Values& x, const MatrixOptions& options, const Site&) {
  const Value upper = ir::linalg(r, x[0]);
  if (!options.is_complete) return {ir::linalg(q, x[0]), upper};
  return {ir::linalg(complete_q, x[0]),
          ir::pad(upper, {x[0].shape(), ir::Shape(upper.rank(), 0), ir::Shape(upper.rank(), 1)})};
}

template <ir::MatrixFunction... Functions>
Values parts_body(const Values& x, const MatrixOptions& options, const Site&) {
  const Value a = options.part == linalg::triangle::upper ? ir::adjoint(x[0]) : x[0];
  return {ir::linalg(Functions, a)...};
}

Value tolerance_in(const Values& x) { return ir::reshape(x.back(), ir::batch_of(x[0])); }

Value rank_from(Value values, Value tolerance) {
  const ir::Axes last{values.rank() - 1};
  const Value least =
      ir::throughout(tolerance * ir::reduce(Op::maximum, values, last), values.shape());
  return ir::reduce(Op::add, ir::convert(ir::less(least, values), int64), last);
}

Value pseudo_inverse_of(const Values& x) {
  return x[0].builder().add(Op::linalg, {x[0], tolerance_in(x)}, pseudo_inverse);
}

Values rank_body(const Values& x, const MatrixOptions&, const Site& site) {
  const Value values = ir::linalg(singular_values, x[0]);
  ir::check_elements(ir::reduce(Op::minimum, ir::equal(values, values), {values.rank() - 1}), {},
                     {ir::Failure::Kind::linalg, std::string(site.op),
                      "the matrix holds a NaN or an infinity, and so has no rank"});
  return {rank_from(values, tolerance_in(x))};
}

Values pinv_body(const Values& x, const MatrixOptions&, const Site&) {
  return {pseudo_inverse_of(x)};
}

/// A product with an inverse leaves a larger residual than a solver does, and one step of
/// refinement removes that.
Values lstsq_body(const Values& x, const MatrixOptions&, const Site&) {
  const ir::Shape batch = common_batch(x[0], x[1]);
  const Value a = with_batch(x[0], batch);
  const Value b = with_batch(x[1], batch);
  const Value inverse = with_batch(pseudo_inverse_of(x), batch);
  const Value rough = ir::matmul(inverse, b);
  const Value refined = rough + ir::matmul(inverse, b - ir::matmul(a, rough));
  const Value miss = b - ir::matmul(a, refined);
  const Value values = ir::linalg(singular_values, x[0]);
  return {refined, ir::reduce(Op::add, ir::real(miss * ir::conj(miss)), {miss.rank() - 2}),
          rank_from(values, tolerance_in(x)), values};
}

}  // namespace

linalg::qr_result linalg::qr(const operand& a, qr_mode mode) {
  const Arrays parts =
      MatrixCall("qr", a, any_form).run(qr_body, {.is_complete = mode == qr_mode::complete});
  return {parts[0], parts[1]};
}

linalg::eig_result linalg::eigh(const operand& a, triangle part) {
  const Arrays parts =
      MatrixCall("eigh", a, square_form).run(parts_body<eigh_values, eigh_vectors>, {part});
  return {parts[0], parts[1]};
}

array linalg::eigvalsh(const operand& a, triangle part) {
  return MatrixCall("eigvalsh", a, square_form).run(parts_body<eigh_values>, {part})[0];
}

linalg::eig_result linalg::eig(const operand& a) {
  const Arrays parts = MatrixCall("eig", a, square_form).run(parts_body<eig_values, eig_vectors>);
  return {parts[0], parts[1]};
}

array linalg::eigvals(const operand& a) {
  return MatrixCall("eigvals", a, square_form).run(parts_body<eig_values>)[0];
}

linalg::svd_result linalg::svd(const operand& a, bool full_matrices) {
  const Arrays parts = MatrixCall("svd", a, any_form)
                           .run(full_matrices ? parts_body<complete_u, singular_values, complete_vh>
                                              : parts_body<u, singular_values, vh>);
  return {parts[0], parts[1], parts[2]};
}

array linalg::svdvals(const operand& a) {
  return MatrixCall("svdvals", a, any_form).run(parts_body<singular_values>)[0];
}

array linalg::matrix_rank(const operand& a, const std::optional<array>& rtol) {
  MatrixCall call("matrix_rank", a, any_form);
  call.add_tolerance(rtol);
  return call.run(rank_body)[0];
}

array linalg::pinv(const operand& a, const std::optional<array>& rtol) {
  MatrixCall call("pinv", a, any_form);
  call.add_tolerance(rtol);
  return call.run(pinv_body)[0];
}

linalg::lstsq_result linalg::lstsq(const operand& a, const operand& b,
                                   const std::optional<array>& rtol) {
  MatrixCall call("lstsq", a, b, any_form);
  call.add_tolerance(rtol);
  const Arrays parts = call.run(lstsq_body);
  return {parts[0], parts[1], parts[2], parts[3]};
}

}  // namespace jit
