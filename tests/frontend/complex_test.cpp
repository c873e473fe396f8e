// Complex arithmetic that must be exact, and transforms of complex functions.
#include <complex>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using Complex = std::complex<double>;
constexpr Complex i{0, 1};

array numbers(const std::vector<Complex>& values, dtype type = complex128) {
  return jit::asarray(values).astype(type);
}

array complex_sample(const Sizes& sizes, std::uint64_t seed) {
  return sample(float64, sizes, seed) + i * sample(float64, sizes, seed + 100);
}

array parts(const array& z) { return jit::stack({jit::real(z), jit::imag(z)}); }

Verdict close(const array& actual, const array& expected, double tolerance = 1e-12) {
  if (actual.dtype() != expected.dtype()) return {fmt::format("the dtype is {}", actual.dtype())};
  return near(parts(actual), parts(expected), tolerance);
}

/// Whether `f` gives exactly `expected`, eagerly and however it is compiled.
Verdict pair_gives(const Binary& f, const array& a, const array& b, const array& expected) {
  return always_gives([&](const array& x, const array& y) { return parts(f(x, y)); }, a, b,
                      parts(expected));
}

array power(const array& z, const array& w) { return jit::pow(z, w); }
array quotient(const array& a, const array& b) { return a / b; }

TEST_CASE("no fused multiply-add spoils a complex product", "[complex]") {
  for (const dtype type : {complex64, complex128}) {
    const array z = complex_sample({100}, 0).astype(type);
    const array w = complex_sample({100}, 1).astype(type);
    const array zeros = jit::zeros({100}, jit::real_dtype(type));
    CHECK(always_gives([](const array& x) { return jit::imag(x * jit::conj(x)); }, z, zeros));
    CHECK(pair_gives([](const array& a, const array& b) { return a * b; }, z, w, w * z));
  }
}

TEST_CASE("complex quotients have NumPy's infinities and NaNs", "[complex]") {
  const std::vector<Complex> dividends = {{-5, 10}, {3, 9}, {1, -1}, {0, 0},
                                          {1, 0},   {1, 1}, {inf, 0}};
  const std::vector<Complex> divisors = {{1, 2},    {3, 0},   {0, 0}, {0, 0},
                                         {-0.0, 0}, {inf, 1}, {1, 0}};
  const std::vector<Complex> expected = {{3, 4},     {1, 3}, {inf, -inf}, {nan, nan},
                                         {inf, nan}, {0, 0}, {inf, nan}};
  for (const dtype type : {complex64, complex128})
    CHECK(pair_gives(quotient, numbers(dividends, type), numbers(divisors, type),
                     numbers(expected, type)));
}

TEST_CASE("complex quotients neither overflow nor underflow on the way", "[complex]") {
  const array z = numbers({{1e308, 1e308}, {5e-324, 5e-324}, {-1.7e308, 0}});
  CHECK(holds(jit::real(z / z), float64, {3}, {1, 1, 1}));
  CHECK(holds(jit::abs(jit::imag(z / z)), float64, {3}, {0, 0, 0}));
}

TEST_CASE("whole complex powers are exact", "[complex]") {
  const std::vector<Complex> bases = {i, {1, 2}, {1, 1}, {0, 2}, {0, 0}, {nan, 1}, {4, 0}};
  const std::vector<Complex> exponents = {2, 10, 41, -3, 0, 0, 0.5};
  const std::vector<Complex> expected = {-1, {237, -3116}, {1048576, 1048576}, {-0.0, 0.125}, 1, 1,
                                         2};
  for (const dtype type : {complex64, complex128}) {
    const array z = numbers(bases, type);
    CHECK(close(power(z, numbers(exponents, type)), numbers(expected, type), 1e-300));
    for (const int n : {2, 10, -3, 0}) {
      INFO(type << " to the power " << n);
      const auto raised = [&](const array& x) { return parts(jit::pow(x, n)); };
      CHECK(always_gives(raised, z, parts(power(z, jit::full(z.shape(), n, type))), 1e-300));
    }
  }
}

TEST_CASE("powers of a complex zero are NumPy's", "[complex]") {
  CHECK(close(power(jit::zeros({5}, complex128), numbers({2, {1, 1}, 0.5, i, -1})),
              numbers({0, 0, 0, {nan, nan}, {nan, nan}}), 0));
}

TEST_CASE("complex functions are exact where the answer is a float", "[complex]") {
  CHECK(close(jit::sqrt(numbers({{-4, 0}, {-4, -0.0}, {3, 4}})), numbers({{0, 2}, {0, -2}, {2, 1}}),
              0));
  CHECK(close(jit::exp2(numbers({3, -1074})), numbers({8, 5e-324}), 0));
  CHECK(close(jit::log2(numbers({8, 0.5})), numbers({3, -1}), 0));
  CHECK(close(jit::log10(numbers({1000, 1e22})), numbers({3, 22}), 0));
}

