#include "compiler/passes/compensated.h"

#include <array>
#include <limits>
#include <numbers>

namespace jit::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Constant third{1.0 / 3, 1.850371707708594e-17};
constexpr int mantissa_bits = 52;
constexpr int exponent_bias = 1023;

Value fma(Value a, Value b, Value c) { return a.builder().add(Op::fma, {a, b, c}); }

/// `sum + term` and `sum + factor * term`, for a term that may be empty.
Value plus(Value sum, Value term) { return term ? sum + term : sum; }
Value plus(Value sum, Value factor, Value term) { return term ? fma(factor, term, sum) : sum; }

Value error_or_zero(const Compensated& x) { return x.error ? x.error : full_like(x.value, 0); }

Value bits_of(Value x) { return bitcast(x, x.element() == float32 ? int32 : int64); }

/// 1 + q/3 + q^2/5 + ..., for |q| <= 0.03. At q = s^2 it is atanh(s) / s, and at -s^2 atan(s) / s.
Compensated odd_series(const Compensated& q) {
  Value tail = full_like(q.value, 1.0 / 25);
  for (int divisor = 23; divisor >= 5; divisor -= 2) tail = tail * q.value + 1.0 / divisor;
  return full_like(q.value, 1) + q * (third.like(tail) + tail * q.value);
}

}  // namespace

Compensated Constant::like(Value x) const {
  return {full_like(x, value), error == 0 ? Value() : full_like(x, error)};
}

Compensated Compensated::operator-() const { return {-value, error ? -error : Value()}; }

// Knuth's two-sum.
Compensated Compensated::add(const Compensated& a, const Compensated& b) {
  const Value sum = a.value + b.value;
  const Value part_of_b = sum - a.value;
  const Value lost_of_a = a.value - (sum - part_of_b);
  return {sum, plus(plus(lost_of_a + (b.value - part_of_b), a.error), b.error)};
}

// The product has a second use here, which keeps it from fusing into a later sum.
Compensated Compensated::multiply(const Compensated& a, const Compensated& b) {
  const Value product = a.value * b.value;
  return {product, plus(plus(fma(a.value, b.value, -product), a.value, b.error), b.value, a.error)};
}

Compensated Compensated::divide(const Compensated& a, const Compensated& b) {
  const Value quotient = a.value / b.value;
  const Value remainder = plus(fma(-quotient, b.value, a.value), a.error);
  return {quotient, plus(remainder, -quotient, b.error) / b.value};
}

Value rounded(const Compensated& x) {
  if (!x.error) return x.value;
  const Value counts = not_equal(x.error, 0);
  return select(counts & is_finite(x.error), x.value + x.error, x.value);
}

Compensated normalised(const Compensated& x) {
  if (!x.error) return x;
  const Value nearest = rounded(x);
  return {nearest, (x.value - nearest) + x.error};
}

Compensated scaled(const Compensated& x, const ir::Operand& power) {
  return {x.value * power, x.error ? x.error * power : Value()};
}

Compensated select(Value condition, const Compensated& if_true, const Compensated& if_false) {
  const Value value = select(condition, if_true.value, if_false.value);
  if (!if_true.error && !if_false.error) return value;
  const Value error = error_or_zero(if_true);
  return {value, select(condition, error, error_or_zero(if_false))};
}

Compensated abs(const Compensated& x) {
  return {abs(x.value), x.error ? flip_sign(x.error, x.value) : Value()};
}

Compensated sqrt(const Compensated& x) {
  const Value root = apply(Op::sqrt, x.value);
  const Value remainder = plus(fma(-root, root, x.value), x.error);
  return {root, remainder / (root + root)};
}

Value power_of_two(Value n) {
  // Adding 2^52 leaves a whole number in the low bits of the mantissa.
  return bitcast(bits_of(n + (0x1p52 + exponent_bias)) << mantissa_bits, float64);
}

