// The elementwise functions that are formulas, and the dtypes that each takes. Expected values are
// NumPy's.
#include <cmath>
#include <complex>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::dtype_error;
using jit::operand;
using Complex = std::complex<double>;
using UnaryFunction = array (*)(const operand&);
using BinaryFunction = array (*)(const operand&, const operand&);

const Dtypes floats = {float16, bfloat16, float32, float64};

array doubles(const Numbers& values) { return make(float64, values); }
array bools(const Numbers& values) { return make(bool_, values); }
array complexes(const std::vector<Complex>& values) { return jit::asarray(values); }

/// Real and imaginary parts in turn.
array parts(const array& z) { return jit::stack({jit::real(z), jit::imag(z)}, 1).ravel(); }

array gradient(const Unary& f, const array& x) {
  return jit::grad([&](const array& a) { return jit::sum(f(a)); })(x);
}

TEST_CASE("other names are the same functions", "[elementwise]") {
  const array x = doubles({-0.25, 0.5, 3});
  const array n = make(int32, {-9, 2, 3});
  const std::vector<std::pair<UnaryFunction, UnaryFunction>> unary = {
      {jit::absolute, jit::abs},   {jit::conjugate, jit::conj}, {jit::asin, jit::arcsin},
      {jit::acos, jit::arccos},    {jit::atan, jit::arctan},    {jit::asinh, jit::arcsinh},
      {jit::acosh, jit::arccosh},  {jit::atanh, jit::arctanh},  {jit::radians, jit::deg2rad},
      {jit::degrees, jit::rad2deg}};
  for (const auto& [f, g] : unary) CHECK(same(f(x), g(x)));
  const std::vector<std::pair<BinaryFunction, BinaryFunction>> binary = {
      {jit::true_divide, jit::divide},
      {jit::mod, jit::remainder},
      {jit::atan2, jit::arctan2},
      {jit::bitwise_left_shift, jit::left_shift},
      {jit::bitwise_right_shift, jit::right_shift}};
  for (const auto& [f, g] : binary) CHECK(same(f(n, 2), g(n, 2)));
  CHECK(same(jit::bitwise_invert(n), ~n));
  CHECK(same(jit::bitwise_not(n), ~n));
}

TEST_CASE("the constants are weak", "[elementwise]") {
  const array x = make(float32, {1});
  CHECK(near(jit::concatenate({jit::cos(x * jit::pi), jit::log(x * jit::e), x * jit::inf,
                               x * jit::nan, jit::digamma(x) + jit::euler_gamma}),
             make(float32, {-1, 1, inf, nan, 0}), 1e-6));
}

TEST_CASE("functions give NumPy's dtypes", "[elementwise]") {
  const auto one = [](dtype type) { return jit::ones({1}, type); };
  CHECK(jit::arctan2(one(int8), one(uint8)).dtype() == float16);
  CHECK(jit::hypot(one(int16), one(uint16)).dtype() == float32);
  CHECK(jit::copysign(one(int8), 300).dtype() == float16);
  CHECK(jit::logaddexp(one(bool_), 2).dtype() == float64);
  CHECK(jit::heaviside(one(int32), one(float16)).dtype() == float64);
  CHECK(jit::fabs(one(int8)).dtype() == float16);
  CHECK(jit::rint(one(int16)).dtype() == float32);
  CHECK(jit::round(one(bool_)).dtype() == float16);
  CHECK(jit::sinc(one(int8)).dtype() == float64);
  CHECK(jit::angle(one(bool_)).dtype() == float64);
  CHECK(jit::conj(one(bool_)).dtype() == int8);
  CHECK(jit::imag(one(bool_)).dtype() == bool_);
  CHECK(jit::abs(one(complex64)).dtype() == float32);
  CHECK(jit::float_power(one(complex64), 2).dtype() == complex128);
  CHECK(holds(jit::float_power(make(int8, {2, 4}), -2), float64, {2}, {0.25, 0.0625}));
}