// The expected numbers are JAX's.
TEST_CASE("complex derivatives follow JAX's convention", "[complex]") {
  const array z = numbers({{1, 2}, {-0.5, 0.25}});
  const array t = numbers({{0.5, -1}, {2, 3}});
  const auto slope_is = [&](const Unary& f, const std::vector<Complex>& expected) {
    return close(jit::grad([&](const array& x) { return jit::sum(f(x)); })(z), numbers(expected));
  };
  CHECK(slope_is([](const array& x) { return jit::pow(jit::abs(x), 2); }, {{2, -4}, {-1, -0.5}}));
  CHECK(slope_is([](const array& x) { return jit::real(x * x); }, {{2, 4}, {-1, 0.5}}));
  CHECK(slope_is(
      [](const array& x) { return jit::imag(jit::exp(x)); },
      {{2.471726672004819, 1.1312043837568138}, {0.15005808662216327, -0.5876750903439226}}));
  CHECK(slope_is([&](const array& x) { return jit::real(jit::conj(x) * t); }, {{0.5, 1}, {2, -3}}));
  CHECK(slope_is([](const array& x) { return jit::angle(x); }, {{-0.4, -0.2}, {-0.8, 1.6}}));

  const auto f = [](const array& x) { return jit::sin(x) * jit::conj(x) / x[0]; };
  CHECK(close(jit::jvp(f, std::make_tuple(z), std::make_tuple(t)).second,
              numbers({{1.3410910004494465, 3.498203160636981},
                       {0.040004444850656976, 0.13114646281640402}})));
  CHECK(close(std::get<0>(jit::vjp(f, z).second(t)),
              numbers({{-0.48901958406359114, 4.575339943903798},
                       {-1.4798846058257196, -0.8280857406310808}})));

  const auto through_complex = [&](const array& x) {
    return jit::sum(jit::real(jit::exp(x * i) * t));
  };
  CHECK(near(jit::grad(through_complex)(make(float64, {0.5, 2})),
             make(float64, {0.6378697925882713, -0.5701543440099361})));
  CHECK(close(jit::grad([](const array& x) { return jit::abs(x); })(numbers({0})[0]),
              numbers({0})[0]));
}

#define UNARY(name) {#name, [](const array& z) { return jit::name(z); }}
const std::vector<std::pair<std::string, Unary>> differentiable = {
    UNARY(sqrt),
    UNARY(exp),
    UNARY(exp2),
    UNARY(expm1),
    UNARY(log),
    UNARY(log2),
    UNARY(log10),
    UNARY(log1p),
    UNARY(sin),
    UNARY(cos),
    UNARY(tan),
    UNARY(sinh),
    UNARY(cosh),
    UNARY(tanh),
    UNARY(asin),
    UNARY(acos),
    UNARY(atan),
    UNARY(asinh),
    UNARY(acosh),
    UNARY(atanh),
    UNARY(real),
    UNARY(imag),
    UNARY(conj),
    UNARY(abs),
    UNARY(angle),
    {"divide", [](const array& z) { return z / z.T(); }},
    {"pow", [](const array& z) { return jit::pow(z, z.T()); }},
    {"whole pow", [](const array& z) { return jit::pow(z, -2); }},
    {"matmul", [](const array& z) { return jit::matmul(z, jit::conj(z)); }},
    {"sum", [](const array& z) { return jit::sum(z * z, 0); }},
    {"indexing",
     [](const array& z) { return z(jit::asarray({2, 0, 2}), jit::slice(1, 3)) * z(0, 1); }}};
#undef UNARY

/// The pairing under which `vjp` is the transpose of `jvp`. It conjugates nothing.
array pairing(const array& a, const array& b) { return jit::sum(jit::real(a * b)); }

TEST_CASE("complex derivatives agree with finite differences, and batches with loops",
          "[complex]") {
  const array z = complex_sample({3, 3}, 0);
  const array t = complex_sample({3, 3}, 1);
  constexpr double step = 1e-6;
  for (const auto& [name, function] : differentiable) {
    INFO(name);
    const Unary& f = function;
    const array ahead = f(z + step * t);
    const array behind = f(z - step * t);
    const auto [forward, pulled, batch] = jit::function([&](const array& x, const array& dy) {
      return std::tuple(jit::jvp(f, std::make_tuple(x), std::make_tuple(t)).second,
                        std::get<0>(jit::vjp(f, x).second(dy)),
                        jit::vmap(f)(jit::stack({x + step * t, x - step * t})));
    })(z, ahead);
    CHECK(close(forward, (ahead - behind) / (2 * step), 1e-6));
    CHECK(near(pairing(pulled, t), pairing(ahead, forward), 1e-11));
    CHECK(close(batch, jit::stack({ahead, behind})));
  }
}

}  // namespace
}  // namespace tests
