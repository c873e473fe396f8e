// Kinds of input that array compilers have got wrong.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::ellipsis;
using jit::none;
using jit::slice;

array repeated(const array& row, std::int64_t count) {
  return jit::broadcast_to(row, {count, row.size()}).ravel();
}

/// `always_gives`, for an elementwise function, in a loop's tail, in its body and on threads.
Verdict gives_at_any_length(const Binary& f, const array& x, const array& y, const array& expected,
                            double tolerance = 0) {
  for (const std::int64_t count : {1, 37, 100'003}) {
    const Verdict verdict = always_gives(f, repeated(x, count), repeated(y, count),
                                         repeated(expected, count), tolerance);
    if (!verdict) return {fmt::format("repeated {} times, {}", count, verdict.problem)};
  }
  return {};
}

Verdict gives_at_any_length(const Unary& f, const array& x, const array& expected,
                            double tolerance = 0) {
  return gives_at_any_length([&](const array& a, const array&) { return f(a); }, x, x, expected,
                             tolerance);
}

array scalar(dtype type, Number value) { return make(type, {}, {value}); }

TEST_CASE("a NaN wins a reduction wherever it stands", "[edge cases]") {
  const auto extremes = [](const array& x) {
    return jit::stack({x.max(), x.min(), x.argmax(), x.argmin()});
  };
  CHECK(always_gives(extremes, make(float32, {3, nan, 8, nan}), make(float64, {nan, nan, 1, 1})));
  CHECK(always_gives(extremes, make(float32, {1, 7, 7, 1}), make(float64, {7, 1, 1, 0})));
  const jit::function compiled(extremes);
  for (const std::int64_t position : {0, 9, 150'000, 300'006}) {
    const array x = jit::where(jit::arange(300'007) == position, nan, sample(float32, {300'007}));
    const array expected =
        make(float64, {nan, nan, static_cast<Number>(position), static_cast<Number>(position)});
    CHECK(same(extremes(x), expected));
    CHECK(same(compiled(x), expected));
  }
}

TEST_CASE("argmin counts in logical order after fusion", "[edge cases]") {
  CHECK(always_gives([](const array& x) { return jit::argmin((2 * x).T()); },
                     make(int32, {2, 3}, {5, 0, 7, 3, 4, 6}), scalar(int64, 2)));
}