TEST_CASE("functions refuse the dtypes that NumPy refuses", "[elementwise]") {
  const array z = complexes({{1, 2}});
  const std::vector<std::pair<std::string, UnaryFunction>> unary = {
      {"floor", jit::floor},     {"ceil", jit::ceil},         {"trunc", jit::trunc},
      {"fabs", jit::fabs},       {"cbrt", jit::cbrt},         {"signbit", jit::signbit},
      {"deg2rad", jit::deg2rad}, {"isposinf", jit::isposinf}, {"invert", jit::invert}};
  for (const auto& row : unary)
    CHECK(throws_here<dtype_error>([&] { row.second(z); }, {row.first, "complex128"}));
  const std::vector<std::pair<std::string, BinaryFunction>> binary = {
      {"remainder", jit::remainder},
      {"floor_divide", jit::floor_divide},
      {"fmod", jit::fmod},
      {"atan2", jit::atan2},
      {"hypot", jit::hypot},
      {"copysign", jit::copysign},
      {"nextafter", jit::nextafter},
      {"logaddexp", jit::logaddexp},
      {"heaviside", jit::heaviside},
      {"gcd", jit::gcd},
      {"left_shift", jit::left_shift}};
  for (const auto& row : binary)
    CHECK(throws_here<dtype_error>([&] { row.second(z, 2); }, {row.first, "complex128"}));
  const array mask = bools({1});
  CHECK(throws_here<dtype_error>([&] { jit::lcm(mask, mask); }, {"lcm", "needs integers"}));
  CHECK(throws_here<dtype_error>([&] { jit::round(mask, 1); }, {"round", "bools"}));
  CHECK(throws_here<dtype_error>([&] { jit::positive(mask); }, {"positive", "bools"}));
}

TEST_CASE("fmod has the sign of the dividend, and divmod that of the divisor", "[elementwise]") {
  CHECK(always_gives(jit::fmod, make(int8, {7, -7, 7, -7, -128, -128, 5, 127}),
                     make(int8, {2, 2, -2, -2, -1, 3, 0, -128}),
                     make(int8, {1, -1, 1, -1, 0, -2, 0, 127})));
  for (const dtype type : floats) {
    CHECK(always_gives(jit::fmod, make(type, {5.5, -5.5, -4, -0.0, 0, 3, inf, 0}),
                       make(type, {-2, 2, 2, 3, -3, -inf, 2, 0}),
                       make(type, {1.5, -1.5, -0.0, -0.0, 0, 3, nan, nan})));
  }
  CHECK(same(gradient([](const array& x) { return jit::fmod(x, 2); }, doubles({-5, 0, 3})),
             doubles({1, 1, 1})));
  CHECK(same(gradient([](const array& y) { return jit::fmod(-7, y); }, doubles({2, -2})),
             doubles({3, -3})));
  const auto [quotient, rest] = jit::divmod(make(int32, {7, -7}), 2);
  CHECK(holds(quotient, int32, {2}, {3, -4}));
  CHECK(holds(rest, int32, {2}, {1, 1}));
}

TEST_CASE("reciprocals, divisors and multiples of integers", "[elementwise]") {
  CHECK(
      always_gives(jit::reciprocal, make(int8, {1, -1, 2, 0, -128}), make(int8, {1, -1, 0, 0, 0})));
  CHECK(always_gives(jit::reciprocal, make(uint8, {1, 255}), make(uint8, {1, 0})));
  CHECK(always_gives(jit::reciprocal, doubles({4, -0.0}), doubles({0.25, -inf})));
  const array a = make(int8, {12, -12, 0, 0, -128, 100});
  const array b = make(int8, {18, 8, -5, 0, 6, 3});
  CHECK(always_gives(jit::gcd, a, b, make(int8, {6, 4, 5, 0, 2, 1})));
  CHECK(always_gives(jit::lcm, a, b, make(int8, {36, 24, 0, 0, -128, 44})));
}

TEST_CASE("round takes decimals", "[elementwise]") {
  const auto to = [](int decimals) {
    return [=](const array& x) { return jit::round(x, decimals); };
  };
  CHECK(always_gives(to(2), doubles({2.675, 0.125, -0.001, inf, nan}),
                     doubles({2.68, 0.12, -0.0, inf, nan})));
  CHECK(always_gives(to(-2), make(float32, {150, 250, -1234}), make(float32, {200, 200, -1200})));
  CHECK(always_gives(to(-1), make(int8, {15, 25, -15, 127}), make(int8, {20, 20, -20, 127})));
  const array ends = make(int32, {INT32_MIN, INT32_MAX});
  CHECK(same(jit::round(ends, -1), ends));
  CHECK(always_gives(to(3), make(int64, {highest(int64)}), make(int64, {highest(int64)})));
  CHECK(same(parts(jit::round(complexes({{1.26, -0.74}}), 1)), doubles({1.3, -0.7})));
  CHECK(same(parts(jit::rint(complexes({{2.5, -3.5}}))), doubles({2, -4})));
}

