#include "compiler/passes/complex_exponentials.h"

#include <cmath>
#include <limits>

namespace jit::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The product of a number and two more factors. It may be beyond the floats, and yet come back
/// among them when it is multiplied by a sine.
struct Growth {
  Compensated size;
  Value second;
  Value third;

  [[nodiscard]] Value times(const Compensated& x) const {
    return rounded(size * x) * second * third;
  }
};

/// size 2^exponent
Growth growth_of(const Compensated& size, Value exponent) {
  const Value part = apply(Op::trunc, exponent * (1.0 / 3));
  const Value factor = power_of_two(part);
  return {scaled(size, power_of_two(exponent - part * 2)), factor, factor};
}

/// (1 + excess) 2^exponent
struct Exponential {
  Compensated excess;
  Value exponent;

  [[nodiscard]] Growth growth() const {
    return growth_of(excess + full_like(exponent, 1), exponent);
  }
  [[nodiscard]] Compensated less_one() const {
    const Value power = power_of_two(exponent);
    return scaled(excess, power) + (Compensated(power) - full_like(power, 1));
  }
};

Value clamped(Value x, double limit) {
  const Value above = apply(Op::maximum, x, full_like(x, -limit));
  return apply(Op::minimum, above, full_like(x, limit));
}

/// Past this many doublings, the smallest float has overflowed.
constexpr double most_doublings = 2200;

Exponential exponential(const Compensated& x) {
  const Value near = clamped(x.value, most_doublings * ln2.value);
  const Value n = apply(Op::rint, near * log2e.value);
  const Compensated argument = x.error ? select(equal(near, x.value), x, Compensated(near)) : near;
  return {small_expm1(normalised(argument - ln2.like(n) * n)), n};
}

/// The cosine and sine of y. The library's are least accurate near 1, so the larger of the two
/// takes a correction that puts the point on the unit circle.
CompensatedParts turn(const Compensated& y) {
  const Value cosine = apply(Op::cos, y.value);
  const Value sine = apply(Op::sin, y.value);
  const Value is_flat = less(abs(sine), abs(cosine));
  const Value larger = select(is_flat, cosine, sine);
  const Value smaller = select(is_flat, sine, cosine);
  const Compensated rest = full_like(sine, 1) - Compensated(larger) * larger;
  const Compensated shortfall = rest - Compensated(smaller) * smaller;
  const Value lift = (shortfall.value + shortfall.error) / (larger + larger);
  const Value cosine_error = select(is_flat, lift, 0);
  const Value sine_error = select(is_flat, 0, lift);
  if (!y.error) return {{cosine, cosine_error}, {sine, sine_error}};
  // A first-order correction that is not small would take the point off the circle again.
  const Value step = select(less(abs(y.error), 0x1p-27), y.error, 0);
  return {{cosine, cosine_error - sine * step}, {sine, sine_error + cosine * step}};
}

/// e^x (cos y + i sin y), given e^x.
Parts polar(const Growth& growth, Value x, const Compensated& y) {
  const auto [cosine, sine] = turn(y);
  const Value has_no_angle = logical_not(is_finite(y.value));
  const Value vanishes = has_no_angle & equal(x, -infinity);
  const Value real = select(has_no_angle & equal(x, infinity), x, growth.times(cosine));
  const Value imag = select(equal(y.value, 0), y.value, growth.times(sine));
  return {select(vanishes, 0, real), select(vanishes, flip_sign(full_like(x, 0), y.value), imag)};
}

/// sinh|x| and cosh|x|, each over 2^exponent.
struct Hyperbolic {
  Compensated sinh;
  Compensated cosh;
  Value exponent;
};

Hyperbolic hyperbolic(Value x) {
  const auto [excess, n] = exponential(abs(x));
  // From here on e^-x no longer counts, and both functions only double.
  const Value near = apply(Op::minimum, n, full_like(n, 40));
  const Value one = full_like(x, 1);
  const Compensated less_one = Exponential{excess, near}.less_one();
  const Compensated exp = less_one + one;
  const Compensated half = full_like(x, 0.5);
  const Compensated half_inverse = half / exp;
  return {less_one * (half + half_inverse), scaled(exp, 0.5) + half_inverse, n - near};
}

