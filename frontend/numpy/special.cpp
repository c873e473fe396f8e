#include <jit/special.h>

#include <numbers>

#include "frontend/ufunc.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// exp(-|x|), which cannot overflow. It is smooth on each side of 0, where `abs` would be flat.
Value decay(Value x, Value is_negative) {
  return ir::apply(Op::exp, ir::select(is_negative, x, -x));
}

Value logistic(Value x) {
  const Value is_negative = ir::less(x, 0);
  const Value small = decay(x, is_negative);
  const Value numerator = ir::select(is_negative, small, 1);
  return numerator / (1 + small);
}

Value smooth_ramp(Value x) {
  const Value is_negative = ir::less(x, 0);
  const Value ramp = ir::select(is_negative, 0, x);
  return ramp + ir::apply(Op::log1p, decay(x, is_negative));
}

/// The function is odd about 1/2. Near there the odds are close to 1, so their excess is used.
Value log_odds(Value p) {
  const Value is_upper = ir::less(0.5, p);
  const Value q = 1 - p;
  const Value lesser = ir::select(is_upper, q, p);
  const Value greater = ir::select(is_upper, p, q);
  const Value outer = ir::apply(Op::log, lesser / greater);
  const Value inner = ir::apply(Op::log1p, (2 * lesser - 1) / greater);
  const Value lower = ir::select(ir::less(lesser, 1.0 / 3), outer, inner);
  return ir::select(is_upper, -lower, lower);
}

/// erfc(t) / 2 at t = -x / sqrt(2). In the lower tail erfc magnifies the rounding of t by 2 t^2, so
/// what that lost is put back, by a bound on the slope of log(erfc(t)) that is close enough.
Value normal_probability(Value x) {
  constexpr double factor = -std::numbers::sqrt2 / 2;
  constexpr double factor_error = 4.833646656726457e-17;
  const double narrowing_error = factor - Scalar(factor).to(x.element()).as<double>();
  const Value t = x * factor;
  const Value product_error = x.builder().add(Op::fma, {x, ir::full_like(x, factor), -t});
  const Value lost = product_error + x * (narrowing_error + factor_error);
  const Value slope = t + ir::apply(Op::sqrt, t * t + 2);
  const Value is_tail = ir::less(0, t) & ir::less(t, 30);
  const Value excess = ir::apply(Op::stop_gradient, ir::select(is_tail, lost * slope, 0));
  const Value rough = ir::apply(Op::erfc, t);
  return (rough - rough * excess) * 0.5;
}

}  // namespace

array erf(const operand& x) { return unary("erf", x, in_real_floats, Op::erf); }
array erfc(const operand& x) { return unary("erfc", x, in_real_floats, Op::erfc); }
array erfinv(const operand& x) { return unary("erfinv", x, in_real_floats, Op::erfinv); }
array ndtr(const operand& x) {
  return unary("ndtr", x, in_real_floats, formula<normal_probability, as_accumulator>);
}
array ndtri(const operand& p) { return unary("ndtri", p, in_real_floats, Op::ndtri); }
array lgamma(const operand& x) { return unary("lgamma", x, in_real_floats, Op::lgamma); }
array gammaln(const operand& x) { return unary("gammaln", x, in_real_floats, Op::lgamma); }
array digamma(const operand& x) { return unary("digamma", x, in_real_floats, Op::digamma); }
array sigmoid(const operand& x) {
  return unary("sigmoid", x, in_real_floats, formula<logistic, as_accumulator>);
}
array expit(const operand& x) {
  return unary("expit", x, in_real_floats, formula<logistic, as_accumulator>);
}
array logit(const operand& p) {
  return unary("logit", p, in_real_floats, formula<log_odds, as_accumulator>);
}
array softplus(const operand& x) {
  return unary("softplus", x, in_real_floats, formula<smooth_ramp, as_accumulator>);
}

}  // namespace jit
