// Complex functions against std::complex<long double>, on special values and on random ones.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using Exact = std::complex<Number>;
using Points = std::vector<std::complex<double>>;

constexpr Number allowed_ulps = 4;

Exact over(Exact z, Number divisor) { return {z.real() / divisor, z.imag() / divisor}; }

Exact exact_exp2(Exact z) {
  return std::exp(
      Exact(z.real() * std::numbers::ln2_v<Number>, z.imag() * std::numbers::ln2_v<Number>));
}

Exact exact_expm1(Exact z) {
  const Exact exp = std::exp(z);
  if (!(std::abs(z.real()) < 1)) return {exp.real() - 1, exp.imag()};
  const Number sine = std::sin(z.imag() / 2);
  return {(std::expm1(z.real()) * std::cos(z.imag())) - (2 * sine * sine), exp.imag()};
}

Exact exact_log1p(Exact z) {
  const Exact log = std::log(Exact(1 + z.real(), z.imag()));
  if (!(std::abs(z) < 0.5)) return log;
  return {std::log1p((z.real() * (2 + z.real())) + (z.imag() * z.imag())) / 2, log.imag()};
}

struct Function {
  std::string name;
  Unary ours;
  std::function<Exact(Exact)> exact;
  /// The reference multiplies the imaginary part by a rounded constant, so it must stay below this.
  double tallest = inf;
};

#define OURS(name) #name, [](const array& z) { return jit::name(z); }
#define STANDARD(name) {OURS(name), [](Exact z) { return std::name(z); }}
const std::vector<Function> functions = {
    STANDARD(sqrt),
    STANDARD(exp),
    {OURS(exp2), exact_exp2, 100},
    {OURS(expm1), exact_expm1},
    STANDARD(log),
    {OURS(log2), [](Exact z) { return over(std::log(z), std::numbers::ln2_v<Number>); }},
    {OURS(log10), [](Exact z) { return over(std::log(z), std::numbers::ln10_v<Number>); }},
    {OURS(log1p), exact_log1p},
    STANDARD(sin),
    STANDARD(cos),
    STANDARD(tan),
    STANDARD(sinh),
    STANDARD(cosh),
    STANDARD(tanh),
    STANDARD(asin),
    STANDARD(acos),
    STANDARD(atan),
    STANDARD(asinh),
    STANDARD(acosh),
    STANDARD(atanh)};
#undef STANDARD
#undef OURS

/// The distance of one part, in ulps of `magnitude`. Infinities and NaNs must match, and so must
/// the sign of a zero, if `has_sign`.
Number part_error(dtype type, Number actual, Number exact, Number magnitude, bool has_sign) {
  const Number rounded = nearest(type, exact);
  if (std::isnan(exact) || std::isnan(actual))
    return std::isnan(exact) == std::isnan(actual) ? 0 : inf;
  if (has_sign && (exact == 0 || std::isinf(rounded)) &&
      std::signbit(exact) != std::signbit(actual))
    return inf;
  if (std::isinf(rounded) || std::isinf(actual))
    return std::abs(rounded) == std::abs(actual) ? 0 : inf;
  return std::abs(actual - exact) / ulp(type, magnitude);
}

Number error_of(dtype type, Exact actual, Exact exact, bool has_signs) {
  const auto finite = [&](Number x) { return std::isfinite(nearest(type, x)) ? x : 0; };
  const Number magnitude = std::hypot(finite(exact.real()), finite(exact.imag()));
  return std::max(part_error(type, actual.real(), exact.real(), magnitude, has_signs),
                  part_error(type, actual.imag(), exact.imag(), magnitude, has_signs));
}

std::string text_of(Exact z) {
  return fmt::format("({}, {})", static_cast<double>(z.real()), static_cast<double>(z.imag()));
}

struct Worst {
  Number ulps = 0;
  std::string where;

  void note(Number error, Exact argument, Exact actual, Exact exact) {
    if (error <= ulps) return;
    ulps = error;
    where = fmt::format("at {}: {}, not {}", text_of(argument), text_of(actual), text_of(exact));
  }
};

bool has_nan(Exact z) { return std::isnan(z.real()) || std::isnan(z.imag()); }

Worst worst_of(const Function& function, dtype type, const Points& points) {
  const array z = jit::asarray(points).astype(type);
  const auto arguments = z.to_vector<std::complex<double>>();
  const auto results = function.ours(z).to_vector<std::complex<double>>();
  Worst worst;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Exact argument = arguments[i];
    if (std::isfinite(argument.imag()) && std::abs(argument.imag()) > function.tallest) continue;
    const Exact exact = function.exact(argument);
    // C99 leaves signs open beside a NaN, and where the angle of a periodic function is infinite.
    const bool is_doubly_infinite = std::isinf(argument.real()) && std::isinf(argument.imag());
    const bool has_signs = !has_nan(argument) && !has_nan(exact) &&
                           (!is_doubly_infinite ||
                            has_nan(function.exact({1, inf})) == has_nan(function.exact({inf, 1})));
    worst.note(error_of(jit::real_dtype(type), results[i], exact, has_signs), argument, results[i],
               exact);
  }
  return worst;
}