/// `product`, unless a factor of it, `x` or `y`, is zero: that wins over an infinity or a NaN.
Value zero_wins(Value product, Value x, Value y) {
  const Value is_zero = equal(x, 0);
  return select(is_zero | equal(y, 0), flip_sign(flip_sign(full_like(x, 0), x), y), product);
}

Value is_infinite_without_angle(const Parts& z) {
  const Value is_far = is_infinite(z.real);
  return is_far & logical_not(is_finite(z.imag));
}

}  // namespace

Parts complex_exp(const Parts& z) {
  const Value x = z.real;
  // e^step is near the largest float. It comes first, so that a subnormal sine loses no digits.
  const double step = x.element() == float32 ? 88 : 709;
  const Value one = full_like(x, 1);
  const Value stride = full_like(x, std::exp(step));
  const Value is_large = less(step, x);
  const Value is_huge = less(2 * step, x);
  const Value rest = apply(Op::exp, select(is_huge, x - 2 * step, select(is_large, x - step, x)));
  return polar(
      {select(is_large, stride, rest), select(is_large, rest, one), select(is_huge, stride, one)},
      x, z.imag);
}

Parts complex_exp(const CompensatedParts& z) {
  return polar(exponential(normalised(z.real)).growth(), z.real.value, normalised(z.imag));
}

Parts complex_exp2(const Parts& z) {
  const Value x = clamped(z.real, most_doublings);
  const Value n = apply(Op::rint, x);
  const Exponential power{small_expm1(ln2.like(x) * (x - n)), n};
  return polar(power.growth(), z.real, ln2.like(x) * z.imag);
}

// The real part is (e^x - 1) cos y - (1 - cos y), of which neither term loses digits near 0.
Parts complex_expm1(const Parts& z) {
  const Value one = full_like(z.real, 1);
  const Exponential power = exponential(z.real);
  const Parts exp = polar(power.growth(), z.real, z.imag);
  const auto [cosine, sine] = turn(z.imag);
  const Compensated versine =
      select(ir::less(0.5, cosine.value), sine * sine / (one + cosine), one - cosine);
  const Value real = select(equal(z.real, 0), z.real - rounded(versine),
                            rounded(power.less_one() * cosine - versine));
  return {select(less(abs(z.real), 700), real, exp.real - 1), exp.imag};
}

Parts complex_sinh(const Parts& z) {
  const auto [x, y] = z;
  const auto [sinh, cosh, exponent] = hyperbolic(x);
  const auto [cosine, sine] = turn(y);
  const Value real =
      zero_wins(flip_sign(growth_of(sinh, exponent).times(cosine), x), x, cosine.value);
  return {select(is_infinite_without_angle(z), x, real),
          select(equal(y, 0), y, growth_of(cosh, exponent).times(sine))};
}

Parts complex_cosh(const Parts& z) {
  const auto [x, y] = z;
  const auto [sinh, cosh, exponent] = hyperbolic(x);
  const auto [cosine, sine] = turn(y);
  return {select(is_infinite_without_angle(z), infinity, growth_of(cosh, exponent).times(cosine)),
          zero_wins(flip_sign(growth_of(sinh, exponent).times(sine), x), x, sine.value)};
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in terms of t = tan y.
Parts complex_tanh(const Parts& z) {
  const auto [x, y] = z;
  const Value one = full_like(x, 1);
  const auto [sinh, cosh, exponent] = hyperbolic(x);
  const Compensated tangent = apply(Op::tan, y);
  const Compensated secant_squared = tangent * tangent + one;
  const Compensated stretched = secant_squared * sinh;
  const Compensated denominator = stretched * sinh + one;
  const Value real = rounded(stretched * cosh / denominator);
  const Value decay = power_of_two(-apply(Op::minimum, exponent, full_like(x, 1000)));
  const Value imag = rounded(tangent / denominator) * decay * decay;

  const Value is_flat = is_infinite_without_angle(z);
  return {flip_sign(select(is_flat, one, select(equal(x, 0), 0, real)), x),
          select(is_flat | equal(y, 0), flip_sign(full_like(y, 0), y), imag)};
}

}  // namespace jit::passes
