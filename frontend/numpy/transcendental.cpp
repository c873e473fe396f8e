// Roots, exponentials, logarithms, and the trigonometric and hyperbolic functions.
#include <numbers>

#include <jit/elementwise.h>

#include "frontend/ufunc.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// For a formula whose terms can cancel.
dtype in_full_precision(dtype) { return float64; }

/// high + log(1 + exp(low - high)), in the base of `Exp`.
template <Op Exp>
Value log_of_sum(Value a, Value b) {
  constexpr double log_of_base = Exp == Op::exp ? 1 : std::numbers::ln2;
  // Either order gives the same smooth function, so a tie needs no care from the derivatives.
  const Value is_ascending = ir::less(a, b);
  const Value high = ir::select(is_ascending, b, a);
  const Value low = ir::select(is_ascending, a, b);
  const Value gap = low - high;
  const Value exponent = gap * log_of_base;
  const Value ratio = ir::apply(Op::exp, exponent);
  // The exponential magnifies the rounding of a wide gap, so what that lost is put back.
  Value lost = low - gap - high;
  if constexpr (Exp == Op::exp2) {
    constexpr double ln2_error = 2.3190468138462996e-17;
    const Value rounding =
        a.builder().add(Op::fma, {gap, ir::full_like(a, log_of_base), -exponent});
    lost = lost + (rounding + gap * ln2_error) * std::numbers::log2e;
  }
  const Value correction = ir::select(is_finite(gap), lost * ratio / (1 + ratio), 0);
  const Value increment = ir::apply(Op::log1p, ratio) / log_of_base;
  const Value sum = high + ir::apply(Op::stop_gradient, correction) + increment;
  const Value are_one_infinity = ir::equal(a, b) & is_infinite(a);
  return ir::select(are_one_infinity, (a + b) * 0.5, sum);
}

/// sin(pi r) / (pi r) for |r| <= 1/2. Unlike the quotient, the series has derivatives at 0.
Value central_sinc(Value r) {
  const int terms = r.element() == float32 ? 7 : 11;
  const Value square = r * r;
  Value sum = ir::full_like(r, 1);
  for (int k = terms - 1; k > 0; --k) sum = 1 - square * (pi * pi / (2 * k * (2 * k + 1))) * sum;
  return sum;
}

Value normalized_sinc(Value x) {
  if (is_complex(x.element())) {
    const Value turn = x * pi;
    const Value quotient = ir::apply(Op::sin, turn) / turn;
    return ir::select(ir::equal(x, 0), 1 - turn * turn * (1.0 / 6), quotient);
  }
  // Whole turns come off before pi comes in, which is exact.
  const Value n = ir::apply(Op::rint, x);
  const Value r = x - n;
  const Value is_even = ir::equal(ir::apply(Op::rint, n * 0.5) * 2, n);
  const Value envelope = ir::select(ir::equal(n, 0), 1, ir::select(is_even, r, -r) / x);
  return central_sinc(r) * envelope;
}

Value to_radians(Value x) { return x * (pi / 180); }
Value to_degrees(Value x) { return x * (180 / pi); }

}  // namespace

array sqrt(const operand& x) { return unary("sqrt", x, in_floats, Op::sqrt); }
array cbrt(const operand& x) { return unary("cbrt", x, in_real_floats, Op::cbrt); }
array hypot(const operand& a, const operand& b) {
  return binary_on_floats("hypot", a, b, Op::hypot);
}
array exp(const operand& x) { return unary("exp", x, in_floats, Op::exp); }
array exp2(const operand& x) { return unary("exp2", x, in_floats, Op::exp2); }
array expm1(const operand& x) { return unary("expm1", x, in_floats, Op::expm1); }
array log(const operand& x) { return unary("log", x, in_floats, Op::log); }
array log2(const operand& x) { return unary("log2", x, in_floats, Op::log2); }
array log10(const operand& x) { return unary("log10", x, in_floats, Op::log10); }
array log1p(const operand& x) { return unary("log1p", x, in_floats, Op::log1p); }
array logaddexp(const operand& a, const operand& b) {
  return binary_on_floats("logaddexp", a, b, formula<log_of_sum<Op::exp>, in_full_precision>);
}
array logaddexp2(const operand& a, const operand& b) {
  return binary_on_floats("logaddexp2", a, b, formula<log_of_sum<Op::exp2>, in_full_precision>);
}

array sin(const operand& x) { return unary("sin", x, in_floats, Op::sin); }
array cos(const operand& x) { return unary("cos", x, in_floats, Op::cos); }
array tan(const operand& x) { return unary("tan", x, in_floats, Op::tan); }
array arcsin(const operand& x) { return unary("arcsin", x, in_floats, Op::asin); }
array asin(const operand& x) { return unary("asin", x, in_floats, Op::asin); }
array arccos(const operand& x) { return unary("arccos", x, in_floats, Op::acos); }
array acos(const operand& x) { return unary("acos", x, in_floats, Op::acos); }
array arctan(const operand& x) { return unary("arctan", x, in_floats, Op::atan); }
array atan(const operand& x) { return unary("atan", x, in_floats, Op::atan); }
array arctan2(const operand& a, const operand& b) {
  return binary_on_floats("arctan2", a, b, Op::atan2);
}
array atan2(const operand& a, const operand& b) {
  return binary_on_floats("atan2", a, b, Op::atan2);
}

array sinh(const operand& x) { return unary("sinh", x, in_floats, Op::sinh); }
array cosh(const operand& x) { return unary("cosh", x, in_floats, Op::cosh); }
array tanh(const operand& x) { return unary("tanh", x, in_floats, Op::tanh); }
array arcsinh(const operand& x) { return unary("arcsinh", x, in_floats, Op::asinh); }
array asinh(const operand& x) { return unary("asinh", x, in_floats, Op::asinh); }
array arccosh(const operand& x) { return unary("arccosh", x, in_floats, Op::acosh); }
array acosh(const operand& x) { return unary("acosh", x, in_floats, Op::acosh); }
array arctanh(const operand& x) { return unary("arctanh", x, in_floats, Op::atanh); }
array atanh(const operand& x) { return unary("atanh", x, in_floats, Op::atanh); }

array sinc(const operand& x) {
  return unary("sinc", x, in_quotients, formula<normalized_sinc, as_accumulator>);
}
array deg2rad(const operand& x) {
  return unary("deg2rad", x, in_real_floats, formula<to_radians, as_accumulator>);
}
array radians(const operand& x) {
  return unary("radians", x, in_real_floats, formula<to_radians, as_accumulator>);
}
array rad2deg(const operand& x) {
  return unary("rad2deg", x, in_real_floats, formula<to_degrees, as_accumulator>);
}
array degrees(const operand& x) {
  return unary("degrees", x, in_real_floats, formula<to_degrees, as_accumulator>);
}

}  // namespace jit
