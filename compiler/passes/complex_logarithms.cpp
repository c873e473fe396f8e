#include "compiler/passes/complex_logarithms.h"

#include <cmath>
#include <limits>

namespace jit::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr double infinity = std::numeric_limits<double>::infinity();

Value has_infinity(Value x, Value y) {
  const Value is_wide = is_infinite(x);
  return is_wide | is_infinite(y);
}

/// The power of two that keeps the square of a complex number far from overflow and underflow.
class Rescaling {
 public:
  explicit Rescaling(const CompensatedParts& z)
      : size_(larger_part(z.real.value, z.imag.value)),
        unit_(size_.element() == float32 ? 8 : 64) {}

  [[nodiscard]] Value is_large() const { return less(std::ldexp(1.0, 5 * unit_), size_); }
  [[nodiscard]] Value is_small() const { return less(size_, std::ldexp(1.0, -5 * unit_)); }
  [[nodiscard]] Value exponent() const { return by_size(-12 * unit_, 0, 12 * unit_); }
  /// The power of two, itself raised to `power`.
  [[nodiscard]] Value factor(double power = 1) const {
    return by_size(std::exp2(-12 * unit_ * power), 1, std::exp2(12 * unit_ * power));
  }
  /// |z factor|^2
  [[nodiscard]] Compensated squared_magnitude(const CompensatedParts& z) const {
    const Value power = factor();
    const Compensated x = scaled(z.real, power);
    const Compensated y = scaled(z.imag, power);
    return x * x + y * y;
  }

 private:
  [[nodiscard]] Value by_size(double large, double middling, double small) const {
    return select(is_large(), large, select(is_small(), small, full_like(size_, middling)));
  }

  Value size_;
  int unit_;  ///< a sixteenth of the largest exponent
};

/// The square root of x + i|y|, for finite numbers.
CompensatedParts upper_root(const Compensated& x, Value y) {
  const Rescaling rescaling({x, y});
  const Compensated magnitude = sqrt(rescaling.squared_magnitude({x, y}));
  const Compensated sum = magnitude + scaled(abs(x), rescaling.factor());
  const Compensated greater = scaled(sqrt(scaled(sum, 0.5)), rescaling.factor(-0.5));
  const Compensated lesser = select(equal(greater.value, 0), greater, abs(y) / scaled(greater, 2));
  const Value is_left = less(x.value, 0);
  return {select(is_left, lesser, greater), select(is_left, greater, lesser)};
}

/// (|x|, |y|), or if that is infinitely far, a distant finite point in the same direction.
Parts first_quadrant(const Parts& z) {
  const Value is_far = has_infinity(z.real, z.imag);
  const auto part = [&](Value x) {
    return select(is_far, select(is_infinite(x), 0x1p1000, abs(x) * 0), abs(x));
  };
  return {part(z.real), part(z.imag)};
}

/// With asin(|x| + i|y|) = a + ib, the cosine and sine of a, each times cosh(b), and b itself.
struct Arcsine {
  Compensated cosine;
  Value sine;
  Value imag;
};

// Kahan, "Branch cuts for complex elementary functions". In this quadrant nothing cancels.
Arcsine arcsine_of(const Parts& z) {
  const Parts point = first_quadrant(z);
  const Value one = full_like(z.real, 1);
  // Far out, asinh(v) is ln(2v), and dividing z by 16 changes only that, by 4 ln(2).
  const Value is_far = less(0x1p100, larger_part(point.real, point.imag));
  const Value shrink = select(is_far, 1.0 / 16, one);
  const Value x = point.real * shrink;
  const Value y = point.imag * shrink;

  const CompensatedParts left = upper_root(Compensated(one) - x, y);
  const CompensatedParts right = upper_root(Compensated(one) + x, y);
  const Compensated cosine = left.real * right.real + left.imag * right.imag;
  const Compensated sinh = left.real * right.imag + left.imag * right.real;
  const Compensated exp = select(is_far, sinh, sinh + sqrt(sinh * sinh + one));
  const Value imag = rounded(log(exp, select(is_far, 5, full_like(one, 0))));

  // On the imaginary axis the angle is known, even if y is NaN.
  return {select(equal(z.real, 0), Compensated(one), cosine), x,
          select(has_infinity(z.real, z.imag), infinity, imag)};
}

