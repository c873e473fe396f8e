// The special functions at their special points, and their derivatives. Their ordinary values are
// measured in math_accuracy_test.cpp.
#include <cmath>
#include <complex>
#include <numbers>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using std::numbers::egamma;
using std::numbers::ln2;
using std::numbers::pi;

array doubles(const Numbers& values) { return make(float64, values); }

/// The derivative of an elementwise function, at each element.
Unary slope_of(const Unary& f) {
  return
      [f](const array& x) { return jit::grad([&](const array& a) { return jit::sum(f(a)); })(x); };
}

TEST_CASE("special functions have SciPy's values at poles and at the ends of their domains",
          "[special]") {
  CHECK(always_gives(jit::erfc, doubles({-inf, 0, inf, nan}), doubles({2, 1, 0, nan})));
  CHECK(always_gives(jit::erfinv, doubles({-1, -0.0, 1, 1.5}), doubles({-inf, -0.0, inf, nan})));
  CHECK(always_gives(jit::ndtr, doubles({-inf, 0, inf, nan}), doubles({0, 0.5, 1, nan})));
  CHECK(always_gives(jit::ndtri, doubles({0, 0.5, 1, -0.1}), doubles({-inf, 0, inf, nan})));
  CHECK(always_gives(jit::gammaln, doubles({0, 1, 2, -3, -300, inf}),
                     doubles({inf, 0, 0, inf, inf, inf})));
  CHECK(always_gives(jit::digamma, doubles({0, -0.0, -2, inf, -inf}),
                     doubles({-inf, inf, nan, inf, nan})));
  CHECK(always_gives(jit::expit, doubles({-inf, -1000, 0, 1000, inf}), doubles({0, 0, 0.5, 1, 1})));
  CHECK(always_gives(jit::logit, doubles({0, 0.5, 1, 2, -1}), doubles({-inf, 0, inf, nan, nan})));
  CHECK(always_gives(jit::softplus, doubles({-inf, 1000, inf}), doubles({0, 1000, inf})));
}

TEST_CASE("lgamma gives an element the same bits whatever its neighbours are", "[special]") {
  for (const dtype type : {float32, float64}) {
    const array x = make(type, {2.3, -100.5, nan, 15.2, 1e9, -2.457, 0.1, 7, 1.9});
    const array together = jit::lgamma(x);
    for (int i = 0; i < x.size(); ++i) CHECK(same(jit::lgamma(x[i]), together[i]));
  }
}

TEST_CASE("sigmoid and softplus have derivatives at 0 and far out in both tails", "[special]") {
  const array x = doubles({-inf, -1000, -0.0, 0, 1000, inf});
  CHECK(always_gives(slope_of(jit::sigmoid), x, doubles({0, 0, 0.25, 0.25, 0, 0}), 1e-300));
  CHECK(near(slope_of(slope_of(slope_of(jit::sigmoid)))(x), doubles({0, 0, -0.125, -0.125, 0, 0})));
  CHECK(always_gives(slope_of(jit::softplus), x, doubles({0, 0, 0.5, 0.5, 1, 1}), 1e-300));
  CHECK(near(slope_of(slope_of(jit::softplus))(x), doubles({0, 0, 0.25, 0.25, 0, 0})));
  // Where the value has rounded to 1, the slope still has all its digits.
  CHECK(near(slope_of(jit::sigmoid)(doubles({-50, 50})) * std::exp(50), doubles({1, 1})));
}

TEST_CASE("sigmoid is one kernel with one exponential and one division", "[special]") {
  const auto lowered =
      jit::function([](const array& x) { return jit::sigmoid(x); }).lower(sample(float32, {99}));
  const std::string text = lowered.text(jit::stage::optimized);
  CHECK(lowered.kernel_count() == 1);
  for (const char* op : {"= exp ", "= divide "}) {
    CHECK(mentions(text, {op}));
    CHECK(text.find(op) == text.rfind(op));
  }
}