TEST_CASE("NaNs sort last and zeros tie", "[edge cases][large]") {
  for (const std::int64_t n : {1, 37, 20'011}) {
    const array kinds = jit::repeat(make(float32, {-inf, 2, nan, nan}), n);
    CHECK(always_gives([](const array& x) { return jit::sort(x); },
                       repeated(make(float32, {2, -nan, -inf, nan}), n), kinds));
    CHECK(always_gives([](const array& x) { return jit::argsort(x); },
                       repeated(make(float64, {0.0, -0.0, 0.0}), n), jit::arange(3 * n)));
  }
}

TEST_CASE("of duplicate writes only the last has a gradient", "[edge cases]") {
  const auto total = [](const array& u) {
    return jit::sum(jit::zeros({3}).at(jit::asarray({2, 2})).set(u));
  };
  CHECK(always_gives(jit::grad(total), make(float64, {5, 6}), make(float64, {0, 1})));
}

TEST_CASE("scatter and gather and sort batch on any axis", "[edge cases]") {
  const auto f = [](const array& x, const array& i) {
    const array picked = x(slice(), i);
    return jit::sort(x.at(slice(), i).add(picked).at(1, i).set(picked[0] * 3), 0);
  };
  const array x = sample(float32, {3, 7, 4});
  const array i = sample(int32, {4, 5}, 1, -7, 6);
  Arrays looped;
  for (int member = 0; member < 4; ++member) looped.push_back(f(x(ellipsis, member), i[member]));
  for (int axis = 0; axis < 3; ++axis) {
    CHECK(always_gives(Binary(jit::vmap(f, {axis, axis % 2}, axis)), jit::moveaxis(x, 2, axis),
                       jit::moveaxis(i, 0, axis % 2), jit::stack(looped, axis)));
  }
}

TEST_CASE("a write does not overwrite what it is still to read", "[edge cases]") {
  const auto shifted = [](const array& given) {
    array x = jit::cumsum(given);  // unshared, and a temporary when compiled
    x(slice(1, none)) = x(slice(none, -1));
    return x;
  };
  const auto reversed = [](const array& given) {
    array x = jit::cumsum(given);
    x(slice()) = x(slice(none, none, -1));
    return x;
  };
  for (const std::int64_t n : Sizes{4, affordable(3'000'001)}) {
    CHECK(always_gives(shifted, jit::ones({n}, int64), jit::maximum(jit::arange(n), 1)));
    CHECK(always_gives(reversed, jit::ones({n}, int64), jit::arange(n, 0, -1)));
  }
}

TEST_CASE("no rewrite assumes real arithmetic", "[edge cases]") {
  CHECK(gives_at_any_length([](const array& x) { return 1 / (x + 0.0); }, scalar(float32, -0.0),
                            scalar(float32, inf)));
  CHECK(gives_at_any_length([](const array& x) { return jit::log(jit::exp(x)); },
                            scalar(float32, 95), scalar(float32, inf)));
  CHECK(gives_at_any_length([](const array& x) { return x * 0; }, make(float64, {-1, inf}),
                            make(float64, {-0.0, nan})));
}

TEST_CASE("a product is not rounded in one use and fused in another", "[edge cases]") {
  const auto scaled_softmax = [](const array& x) { return jit::softmax(x * 0.37); };
  const array x = make(float32, {3e11, 1e11, -2e11});
  const array expected = make(float32, {1, 0, 0});
  CHECK(always_gives(scaled_softmax, x, expected));
  CHECK(always_gives(scaled_softmax, jit::broadcast_to(x, {20'011, 3}),
                     jit::broadcast_to(expected, {20'011, 3})));
}

TEST_CASE("integer division rounds down and never traps", "[edge cases]") {
  const array a = make(int32, {-0x1p31, 5, -7});
  const array b = make(int32, {-1, 0, 2});
  CHECK(gives_at_any_length(jit::floor_divide, a, b, make(int32, {-0x1p31, 0, -4})));
  CHECK(gives_at_any_length(jit::remainder, a, b, make(int32, {0, 0, 1})));
}

TEST_CASE("an integer power uses every bit of its exponent", "[edge cases]") {
  const auto powers = [](const array& exponents) { return jit::pow(3, exponents); };
  CHECK(always_gives(powers, make(uint8, {0, 1, 0, 129, 255}), make(uint8, {1, 3, 1, 3, 171})));
  CHECK(always_gives(powers, make(uint8, {0, 0, 0}), make(uint8, {1, 1, 1})));
  const auto of_two = [](const array& exponents) { return jit::pow(2, exponents); };
  CHECK(always_gives(of_two, make(int64, {1, 0x1p62, 0x1p40, 0}), make(int64, {2, 0, 0, 1})));
  CHECK(always_gives(of_two, make(uint8, {128, 0}), make(uint8, {0, 1})));
}

TEST_CASE("float remainders are exact", "[edge cases]") {
  CHECK(gives_at_any_length(jit::floor_divide, scalar(float64, 2), scalar(float64, 0.2),
                            scalar(float64, 9)));
  CHECK(gives_at_any_length(jit::remainder, make(float64, {2.5, 0x1p70}), make(float64, {inf, 3}),
                            make(float64, {2.5, 1})));
}

TEST_CASE("wide shifts shift everything out", "[edge cases]") {
  CHECK(gives_at_any_length([](const array& x) { return x << 32; }, scalar(int32, 5),
                            scalar(int32, 0)));
  CHECK(gives_at_any_length([](const array& x) { return x >> 40; }, scalar(int32, -8),
                            scalar(int32, -1)));
}

TEST_CASE("casts saturate and do not vanish", "[edge cases]") {
  CHECK(gives_at_any_length([](const array& x) { return x.astype(int32); },
                            make(float32, {nan, inf, 5e9}),
                            make(int32, {0, 0x1p31 - 1, 0x1p31 - 1})));
  CHECK(gives_at_any_length([](const array& x) { return x.astype(float32).astype(float64); },
                            scalar(float64, 0x1p24 + 1), scalar(float64, 0x1p24)));
  CHECK(gives_at_any_length([](const array& x) { return x.astype(float16).astype(float32); },
                            scalar(float32, 2049), scalar(float32, 2048)));
}

TEST_CASE("long sums do not stall", "[edge cases][large]") {
  constexpr std::int64_t n = 1 << 25;
  const auto total = [](const array& x) { return x.sum(0); };
  CHECK(always_gives(total, jit::ones({n}, float32), scalar(float32, n)));
  CHECK(always_gives(total, jit::ones({n, 2}, float32), make(float32, {n, n})));

  // Compiled, the ones take no memory.
  constexpr std::int64_t beyond_int32 = (std::int64_t{1} << 31) + 5;
  const jit::function count(
      [&](const array& one) { return jit::broadcast_to(one, {beyond_int32}).sum(); });
  CHECK(holds(count(scalar(uint8, 1)), uint64, {}, {beyond_int32}));
}

TEST_CASE("variance survives cancellation", "[edge cases]") {
  CHECK(always_gives([](const array& x) { return x.var(); },
                     make(float32, {10'000, 10'001, 10'002}), scalar(float32, 2.0 / 3), 1e-7));
}

TEST_CASE("empty arrays", "[edge cases]") {
  CHECK(always_gives(jit::matmul, jit::ones({2, 0}), jit::ones({0, 3}), jit::zeros({2, 3})));
  CHECK(always_gives([](const array& x) { return x.max(1); }, jit::ones({0, 4}), jit::zeros({0})));
  CHECK(always_gives([](const array& x) { return x.sum(0); }, jit::ones({0, 4}), jit::zeros({4})));
  CHECK(always_gives([](const array& x) { return jit::softmax(x); }, jit::ones({0, 4}),
                     jit::zeros({0, 4})));
}

TEST_CASE("approximations hold far from zero", "[edge cases]") {
  CHECK(gives_at_any_length(jit::sin, scalar(float32, 1e10), scalar(float32, -0.48750603), 1e-7));
  CHECK(gives_at_any_length(jit::exp, scalar(float64, 300), scalar(float64, 1.9424263952412558e130),
                            5e-16));
}

TEST_CASE("the side not chosen does not poison a gradient", "[edge cases]") {
  const auto f = [](const array& x) { return jit::sum(jit::where(x > 0, jit::sqrt(x), 0)); };
  CHECK(always_gives(jit::grad(f), make(float32, {-4, 4, 0}), make(float32, {0, 0.25, 0}), 1e-30));
}

TEST_CASE("powers have derivatives at zero", "[edge cases]") {
  const auto polynomial = [](const array& x) { return jit::sum(jit::pow(x, jit::arange(4.0))); };
  CHECK(always_gives(jit::grad(polynomial), scalar(float64, 0), scalar(float64, 1)));
  const auto power = [](const array& x, const array& y) { return jit::pow(x, y); };
  CHECK(always_gives(Binary(jit::grad<1>(jit::grad(power))), scalar(float64, 4), scalar(float64, 0),
                     scalar(float64, 0.25)));
  CHECK(always_gives(Binary(jit::grad(jit::grad<1>(power))), scalar(float64, 4), scalar(float64, 0),
                     scalar(float64, 0.25)));
}

TEST_CASE("zeros in a product and ties in an extreme", "[edge cases]") {
  const auto gradient_is = [](const Unary& f, const Numbers& x, const Numbers& slopes) {
    return always_gives(jit::grad(f), make(float64, x), make(float64, slopes), 1e-30);
  };
  CHECK(gradient_is([](const array& x) { return x.prod(); }, {4, 0, 5}, {0, 20, 0}));
  CHECK(gradient_is([](const array& x) { return x.max(); }, {7, 1, 7}, {0.5, 0, 0.5}));
  CHECK(
      gradient_is([](const array& x) { return jit::minimum(x, 2).sum(); }, {1, 2, 3}, {1, 0.5, 0}));
  CHECK(gradient_is([](const array& x) { return jit::abs(x).sum(); }, {-2, 0, 2}, {-1, 0, 1}));
  CHECK(gradient_is([](const array& x) { return x(jit::asarray({2, 2, 0})).sum(); }, {1, 2, 3},
                    {1, 0, 2}));
}

TEST_CASE("separated index arrays put their axes first", "[edge cases]") {
  const array x = jit::arange(120).reshape(2, 3, 4, 5);
  const auto around_slice = [](const array& a) {
    return a(slice(), jit::asarray({0, 1, 2}), slice(), 1);
  };
  CHECK(around_slice(x).shape() == jit::shape{3, 2, 4});
  CHECK(always_gives(around_slice, x, jit::swapaxes(x(ellipsis, 1), 0, 1)));
  const auto around_nothing = [](const array& a) {
    return a(slice(), jit::asarray({0, 1}), ellipsis, jit::asarray({2, 3}));
  };
  CHECK(always_gives(around_nothing, jit::arange(210).reshape(5, 6, 7),
                     make(int64, {2, 5}, {2, 44, 86, 128, 170, 10, 52, 94, 136, 178})));
}

TEST_CASE("a slice is clamped beside an index array", "[edge cases]") {
  CHECK(always_gives([](const array& x) { return x(slice(-50, 2), jit::asarray({1})); },
                     jit::arange(6).reshape(3, 2), make(int64, {2, 1}, {1, 3})));
}

TEST_CASE("a reused buffer is not overwritten while it is still to be read", "[edge cases]") {
  const auto shuffle = [](array x) {
    for (int round = 0; round < 3; ++round) {
      x = jit::concatenate({x(slice(1)), x(slice(-1))}) * 3 + x;
      x = x(slice(none, none, -1)) - 2 * x;
    }
    return x;
  };
  for (const std::int64_t length : Sizes{4, affordable(2'000'003)}) {
    const array x = jit::arange(length, int32);
    CHECK(same(jit::function(shuffle)(x), shuffle(x)));
  }
}

TEST_CASE("a long chain of reshapes and transposes compiles", "[edge cases]") {
  const auto shuffled = [](array x) {
    for (int i = 0; i < 12; ++i) {
      x = x.reshape(6, 32).T().reshape(12, 16).T();
      x = jit::transpose(x.reshape(3, 4, 2, 4, 2), {0, 2, 4, 1, 3}).ravel() + 1;
    }
    return x;
  };
  const array x = jit::arange(192);
  CHECK(same(jit::function(shuffled)(x), shuffled(x)));
}

TEST_CASE("eager ops take many axes that cannot merge", "[edge cases]") {
  const array bits = jit::arange(1 << 16).reshape(std::vector(16, 2));
  CHECK(holds(bits.T().ravel()(slice(4)), int64, {4}, {0, 32768, 16384, 49152}));
  const array sums = jit::ones(std::vector(10, 2)).sum({0, 2, 4, 6, 8});
  CHECK(same(sums, jit::full(std::vector(5, 2), 32.0)));
}

TEST_CASE("an empty result takes no work however long its other axes", "[edge cases]") {
  const jit::shape sizes{std::int64_t{1} << 40, 0};
  CHECK((jit::zeros(sizes) + jit::zeros({0})).shape() == sizes);
}

TEST_CASE("a quotient overflows even where it is added to", "[edge cases]") {
  CHECK(always_gives([](const array& x) { return x / 0.5 - x; }, scalar(float64, 1.5e308),
                     scalar(float64, inf)));
}

TEST_CASE("progressions round as NumPy's do", "[edge cases]") {
  CHECK(jit::linspace(-1, 1, 11)[5].item<double>() == 0);
  CHECK(jit::linspace(-1, 1, 7)[3].item<double>() == 0);
  CHECK(jit::arange(1, 2, 0.1)[3].item<double>() == 1.3000000000000003);
}

TEST_CASE("an unsigned index does not wrap to a negative one", "[edge cases]") {
  const array x = jit::arange(3);
  const std::uint64_t huge = ~std::uint64_t{0};
  CHECK(throws<jit::index_error>([&] { static_cast<void>(x[huge]); }, {"out of bounds"}));
  CHECK(throws<jit::index_error>([&] { static_cast<void>(x[jit::asarray({huge})]); },
                                 {"out of bounds"}));
}

}  // namespace
}  // namespace tests