TEST_CASE("signs and neighbours of floats", "[elementwise]") {
  for (const dtype type : floats) {
    CAPTURE(type);
    const array x = make(type, {-0.0, 0, -2, inf, nan});
    CHECK(always_gives(jit::signbit, x, bools({1, 0, 1, 0, 0})));
    CHECK(always_gives(jit::copysign, make(type, {3, -3, 0, -inf, -1}), x,
                       make(type, {-3, 3, -0.0, inf, 1})));
    CHECK(same(jit::signbit(jit::copysign(x, -1)), bools({1, 1, 1, 1, 1})));
    const jit::float_info f = jit::finfo(type);
    const double tiny = f.smallest_subnormal;
    CHECK(always_gives(jit::nextafter,
                       make(type, {1, 1, -1, 0, -0.0, -tiny, f.max, inf, 0, 1, nan}),
                       make(type, {2, 0, 0, -1, 1, 1, inf, 0, -0.0, nan, 1}),
                       make(type, {1 + f.eps, 1 - f.epsneg, f.epsneg - 1, -tiny, tiny, -0.0, inf,
                                   f.max, -0.0, nan, nan})));
    CHECK(same(jit::nan_to_num(make(type, {nan, inf, -inf, -0.0})),
               make(type, {0, f.max, f.min, -0.0})));
  }
  CHECK(always_gives(jit::signbit, make(int32, {-1, 0}), bools({1, 0})));
  CHECK(same(gradient([](const array& x) { return jit::copysign(x, -1); }, doubles({2, -2})),
             doubles({-1, 1})));
  CHECK(same(parts(jit::nan_to_num(complexes({{nan, inf}, {-inf, 4}}), 1, 2, 3)),
             doubles({1, 2, 3, 4})));
  CHECK(holds(jit::nan_to_num(make(int8, {3}), 0.5), int8, {1}, {3}));
}

TEST_CASE("choosing among values", "[elementwise]") {
  const array a = doubles({1, nan, 5, nan});
  const array b = doubles({2, 3, nan, nan});
  CHECK(always_gives(jit::fmax, a, b, doubles({2, 3, 5, nan})));
  CHECK(always_gives(jit::fmin, a, b, doubles({1, 3, 5, nan})));
  CHECK(near(gradient([](const array& x) { return jit::fmax(x, doubles({2, nan, 2})); },
                      doubles({1, 1, 2})),
             doubles({0, 1, 0.5})));
  CHECK(always_gives(jit::heaviside, doubles({-2, -0.0, inf, nan}), doubles({0.5}),
                     doubles({0, 0.5, 1, nan})));
  CHECK(always_gives(jit::isposinf, doubles({inf, -inf, nan, 1}), bools({1, 0, 0, 0})));
  CHECK(always_gives(jit::isneginf, doubles({inf, -inf, nan, -1}), bools({0, 1, 0, 0})));
}

TEST_CASE("either bound of clip may be none", "[elementwise]") {
  const array x = make(uint8, {1, 5, 9});
  CHECK(holds(jit::clip(x, 3, jit::none), uint8, {3}, {3, 5, 9}));
  CHECK(holds(jit::clip(x, jit::none, 5.5), float64, {3}, {1, 5, 5.5}));
  CHECK(same(jit::clip(x), x));
  CHECK(same(jit::clip(x, -1), x));
  CHECK(same(jit::clip(x, jit::none, 300), x));
  const jit::function clipping(
      [](const array& a, const array& end) { return jit::clip(a, -end, end); });
  CHECK(same(clipping(x, 300), x));
  CHECK(holds(jit::clip(x, 1e9, 300), float64, {3}, {300, 300, 300}));
  CHECK(throws_here<dtype_error>([&] { jit::clip(x, 300); }, {"clip", "300 does not fit"}));
}

