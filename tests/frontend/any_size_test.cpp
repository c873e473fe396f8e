// The NumPy layer under symbolic sizes, where tests/numpy has nothing to compare: random draws,
// derivatives, and what is refused.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

namespace random = jit::random;
using jit::dim;
using jit::slice;
using jit::spec;
using jit::trace_error;

const spec rows(float64, {"n", 3});

template <class F>
auto for_any_rows(const F& f) {
  return jit::function(f, jit::signature{rows});
}

/// Whether `f`, compiled for any number of rows, gives the arrays that it does for each.
Verdict serves(const std::function<Arrays(X)>& f, const Sizes& lengths) {
  const auto dynamic = for_any_rows(f);
  for (const std::int64_t n : lengths) {
    const array x = sample(float64, {n, 3}, n);
    const Arrays actual = dynamic(x);
    const jit::device_scope plainly(jit::cpu());
    const Arrays expected = jit::function(f)(x.to(jit::cpu()));
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (const Verdict verdict = near(actual[i], expected[i]); !verdict)
        return {fmt::format("in result {} with {} rows, {}", i, n, verdict.problem)};
    }
  }
  return {};
}

TEST_CASE("random draws take symbolic sizes", "[any size]") {
  const auto numbers = [](X x) {
    const array key = random::key(7);
    const dim n = x.dim(0);
    return Arrays{random::split(key, n), random::uniform(key, {2, n, 3}, float64, x, 4),
                  random::randint(key, n, 0, n), random::bernoulli(key, x),
                  random::categorical(key, x)};
  };
  CHECK(serves(numbers, {0, 1, 5}));

  const auto picks = [](X x) {
    const array key = random::key(7);
    const dim n = x.dim(0);
    return Arrays{random::choice(key, x, n / 2, false),
                  random::choice(key, n, 2 * n, true, jit::abs(x(slice(), 0)))};
  };
  CHECK(serves(picks, {0, 1, 5}));
  // From 1,626 entries on, a shuffle takes a second round.
  CHECK(serves([](X x) { return Arrays{random::permutation(random::key(7), x)}; }, {1626}));

  const auto four = for_any_rows([](X x) { return random::choice(random::key(7), x, 4, false); });
  CHECK(throws<jit::shape_error>([&] { four(jit::ones({3, 3})); }, {"cannot draw 4", "n is 3"}));
}

TEST_CASE("derivatives of array functions serve every size", "[any size]") {
  const auto gradients = [](X x) {
    const array column = x(slice(), 0);
    const auto of = [](const Unary& f, X at) {
      return gradient_of([&](X y) { return jit::sin(f(y)); })(at);
    };
    return Arrays{
        of([](X y) { return jit::cumprod(y) + jit::prod(y); }, column),
        of([](X y) { return jit::real(jit::cumprod(y * std::complex(0.6, 0.8))); }, column),
        of([](X y) { return jit::median(y, 0); }, x),
        of([](X y) { return jit::pad(y, y.dim(0) * 2, jit::pad_mode::reflect); }, column),
        of([](X y) { return jit::roll(y, y.dim(0) / 2) * jit::arange(y.dim(0)); }, column)};
  };
  CHECK(serves(gradients, {0, 1, 6}));
}

TEST_CASE("counts that are traced decide a size", "[any size]") {
  const auto f = [](X x) {
    const array counts = jit::abs(x).astype(int64);
    const array repeated = jit::repeat(x, counts);
    const auto [values, times] = jit::unique_counts(repeated);
    return jit::sum(values * values * times) + jit::bincount(counts, x).dim(0);
  };
  const jit::function both(jit::value_and_grad(f), jit::signature{spec(float64, {"n"})});
  const auto [value, slope] = both(make(float64, {2.5, 0.5, -1.5}));
  CHECK(holds(value, float64, {}, {17.75}));
  CHECK(holds(slope, float64, {3}, {10, 0, -3}));
  CHECK(holds(both(jit::zeros(0)).first, float64, {}, {0}));
}

TEST_CASE("a size that is left open may be that of an empty array", "[any size]") {
  const auto kept = for_any_rows([](X x) { return x.reshape(x.dim(0), -1); });
  CHECK(kept(jit::ones({0, 3})).shape() == jit::shape{0, 3});
  const auto halved = for_any_rows([](X x) { return x.reshape(x.dim(0) / 2, -1); });
  CHECK(halved(jit::ones({4, 3})).shape() == jit::shape{2, 6});
  CHECK(throws<jit::shape_error>([&] { halved(jit::ones({0, 3})); }, {"do not fill", "n is 0"}));
}

TEST_CASE("index arrays of symbolic size are checked as constant ones are", "[any size]") {
  const jit::function pick([](X i, X j) { return jit::eye(3)(i, j); },
                           jit::signature{spec(int64, {"n", "m"}), spec(int64, {"k"})});
  const array beyond = make(int64, {0, 7});
  CHECK(pick(jit::zeros({0, 2}, int64), beyond).shape() == jit::shape{0, 2});
  CHECK(throws<jit::index_error>([&] { pick(jit::zeros({1, 2}, int64), beyond); }, {"index 7"}));
  CHECK(throws<jit::index_error>([&] { pick(jit::zeros({1, 3}, int64), beyond); }, {"k is 2"}));
}

TEST_CASE("a result's rank and number cannot depend on a symbolic size", "[any size]") {
  const auto calling = [](const Unary& f) { return [f] { for_any_rows(f)(jit::ones({1, 3})); }; };
  CHECK(throws<trace_error>(calling([](X x) { return jit::squeeze(x); }), {"name those"}));
  CHECK(throws<trace_error>(calling([](X x) { return jit::unstack(x)[0]; }), {"jit::scan"}));
  CHECK(throws<trace_error>(calling([](X x) { return jit::diff(x, 101, 0); }), {"at most 100"}));
  CHECK(throws<trace_error>(calling([](X x) { return jit::diag(x, x.dim(0)); }), {"size n"}));
  CHECK(throws<jit::shape_error>(calling([](X x) { return jit::cov(x); }), {"one variable"}));
}

template <class Step>
concept steps_to_a_size = requires(const dim& n, Step step) { jit::arange(0, n, step); };
static_assert(steps_to_a_size<int> && !steps_to_a_size<double>, "a fraction would be dropped");

}  // namespace
}  // namespace tests