TEST_CASE("logit, ndtr and ndtri have their derivatives", "[special]") {
  CHECK(near(slope_of(jit::logit)(doubles({0, 0.2, 0.4, 0.5, 0.9, 1})),
             doubles({inf, 6.25, 1 / 0.24, 4, 1 / 0.09, inf})));
  const array x = doubles({-30, -3, 0, 0.5, 6});
  const array density = jit::exp(-x * x / 2) / std::sqrt(2 * pi);
  CHECK(near(slope_of(jit::ndtr)(x) / density, jit::ones({5})));
  CHECK(near(slope_of(slope_of(jit::ndtr))(x) / density, -x));
  CHECK(near(slope_of(jit::ndtr)(doubles({-inf, inf})), doubles({0, 0})));
  CHECK(near(slope_of(jit::ndtri)(doubles({0, 0.5, 1})), doubles({inf, std::sqrt(2 * pi), inf})));
}

TEST_CASE("lgamma has derivatives of every order, on both sides of 0", "[special]") {
  constexpr double zeta3 = 1.2020569031595942;
  const array x = doubles({1, 0.5, -0.5});
  const Unary first = slope_of(jit::lgamma);
  const Unary second = slope_of(first);
  const double at_half = -egamma - (2 * ln2);
  CHECK(always_gives(first, x, doubles({-egamma, at_half, at_half + 2}), 1e-14));
  CHECK(near(second(x), doubles({pi * pi / 6, pi * pi / 2, (pi * pi / 2) + 4}), 1e-14));
  CHECK(near(slope_of(second)(x), doubles({-2 * zeta3, -14 * zeta3, 16 - (14 * zeta3)}), 1e-14));
  CHECK(near(second(doubles({0, -3, inf})), doubles({inf, inf, 0})));
  CHECK(near(second(make(float16, {1})).astype(float64), doubles({pi * pi / 6}), 1e-3));
}

TEST_CASE("logaddexp shares its gradient at ties, infinite ones too", "[special]") {
  const array a = doubles({3, -inf, inf, -inf, inf, 1000, -1e308});
  const array b = doubles({3, -inf, inf, 2, 2, -1000, 1e308});
  CHECK(always_gives(jit::logaddexp, a, b, doubles({3 + ln2, -inf, inf, 2, inf, 1000, 1e308}),
                     1e-15));
  const array shares = doubles({0.5, 0.5, 0.5, 0, 1, 1, 0});
  for (const Binary& f : {Binary(jit::logaddexp), Binary(jit::logaddexp2)}) {
    CHECK(near(slope_of([&](const array& x) { return f(x, b); })(a), shares));
    CHECK(near(slope_of([&](const array& y) { return f(a, y); })(b), 1 - shares));
  }
  const Unary beside_three = [](const array& x) { return jit::logaddexp(x, 3); };
  CHECK(near(slope_of(slope_of(beside_three))(doubles({3, -inf})), doubles({0.25, 0})));
}

TEST_CASE("sinc has derivatives at and near 0", "[special]") {
  CHECK(near(slope_of(jit::sinc)(doubles({0, 0.5, 1, 2})), doubles({0, -4 / pi, -1, 0.5})));
  CHECK(near(slope_of(jit::sinc)(doubles({1e-9})) * 1e9, doubles({-pi * pi / 3})));
  CHECK(near(slope_of(slope_of(jit::sinc))(doubles({0})), doubles({-pi * pi / 3})));
}

TEST_CASE("special functions map, take integers and empty arrays, and refuse complex numbers",
          "[special]") {
  const array x = sample(float32, {3, 5}, 0, 0.1, 0.9);
  const array z = jit::asarray(std::vector{std::complex(1.0, 2.0)});
  const std::vector<std::pair<std::string, array (*)(const jit::operand&)>> rows = {
      {"erfc", jit::erfc},       {"erfinv", jit::erfinv}, {"ndtr", jit::ndtr},
      {"ndtri", jit::ndtri},     {"lgamma", jit::lgamma}, {"digamma", jit::digamma},
      {"sigmoid", jit::sigmoid}, {"logit", jit::logit},   {"softplus", jit::softplus}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const Unary f = row.second;
    CHECK(near(jit::vmap(f, {1}, 1)(x), f(x), 1e-6));
    CHECK(same(f(make(int32, {0, 1, 5})), f(doubles({0, 1, 5}))));
    CHECK(holds(f(jit::zeros({0, 3})), float64, {0, 3}, {}));
    CHECK(throws_here<jit::dtype_error>([&] { row.second(z); }, {row.first, "real numbers"}));
  }
}

}  // namespace
}  // namespace tests