Value arccosine_angle(const Arcsine& arcsine, const Parts& z) {
  return rounded(angle(arcsine.cosine, flip_sign(arcsine.sine, z.real)));
}

}  // namespace

Value larger_part(Value x, Value y) {
  const Value width = abs(x);
  return apply(Op::maximum, width, abs(y));
}

Parts rounded(const CompensatedParts& z) { return {rounded(z.real), rounded(z.imag)}; }

Parts complex_sqrt(const Parts& z) {
  const auto [x, y] = z;
  const Parts root = rounded(upper_root(x, y));
  const Value zero_or_nan = abs(y) * 0;
  const Value real =
      select(equal(x, infinity), x, select(equal(x, -infinity), zero_or_nan, root.real));
  const Value imag =
      select(equal(x, -infinity), -x, select(equal(x, infinity), zero_or_nan, root.imag));
  return {select(is_infinite(y), infinity, real), select(is_infinite(y), y, flip_sign(imag, y))};
}

CompensatedParts complex_log(const CompensatedParts& z) {
  const Value y = z.imag.value;
  const Rescaling rescaling(z);
  const Compensated real =
      scaled(log(rescaling.squared_magnitude(z), rescaling.exponent() * -2), 0.5);
  const Compensated imag = angle(z.imag, z.real);
  return {select(has_infinity(z.real.value, y), Compensated(full_like(y, infinity)), real),
          select(sign_bit(y), -imag, imag)};
}

Parts complex_asin(const Parts& z) {
  const Arcsine arcsine = arcsine_of(z);
  return {flip_sign(rounded(angle(arcsine.sine, arcsine.cosine)), z.real),
          flip_sign(arcsine.imag, z.imag)};
}

Parts complex_acos(const Parts& z) {
  const Arcsine arcsine = arcsine_of(z);
  return {arccosine_angle(arcsine, z), flip_sign(-arcsine.imag, z.imag)};
}

Parts complex_acosh(const Parts& z) {
  const Arcsine arcsine = arcsine_of(z);
  return {arcsine.imag, flip_sign(arccosine_angle(arcsine, z), z.imag)};
}

// ln(1 + 4x / |1 - z|^2) / 4 + i atan2(2y, 1 - |z|^2) / 2
Parts complex_atanh(const Parts& z) {
  const auto [x, y] = first_quadrant(z);
  const Value one = full_like(x, 1);
  const CompensatedParts gap{Compensated(one) - x, y};
  const Rescaling rescaling(gap);
  const Value shrink = select(rescaling.is_large(), rescaling.factor(), one);
  const Compensated ratio = scaled((x * shrink * 4) / rescaling.squared_magnitude(gap), shrink);
  // Beside the pole at 1 the ratio dwarfs 1, and its power of two goes straight to the logarithm.
  const Value exponent = select(rescaling.is_small(), rescaling.exponent() * 2, 0);
  const Value real =
      rounded(log(select(rescaling.is_small(), ratio, ratio + one), exponent)) * 0.25;

  const Compensated height = y * shrink;
  const Compensated width = scaled(gap.real, shrink) * scaled(Compensated(one) + x, shrink);
  const Value imag =
      rounded(angle(scaled(height, shrink * 2), normalised(width - height * height))) * 0.5;

  const Value on_axis = equal(z.real, 0);
  return {flip_sign(select(on_axis | has_infinity(z.real, z.imag), 0, real), z.real),
          flip_sign(select(is_infinite(z.imag), pi.value / 2, imag), z.imag)};
}

}  // namespace jit::passes