Points special_points(dtype type) {
  Numbers parts = special_values(jit::real_dtype(type));
  for (const double x : {1e-200, 1e-30, 1e-9, 0.6, 0.8, 1 - 0x1p-24, 1 - 0x1p-53, 1 + 0x1p-52,
                         std::numbers::pi / 2, 25.0, 89.0, 710.0, 1e30, 1e200}) {
    parts.insert(parts.end(), {x, -x});
  }
  Points points;
  for (const Number x : parts) {
    for (const Number y : parts) points.emplace_back(x, y);
  }
  return points;
}

/// A float whose exponent is drawn evenly from [low, high].
double scattered_over(Random& random, double low, double high) {
  return (random.one_in(2) ? -1 : 1) * std::exp2(random.between(low, high));
}

double anywhere(Random& random, dtype type) {
  return type == complex64 ? scattered_over(random, -149, 127.99)
                           : scattered_over(random, -1074, 1023.99);
}

/// Each part is ordinary, small, of any size, near 1, or near where exp overflows; or else the
/// point is near the unit circle.
Points random_points(dtype type, int count) {
  Random random(1);
  const auto part = [&]() -> double {
    const double sign = random.one_in(2) ? -1 : 1;
    switch (random.below(6)) {
      case 0: return scattered_over(random, -60, 8);
      case 1: return anywhere(random, type);
      case 2: return sign + scattered_over(random, -54, -1);
      case 3:
        return sign * (type == complex64 ? random.between(85, 105) : random.between(700, 750));
      default: return random.between(-4, 4);
    }
  };
  Points points;
  while (std::ssize(points) < count) {
    const double first = random.one_in(8) ? 0 : part();
    const double second = part();
    points.push_back(first != 0 ? std::complex(first, second)
                                : std::polar(1 + scattered_over(random, -54, -2), second));
  }
  return points;
}

Worst worst_of(const Binary& ours, Exact (*exact_of)(Exact, Exact), dtype type, const Points& left,
               const Points& right) {
  const array a = jit::asarray(left).astype(type);
  const array b = jit::asarray(right).astype(type);
  const auto first = a.to_vector<std::complex<double>>();
  const auto second = b.to_vector<std::complex<double>>();
  const auto results = ours(a, b).to_vector<std::complex<double>>();
  const dtype real = jit::real_dtype(type);
  Worst worst;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Exact exact = exact_of(first[i], second[i]);
    if (!std::isfinite(nearest(real, std::abs(exact)))) continue;
    worst.note(error_of(real, results[i], exact, false), first[i], results[i], exact);
  }
  return worst;
}

Worst worst_quotient(dtype type, int count) {
  const Points dividends = random_points(type, count);
  const Points divisors(dividends.rbegin(), dividends.rend());
  return worst_of([](const array& a, const array& b) { return a / b; },
                  [](Exact a, Exact b) { return a / b; }, type, dividends, divisors);
}

/// Exponents are whole, real or complex, and |w log z| is at most 750.
Worst worst_power(dtype type, int count) {
  const Points bases = random_points(type, count);
  Random random(2);
  Points exponents;
  for (const std::complex<double> z : bases) {
    const double most = std::min(750 / std::abs(std::log(z)), 150.0);
    const std::complex<double> w = std::polar(random.between(0, most), random.between(-4, 4));
    exponents.push_back(random.pick(Points{w, w.real(), std::trunc(w.real())}));
  }
  return worst_of([](const array& z, const array& w) { return jit::pow(z, w); },
                  [](Exact z, Exact w) { return std::exp(w * std::log(z)); }, type, bases,
                  exponents);
}

/// The worst case of every function on `count` random points.
std::vector<std::pair<std::string, Worst>> survey(dtype type, int count) {
  std::vector<std::pair<std::string, Worst>> rows{{"divide", worst_quotient(type, count)},
                                                  {"pow", worst_power(type, count)}};
  const Points points = random_points(type, count);
  for (const Function& function : functions)
    rows.emplace_back(function.name, worst_of(function, type, points));
  return rows;
}

TEST_CASE("complex functions have C99's cuts, zeros, infinities and NaNs", "[complex]") {
  for (const dtype type : {complex64, complex128}) {
    for (const Function& function : functions) {
      const Worst worst = worst_of(function, type, special_points(type));
      INFO(function.name << " of " << type << " " << worst.where);
      CHECK(worst.ulps <= allowed_ulps);
    }
  }
}

TEST_CASE("complex functions are within 4 ulp of the result's magnitude", "[complex]") {
  for (const dtype type : {complex64, complex128}) {
    for (const auto& [name, worst] : survey(type, 20'000)) {
      INFO(name << " of " << type << " " << worst.where);
      CHECK(worst.ulps <= allowed_ulps);
    }
  }
}

TEST_CASE("the worst errors of complex functions, for the docs", "[.complex errors]") {
  for (const dtype type : {complex64, complex128}) {
    for (const auto& [name, worst] : survey(type, 1'000'000)) {
      fmt::print("{} {} {:.2f} {}\n", type, name, static_cast<double>(worst.ulps), worst.where);
      CHECK(worst.ulps <= allowed_ulps);
    }
  }
}

}  // namespace
}  // namespace tests
