#include "tests/support/math_functions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/reference_math.h"
#include "tests/support/reference_special.h"

namespace tests {
namespace {

using jit::operand;

constexpr Number pi = std::numbers::pi_v<Number>;
constexpr Number ln2 = std::numbers::ln2_v<Number>;

MathFunction unary(const std::string& name, array (*f)(const operand&), Number (*exact)(Number),
                   const Numbers& landmarks = {}) {
  return {name, [f](const array& x, const array&) { return f(x); },
          [exact](Number x, Number) { return exact(x); }, landmarks};
}

MathFunction primitive(const std::string& name, array (*f)(const operand&), Op op,
                       const Numbers& landmarks = {}) {
  MathFunction row = unary(name, f, nullptr, landmarks);
  row.exact = [op](Number x, Number) { return real_function(op, x); };
  return row;
}

MathFunction binary(const std::string& name, array (*f)(const operand&, const operand&), Op op,
                    Number (*partner)(Number, Random&)) {
  return {name, f, [op](Number x, Number y) { return real_function(op, x, y); }, {}, partner};
}

Number of_like_size(Number x, Random& random) { return x * random.between(-4, 4); }

/// An exponent that puts the power anywhere in the range of a float32 or of a float64.
Number exponent_in_range(Number x, Random& random) {
  const double reach = random.one_in(2) ? 150 : 1075;
  const Number exponent = random.between(-reach, reach) / std::log2(std::abs(x));
  return x < 0 ? std::rint(exponent) : exponent;
}

/// A number as exponent gets code of its own.
MathFunction constant_power(double exponent) {
  return {fmt::format("pow(x, {})", exponent),
          [=](const array& x, const array&) { return jit::pow(x, exponent); },
          [=](Number x, Number) { return std::pow(x, exponent); }};
}

MathFunction log_of_sum(const std::string& name, array (*f)(const operand&, const operand&),
                        Op power, Number log_of_base) {
  const auto increment = [=](Number a, Number b) {
    const Number gap = std::min(a, b) - std::max(a, b);
    const Number lost = std::isfinite(gap) ? std::min(a, b) - gap - std::max(a, b) : 0;
    return std::log1p(real_function(power, gap) * (1 + (lost * log_of_base))) / log_of_base;
  };
  const auto exact = [=](Number a, Number b) {
    if (std::isnan(a) || std::isnan(b) || (a == b && std::isinf(a))) return a + b;
    return std::max(a, b) + increment(a, b);
  };
  const auto partner = [=](Number a, Random& random) {
    const Number makes_zero = std::log(-std::expm1(a * log_of_base)) / log_of_base;
    return random.one_in(2) ? makes_zero : a + random.between(-40, 40);
  };
  const auto terms = [=](Number a, Number b) -> Number {
    const Number high = std::max(a, b);
    return high < 0 && high > -2 ? increment(a, b) - high : 0;
  };
  return {name, f, exact, {}, partner, terms};
}

/// Where `f` changes sign, by bisection. Neither end is evaluated: `f` is negative near the first.
Number zero_between(Number (*f)(Number), Number negative, Number positive) {
  for (int i = 0; i < 80; ++i) {
    const Number middle = (negative + positive) / 2;
    (f(middle) < 0 ? negative : positive) = middle;
  }
  return negative;
}

Numbers lgamma_landmarks() {
  Numbers points = {1.5, 2, 16, -16, -127, -128, -129, 4.085e36, 2.5599833278516383e305};
  const auto lgamma = [](Number x) { return std::lgamma(x); };
  for (int n = -2; n > -18; --n) {
    points.insert(points.end(),
                  {zero_between(lgamma, n - 0.5L, n), zero_between(lgamma, n - 0.5L, n - 1)});
  }
  return points;
}

MathFunction digamma() {
  Numbers zeros = {zero_between(exact_digamma, 1, 2)};
  for (const int n : {0, -1, -2, -3, -10, -1000})
    zeros.push_back(zero_between(exact_digamma, n - 1, n));
  MathFunction row = unary("digamma", jit::digamma, exact_digamma, zeros);
  row.cancelling_terms = [](Number x, Number) -> Number {
    if (!(x < 0)) return 0;
    const Number reflected = exact_digamma(1 - x);
    return std::abs(reflected) + std::abs(exact_digamma(x) - reflected);
  };
  return row;
}

Number exact_sinc(Number x) {
  const Number n = std::rint(x);
  return x == 0 ? 1 : std::sin(pi * (x - n)) / (pi * (std::fmod(n, 2) == 0 ? x : -x));
}

Number exact_logit(Number p) {
  return p < 0.25 ? std::log(p / (1 - p)) : std::log1p(((2 * p) - 1) / (1 - p));
}

Number exact_softplus(Number x) { return x > 100 ? x : std::log1p(std::exp(x)); }

}  // namespace

std::vector<MathFunction> math_functions() {
  // The huge ones are among the floats that come closest to a multiple of pi / 2.
  const Numbers quarter_turns = {pi / 2,
                                 pi,
                                 3 * pi / 2,
                                 100 * pi,
                                 1e4 * pi,
                                 1e6 * pi,
                                 0x1.f37c8ap+95,
                                 563416747700.2246,
                                 -1126833495400.4492,
                                 1.5986289000543612e74,
                                 1.2853022199154463e174,
                                 0x1.6ac5b262ca1ffp+849};
  const Numbers ends_of_exp = {128 * ln2,  -126 * ln2,  -149 * ln2,
                               1024 * ln2, -1022 * ln2, -1074 * ln2};
  const Numbers ends_of_sinh = {129 * ln2, 1025 * ln2};
  std::vector<MathFunction> rows = {
      primitive("sqrt", jit::sqrt, Op::sqrt),
      primitive("cbrt", jit::cbrt, Op::cbrt),
      binary("hypot", jit::hypot, Op::hypot, of_like_size),
      binary("pow", jit::pow, Op::pow, exponent_in_range),
      primitive("exp", jit::exp, Op::exp, ends_of_exp),
      primitive("exp2", jit::exp2, Op::exp2, {128, -126, -149, 1024, -1022, -1074}),
      primitive("expm1", jit::expm1, Op::expm1, ends_of_exp),
      primitive("log", jit::log, Op::log),
      primitive("log2", jit::log2, Op::log2),
      primitive("log10", jit::log10, Op::log10),
      primitive("log1p", jit::log1p, Op::log1p),
      log_of_sum("logaddexp", jit::logaddexp, Op::exp, 1),
      log_of_sum("logaddexp2", jit::logaddexp2, Op::exp2, ln2),
      primitive("sin", jit::sin, Op::sin, quarter_turns),
      primitive("cos", jit::cos, Op::cos, quarter_turns),
      primitive("tan", jit::tan, Op::tan, quarter_turns),
      primitive("asin", jit::asin, Op::asin),
      primitive("acos", jit::acos, Op::acos),
      primitive("atan", jit::atan, Op::atan),
      binary("atan2", jit::atan2, Op::atan2, of_like_size),
      primitive("sinh", jit::sinh, Op::sinh, ends_of_sinh),
      primitive("cosh", jit::cosh, Op::cosh, ends_of_sinh),
      primitive("tanh", jit::tanh, Op::tanh),
      primitive("asinh", jit::asinh, Op::asinh),
      primitive("acosh", jit::acosh, Op::acosh),
      primitive("atanh", jit::atanh, Op::atanh),
      unary("sinc", jit::sinc, exact_sinc, {2, -3, 1000}),
      unary("deg2rad", jit::deg2rad, [](Number x) { return x * pi / 180; }),
      unary("rad2deg", jit::rad2deg, [](Number x) { return x * 180 / pi; }),
      primitive("erf", jit::erf, Op::erf),
      primitive("erfc", jit::erfc, Op::erfc, {9.2, 10.05, 26.55, 27.2}),
      primitive("erfinv", jit::erfinv, Op::erfinv, {0.9908, 1 - 7e-12}),
      unary("ndtr", jit::ndtr, exact_ndtr, {-13, -14.1, -37.5, -38.4}),
      primitive("ndtri", jit::ndtri, Op::ndtri, {0.0046, 3.5e-12}),
      primitive("lgamma", jit::lgamma, Op::lgamma, lgamma_landmarks()),
      digamma(),
      unary(
          "sigmoid", jit::sigmoid, [](Number x) { return 1 / (1 + std::exp(-x)); }, ends_of_exp),
      unary("logit", jit::logit, exact_logit, {1.0L / 3, 2.0L / 3}),
      unary("softplus", jit::softplus, exact_softplus, ends_of_exp),
  };
  for (const double exponent : {-2.0, -1.5, -0.5, 1.5, 2.5, 3.0, 3.5, 4.0})
    rows.push_back(constant_power(exponent));
  return rows;
}

}  // namespace tests