TEST_CASE("closeness is relative to the second operand", "[elementwise]") {
  const array a = doubles({1e10, 1e-7, 1e-9, inf, inf, 5, nan});
  const array b = doubles({1.00001e10, 1e-8, 0, inf, -inf, inf, nan});
  CHECK(always_gives([](const array& x, const array& y) { return jit::isclose(x, y); }, a, b,
                     bools({1, 0, 1, 1, 0, 0, 0})));
  CHECK(same(jit::isclose(a, b, 0, 1e-6, true), bools({0, 1, 1, 1, 0, 0, 1})));
  CHECK(same(jit::isclose(make(uint8, {9, 10}), make(uint8, {10, 9}), 0.1, 0), bools({1, 0})));
  CHECK(same(jit::isclose(complexes({{3, 4}, {3, 4.1}}), 0, 0, 5), bools({1, 0})));
  CHECK(holds(jit::allclose(a, a), bool_, {}, {0}));
  CHECK(holds(jit::allclose(a, a, 0, 0, true), bool_, {}, {1}));
  CHECK(holds(jit::allclose(jit::zeros({0}), 1), bool_, {}, {1}));
  CHECK(throws_here<jit::shape_error>([&] { jit::allclose(a, doubles({1, 2})); },
                                      {"allclose", "broadcast"}));
}

TEST_CASE("equal arrays have one shape", "[elementwise]") {
  const Binary equal = [](const array& x, const array& y) { return jit::array_equal(x, y); };
  CHECK(always_gives(equal, doubles({1, 2}), make(int8, {1, 2}), make(bool_, {}, {1})));
  CHECK(always_gives(equal, doubles({1, 1}), doubles({1}), make(bool_, {}, {0})));
  const array x = doubles({1, nan});
  CHECK(holds(jit::array_equal(x, x), bool_, {}, {0}));
  CHECK(holds(jit::array_equal(x, x, true), bool_, {}, {1}));
}

TEST_CASE("the magnitude and direction of complex numbers", "[elementwise]") {
  const array z = complexes({{3, -4}, {0, 0}, {-inf, 1}, {nan, inf}, {inf, inf}, {nan, 1}});
  CHECK(always_gives(jit::abs, z, doubles({5, 0, inf, inf, inf, nan})));
  CHECK(near(parts(jit::sign(z)), doubles({0.6, -0.8, 0, 0, -1, 0, 0, 1, nan, nan, nan, nan})));
  CHECK(near(parts(jit::sign(complexes({{1.2e308, 1.6e308}, {5e-324, 5e-324}}))),
             doubles({0.6, 0.8, std::sqrt(0.5), std::sqrt(0.5)})));
  CHECK(near(jit::angle(complexes({{1, 1}, {-1, -0.0}}), true), doubles({45, -180})));
  CHECK(near(jit::angle(doubles({2, -2})), doubles({0, jit::pi})));
  CHECK(near(parts(gradient(jit::abs, z(jit::slice(2)))), doubles({0.6, 0.8, 0, 0})));
}

TEST_CASE("arithmetic, predicates and logic on complex numbers", "[elementwise]") {
  const array z = complexes({{1, 2}, {0, 0}});
  CHECK(same(parts(jit::conj(z)), doubles({1, -2, 0, -0.0})));
  CHECK(same(parts(jit::square(z)), doubles({-3, 4, 0, 0})));
  CHECK(near(parts(jit::pow(z, 2)), doubles({-3, 4, 0, 0})));
  CHECK(near(parts(jit::reciprocal(z(jit::slice(1)))), doubles({0.2, -0.4})));
  CHECK(near(parts(jit::sinc(z)), doubles({-34.09033869939481, -17.045169349697405, 1, 0})));
  CHECK(same(z < Complex(1, 3), bools({1, 1})));
  CHECK(same(z >= 1, bools({1, 0})));
  const array odd = complexes({{0, nan}, {1, -inf}, {0, 2}, {0, 0}});
  CHECK(always_gives(jit::isnan, odd, bools({1, 0, 0, 0})));
  CHECK(always_gives(jit::isinf, odd, bools({0, 1, 0, 0})));
  CHECK(always_gives(jit::isfinite, odd, bools({0, 0, 1, 1})));
  CHECK(always_gives(jit::logical_not, odd, bools({0, 0, 0, 1})));
  CHECK(same(parts(jit::fmax(odd, 0.5)), doubles({0.5, 0, 1, -inf, 0.5, 0, 0.5, 0})));
}

TEST_CASE("a single exponent of 0.5 takes the square root", "[elementwise]") {
  const array x = doubles({-0.0, -inf, 4, -1});
  const array roots = doubles({-0.0, nan, 2, nan});
  CHECK(always_gives([](const array& a) { return jit::pow(a, 0.5); }, x, roots));
  CHECK(always_gives(jit::pow, x, jit::asarray(0.5), roots));
  CHECK(always_gives(jit::pow, x, jit::full({4}, 0.5), doubles({0, inf, 2, nan})));
}

}  // namespace
}  // namespace tests
