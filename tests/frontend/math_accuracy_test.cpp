// The worst error of every real math function, in ulp. docs/accuracy.md has the results.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/math_functions.h"
#include "tests/support/reference_special.h"

namespace tests {
namespace {

struct Case {
  double x = 0;
  double y = 0;
  double error = 0;
};

using Cases = std::vector<Case>;

Number spacing(const jit::float_info& format, Number x) {
  const int binade =
      std::ilogb(std::clamp<Number>(std::abs(x), format.smallest_normal, format.max));
  return std::ldexp(Number{format.eps}, binade);
}

/// Infinity counts as the float after the greatest. Where the exact value is infinite or NaN, or is
/// a zero at zero, nothing else will do.
double error_in_ulp(const MathFunction& function, const jit::float_info& format, Case at,
                    Number actual) {
  const Number exact = function.exact(at.x, at.y);
  if (std::isnan(exact) || std::isnan(actual))
    return std::isnan(exact) && std::isnan(actual) ? 0 : inf;
  if (std::isinf(exact) || (exact == 0 && at.x == 0))
    return actual == exact && std::signbit(actual) == std::signbit(exact) ? 0 : inf;
  Number unit = spacing(format, exact);
  if (function.cancelling_terms)
    unit = std::max(unit, ulp(float64, function.cancelling_terms(at.x, at.y)));
  const Number beyond = format.max + spacing(format, format.max);
  const Number distance = std::clamp(actual, -beyond, beyond) - std::clamp(exact, -beyond, beyond);
  return static_cast<double>(std::abs(distance) / unit);
}

/// Rounds the operands to `type`, and returns the few cases with the greatest errors, worst first.
Cases worst_of(const MathFunction& function, dtype type, const Cases& cases) {
  const auto column = [&](double Case::* member) {
    std::vector<double> values;
    for (const Case& each : cases) values.push_back(each.*member);
    return jit::asarray(values).astype(type);
  };
  const array first = column(&Case::x);
  const array second = column(&Case::y);
  const array result = function.call(first, second);
  REQUIRE(result.dtype() == type);

  const auto x = first.to_vector<double>();
  const auto y = second.to_vector<double>();
  const auto actual = result.to_vector<double>();
  const jit::float_info format = jit::finfo(type);
  Cases worst(16, {.error = -1});
  for (std::size_t i = 0; i < x.size(); ++i) {
    Case each{x[i], y[i]};
    each.error = error_in_ulp(function, format, each, actual[i]);
    if (each.error <= worst.back().error) continue;
    if (std::ranges::any_of(worst, [&](Case old) { return old.error == each.error; })) continue;
    worst.back() = each;
    std::ranges::sort(worst, std::greater(), &Case::error);
  }
  return worst;
}

/// A number that shares from `least` to `most` leading bits with `x`.
double close_to(Number x, int least, int most, Random& random) {
  const double offset = random.between(-1, 1);
  return static_cast<double>(x + std::ldexp(x * offset, -least - random.below(most - least + 1)));
}

double draw(const MathFunction& function, dtype type, Random& random) {
  static const Numbers common_landmarks = {-1, 0.5, 1};
  const auto word = [&] { return static_cast<std::uint32_t>(random.below(std::int64_t{1} << 32)); };
  switch (random.below(6)) {
    case 0:
      if (type == float32) return std::bit_cast<float>(word());
      return std::bit_cast<double>(std::array{word(), word()});
    case 1: return std::exp2(random.between(-60, 30)) * (random.one_in(2) ? 1 : -1);
    case 2: return random.between(-1, 1);
    case 3: return random.between(-1, 1) * std::exp2(random.between(1, 10));
    default:
      const bool is_own = !function.landmarks.empty() && !random.one_in(4);
      const Numbers& landmarks = is_own ? function.landmarks : common_landmarks;
      return close_to(landmarks[random.below(std::ssize(landmarks))], 0, type == float32 ? 25 : 54,
                      random);
  }
}

Case with_partner(const MathFunction& function, dtype type, double x, Random& random) {
  if (!function.partner) return {x};
  if (random.one_in(3)) return {x, draw(function, type, random)};
  return {x, static_cast<double>(function.partner(x, random))};
}

/// Every value of a 16-bit float.
Case worst_of_all(const MathFunction& function, dtype type) {
  Random random(0);
  Cases cases;
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const auto pattern = static_cast<std::uint16_t>(bits);
    const double x = type == float16 ? static_cast<double>(std::bit_cast<jit::float16_t>(pattern))
                                     : static_cast<double>(std::bit_cast<jit::bfloat16_t>(pattern));
    cases.push_back(with_partner(function, float32, x, random));
  }
  return worst_of(function, type, cases).front();
}

/// The special values, `count` cases from the whole range, and as many again around the worst.
Case worst_of_sample(const MathFunction& function, dtype type, int count) {
  Random random(0);
  Cases cases;
  const Numbers special = special_values(type);
  for (const Number x : special) {
    for (const Number y : special)
      cases.push_back({static_cast<double>(x), static_cast<double>(y)});
  }
  for (const Number x : function.landmarks) cases.push_back({static_cast<double>(x)});
  for (int i = 0; i < count; ++i)
    cases.push_back(with_partner(function, type, draw(function, type, random), random));

  const Cases worst = worst_of(function, type, cases);
  cases = worst;
  for (int i = 0; i < count; ++i) {
    const Case& center = worst[i % worst.size()];
    const double x = close_to(center.x, 3, 14, random);
    cases.push_back({x, close_to(center.y, 3, 14, random)});
  }
  return worst_of(function, type, cases).front();
}

double checked_error(const MathFunction& function, dtype type, int count) {
  const Case worst =
      is_half(type) ? worst_of_all(function, type) : worst_of_sample(function, type, count);
  INFO(fmt::format("{} in {} at {}, {}", function.name, type, worst.x, worst.y));
  CHECK(worst.error >= 0);
  CHECK(worst.error <= (is_half(type) ? 1 : 4));
  return worst.error;
}

TEST_CASE("every math function is within 4 ulp in float32 and float64", "[accuracy]") {
  for (const MathFunction& function : math_functions()) {
    for (const dtype type : {float32, float64}) checked_error(function, type, 15'000);
  }
}

TEST_CASE("every math function is within 1 ulp at every 16-bit float", "[accuracy]") {
  for (const MathFunction& function : math_functions()) {
    for (const dtype type : {float16, bfloat16}) checked_error(function, type, 0);
  }
}

// The expected values are mpmath's, at 60 digits.
TEST_CASE("the references of the special functions have digits to spare", "[accuracy]") {
  const std::vector<std::pair<Number, Number>> rows = {
      {exact_erfinv(0.3), 0.2724627147267543450247L},
      {exact_erfinv(-0.999999), -3.458910737275498777532L},
      {exact_ndtr(-37.1), 1.404711966310622134348e-301L},
      {exact_ndtr(0.7), 0.7580363477769269713838L},
      {exact_ndtri(1e-310), -37.66306033194952373189L},
      {exact_ndtri(0.4), -0.2533471031357997413247L},
      {exact_digamma(1.4616321449683622), -9.241265521729427516792e-17L},
      {exact_digamma(1e-05), -100000.5771992156728887L},
      {exact_digamma(70.5), 4.248503745147059295991L},
      {exact_digamma(-3.2), 5.635370221172644392629L},
  };
  for (const auto& [reference, expected] : rows) {
    CAPTURE(expected);
    CHECK(std::abs((reference / expected) - 1) < 2e-18L);
  }
}

TEST_CASE("print the table of errors from a denser sample", "[.][accuracy table]") {
  for (const MathFunction& function : math_functions()) {
    std::string line = fmt::format("| `{}` |", function.name);
    for (const dtype type : {float16, bfloat16, float32, float64})
      line += fmt::format(" {:.2f} |", checked_error(function, type, 500'000));
    fmt::print("{}\n", line);
  }
}

}  // namespace
}  // namespace tests