Compensated small_expm1(const Compensated& x) {
  // Taylor's series: x + x^2/2 (1 + x/3 (1 + x/4 (...))), with the brackets multiplied out.
  constexpr int degree = 15;
  double coefficient = 1;
  for (int n = 3; n <= degree; ++n) coefficient /= n;
  Value tail = full_like(x.value, coefficient);
  for (int n = degree; n > 3; --n) {
    coefficient *= n;
    tail = tail * x.value + coefficient;
  }
  const Compensated bracket = Compensated(full_like(tail, 1)) + tail * x.value;
  return x + scaled(x * x, 0.5) * bracket;
}

Compensated log(const Compensated& x, Value exponent) {
  // x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const auto lowest = static_cast<std::int64_t>(ir::Scalar(std::numbers::sqrt2 / 2).bits());
  const Value n = convert(convert((bits_of(x.value) - lowest) >> mantissa_bits, int32), float64);
  const Compensated f = normalised(scaled(x, power_of_two(-n)) - full_like(n, 1));

  // ln(1 + f) = 2 atanh(s), with s = f / (2 + f). Halving f would round it if it is subnormal.
  const Compensated twice_s = f / (scaled(f, 0.5) + full_like(n, 1));
  const Compensated result =
      ln2.like(n) * (n + exponent) + twice_s * odd_series(scaled(twice_s * twice_s, 0.25));

  const Value is_zero = equal(x.value, 0);
  return select(logical_not(is_zero) & is_finite(x.value), result,
                Compensated(select(is_zero, -infinity, x.value)));
}

Compensated angle(const Compensated& y, const Compensated& x) {
  static constexpr std::array<Constant, 4> atan_of_quarters = {
      {{0.24497866312686414, 1.0698755618734451e-17},
       {0.4636476090008061, 2.2698777452961687e-17},
       {0.6435011087932844, 1.5834785051444286e-17},
       {pi.value / 4, pi.error / 4}}};
  const Compensated height = abs(y);
  const Compensated width = abs(x);
  const Value zero = full_like(x.value, 0);
  const Value one = full_like(x.value, 1);

  const Value is_steep = less(width.value, height.value);
  const Compensated lesser = select(is_steep, width, height);
  const Compensated greater = select(is_steep, height, width);
  const Value is_origin = equal(height.value + width.value, 0);
  const Value is_corner = is_infinite(height.value) & is_infinite(width.value);
  const Compensated ratio = lesser / greater;
  const Compensated slope{select(is_origin, zero, select(is_corner, one, ratio.value)),
                          select(is_finite(ratio.error), ratio.error, zero)};

  // atan(t) = atan(c) + atan((t - c) / (1 + t c)), where c is the nearest quarter.
  const Value quarters = apply(Op::rint, slope.value * 4);
  Compensated known = zero;
  for (std::size_t i = 0; i < atan_of_quarters.size(); ++i)
    known = select(equal(quarters, i + 1), atan_of_quarters[i].like(one), known);
  const Value c = quarters * 0.25;
  const Compensated s = Compensated(slope.value - c, slope.error) / (slope * c + one);
  const Compensated octant = known + s * odd_series(-(s * s));

  const Compensated quadrant = select(is_steep, scaled(pi.like(one), 0.5) - octant, octant);
  return select(sign_bit(x.value), pi.like(one) - quadrant, quadrant);
}

Value abs(Value x) { return apply(Op::abs, x); }

Value is_finite(Value x) { return less(abs(x), infinity); }

Value is_infinite(Value x) { return equal(abs(x), infinity); }

Value sign_bit(Value x) { return less(bits_of(x), 0); }

Value flip_sign(Value x, Value sign) {
  const Value bits = bits_of(sign);
  const Value top = bits & full_like(bits, ir::Scalar::lowest(bits.element()));
  return bitcast(bits_of(x) ^ top, x.element());
}

Value logical_not(Value x) { return apply(Op::bitwise_not, x); }

}  // namespace jit::passes
