#include "tests/support/reference_special.h"

#include <array>
#include <cmath>
#include <numbers>

namespace tests {
namespace {

constexpr Number pi = std::numbers::pi_v<Number>;
constexpr Number sqrt2 = std::numbers::sqrt2_v<Number>;

Number erf_slope(Number y) { return 2 * std::numbers::inv_sqrtpi_v<Number> * std::exp(-y * y); }

/// Newton's method. Each step doubles the digits, so after a step this small none is left to gain.
Number refined(Number y, const auto& step_at) {
  Number step = inf;
  while (std::abs(step) > 1e-11L * std::abs(y)) {
    step = step_at(y);
    y -= step;
  }
  return y;
}

/// The y with erfc(y) = q, for q up to 1/2.
Number inverse_erfc(Number q) {
  if (q <= 0) return q == 0 ? inf : nan;
  return refined(std::sqrt(-std::log(q)), [&](Number y) {
    const Number tail = std::erfc(y);
    return std::log(q / tail) * tail / erf_slope(y);
  });
}

}  // namespace

Number exact_erfinv(Number x) {
  if (std::abs(x) > 0.5) return std::copysign(inverse_erfc(1 - std::abs(x)), x);
  if (x == 0) return x;
  return refined(x, [&](Number y) { return (std::erf(y) - x) / erf_slope(y); });
}

Number exact_ndtr(Number x) {
  const Number t = -x / sqrt2;
  if (std::isnan(t) || t <= 1 || t >= 100) return std::erfc(t) / 2;
  // One step of Newton's method on 2 t^2 = x^2 finds what rounding took from t.
  const Number square = x * x;
  const Number lost = (std::fma(-2 * t, t, square) + std::fma(x, x, -square)) / (4 * t);
  return (std::erfc(t) - (lost * erf_slope(t))) / 2;
}

Number exact_ndtri(Number p) {
  return sqrt2 * (p < 0.25 ? -inverse_erfc(2 * p) : exact_erfinv((2 * p) - 1));
}

Number exact_digamma(Number x) {
  if (x < 0) {
    const Number t = x - std::rint(x);
    if (t == 0) return nan;
    const Number cotangent =
        std::abs(t) < 0.25 ? 1 / std::tan(pi * t) : std::tan(pi * (std::copysign(0.5L, t) - t));
    return exact_digamma(1 - x) - (pi * cotangent);
  }
  if (x == 0 || std::isinf(x)) return x == 0 ? -1 / x : x;

  // The difference from the value at the root, which is 0.
  constexpr Number root_high = 1.4616321449683622;
  constexpr Number root_low = 9.5499954299656977152e-17L;
  constexpr Number root = root_high + root_low;
  constexpr int steps = 40;
  const Number distance = x - root_high - root_low;
  const Number log_ratio = std::log1p(distance / (root + steps));
  Number sum = log_ratio + (distance / (x + steps) / (root + steps) / 2);
  Number power = 1;
  int degree = 0;
  for (const Number coefficient :
       std::array{1.0L / 12, -1.0L / 120, 1.0L / 252, -1.0L / 240, 1.0L / 132}) {
    power /= (root + steps) * (root + steps);
    degree += 2;
    sum -= coefficient * power * std::expm1(-degree * log_ratio);
  }
  for (int k = steps - 1; k >= 0; --k) sum += distance / (x + k) / (root + k);
  return sum;
}

}  // namespace tests
