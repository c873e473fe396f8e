// Reductions with dtypes, degrees of freedom, weights and NaNs. The values are those of NumPy,
// SciPy and JAX.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::keepdims;
using jit::none;

TEST_CASE("16-bit floats are reduced in float32", "[reductions]") {
  const array ones = jit::ones({5000}, float16);
  CHECK(same(jit::sum(ones), make(float16, {}, {5000})));
  CHECK(same(jit::mean(ones * 60000), make(float16, {}, {60000})));
  CHECK(same(jit::sum(ones.astype(bfloat16)), make(bfloat16, {}, {4992})));
  const array x = make(float16, {1000, 1001, 1003, 1500});
  CHECK(always_gives([](X a) { return jit::var(a); }, x, make(float16, {}, {46624})));
  CHECK(always_gives([](X a) { return jit::argmax(a); }, x, make(int64, {}, {3})));
  CHECK(same(jit::logsumexp(x), make(float16, {}, {1500})));
  CHECK(same(jit::softmax(jit::where(x > 1400, 500, x)),
             make(float16, {0.042022705078125, 0.11419677734375, 0.84375, 0})));
  CHECK(same(jit::softmax(make(int8, {1, 1})), make(float16, {0.5, 0.5})));
}

TEST_CASE("reductions of complex numbers", "[reductions]") {
  const array z = make(complex64, {2, 3}, {1, 2, 3, -1, 3, 4, -2, 1, 0, 1, -2, -5});
  CHECK(
      always_gives([](X a) { return jit::prod(a, 1); }, z, make(complex64, {2}, {-5, 35, -8, 9})));
  CHECK(same(jit::prod(z, keepdims), make(complex64, {1, 1}, {-275, -325})));
  CHECK(same(jit::prod(jit::zeros({0, 2}, complex64), 0), make(complex64, {2}, {1, 0, 1, 0})));
  CHECK(same(jit::mean(z, 0), make(complex64, {3}, {-0.5, 1.5, 1.5, 0, 0.5, -0.5})));
  CHECK(always_gives([](X a) { return jit::var(a, 1); }, z, make(float32, {5.111111, 8.888888}),
                     1e-6));
  CHECK(always_gives([](X a) { return jit::max(a, 1); }, z, make(complex64, {2}, {3, 4, 0, 1})));
  CHECK(always_gives([](X a) { return jit::argmin(a); }, z, make(int64, {}, {5})));
  CHECK(same(jit::ptp(z), make(complex64, {}, {5, 9})));
  CHECK(near(jit::logsumexp(z), make(complex64, {}, {3.356132, -1.667043}), 1e-6));
  const array gaps = make(complex128, {4}, {5, 0, 1, nan, nan, 2, 0, 7});
  CHECK(same(jit::max(gaps), make(complex128, {}, {1, nan})));
  CHECK(same(jit::argmin(gaps), make(int64, {}, {1})));
  CHECK(same(jit::nanmin(gaps), make(complex128, {}, {0, 7})));
  CHECK(same(jit::nanprod(gaps), make(complex128, {}, {0, 35})));
  CHECK(same(jit::nanvar(gaps), make(float64, {}, {18.5})));
  CHECK(shares_its_code([](X a) { return jit::prod(a); }, z, jit::ones({37}, complex64)));
}

TEST_CASE("a reduction converts to the dtype that it is given first", "[reductions]") {
  const array x = make(float64, {2, 2}, {100.5, 100.5, 0, 2.75});
  CHECK(always_gives([](X a) { return jit::sum(a, 1, int8); }, x, make(int8, {-56, 2})));
  CHECK(same(jit::prod(x, 0, float32, keepdims), make(float32, {1, 2}, {0, 276.375})));
  CHECK(same(jit::mean(x, int32), make(int32, {}, {50})));
  CHECK(same(jit::prod(x, 1, bool_), make(bool_, {1, 0})));
  CHECK(same(jit::sum(make(float32, {1e5, -1e5}), float16), make(float16, {}, {nan})));
  CHECK(same(jit::nanprod(make(float64, {nan, 2.5}), int32), make(int32, {}, {2})));
  CHECK(same(jit::sum(x, {}), x));
}

TEST_CASE("degrees of freedom, counts and ranges", "[reductions]") {
  const array x = make(int32, {2, 3}, {1, 2, 4, 0, -3, 0});
  CHECK(always_gives([](X a) { return jit::var(a, 1, jit::ddof(1)); }, x,
                     make(float64, {2.333333333333333, 3}), 1e-15));
  CHECK(near(jit::std(x, jit::ddof(0.5)), make(float64, {}, {2.229281716090851}), 1e-15));
  CHECK(same(jit::var(x, 1, jit::ddof(4), keepdims), make(float64, {2, 1}, {inf, inf})));
  CHECK(always_gives([](X a) { return jit::count_nonzero(a, 1); }, x, make(int64, {3, 1})));
  CHECK(same(jit::count_nonzero(make(float32, {nan, -0.0, 0.5})), make(int64, {}, {2})));
  CHECK(always_gives([](X a) { return jit::ptp(a, 0); }, x, make(int32, {1, 5, 4})));
  CHECK(
      always_gives([](X a) { return jit::argmin(a.T(), keepdims); }, x, make(int64, {1, 1}, {3})));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::ptp(a > 0); }, x, {"ptp", "bools"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::ptp(a); }, jit::ones({0}),
                                        {"ptp", "empty"}));
}

TEST_CASE("weighted averages", "[reductions]") {
  const array x = make(float32, {2, 3}, {0, 1, 2, 3, 4, 5});
  const array w = make(int8, {1, 0, 3});
  CHECK(always_gives([&](X a) { return jit::average(a, 1, w); }, x, make(float32, {1.5, 4.5})));
  CHECK(near(jit::average(x, {1, 0}, x.T(), keepdims), make(float32, {1, 1}, {3.6666667}), 1e-6));
  CHECK(near(jit::average(w, none, x[1]), make(float64, {}, {1.5}), 1e-15));
  CHECK(same(jit::average(x), make(float32, {}, {2.5})));
  CHECK(always_throws<jit::shape_error>([&](X a) { return jit::average(a, none, w); }, x,
                                        {"average", "(3,)"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::average(a, 0, a * 0); }, w,
                                        {"sum to zero"}));
  const jit::default_float_scope narrow(float32);
  CHECK(same(jit::average(w.astype(int32), 0, w), make(float32, {}, {2.5})));
}

TEST_CASE("reductions that skip NaNs", "[reductions]") {
  const array x = make(float32, {3, 4}, {1, nan, 4, -2, nan, nan, nan, nan, nan, 3, nan, nan});
  CHECK(always_gives([](X a) { return jit::nansum(a, 1); }, x, make(float32, {3, 0, 3})));
  CHECK(same(jit::nanprod(x, 1), make(float32, {-8, 1, 3})));
  CHECK(always_gives([](X a) { return jit::nanmean(a, 1); }, x, make(float32, {1, nan, 3})));
  CHECK(always_gives([](X a) { return jit::nanvar(a, 1, jit::ddof(1)); }, x,
                     make(float32, {9, nan, nan})));
  CHECK(same(jit::nanvar(make(int8, {1, 3}), 0, jit::ddof(2)), make(float64, {}, {inf})));
  CHECK(near(jit::nanstd(x, 1), make(float32, {2.4494898, nan, 0}), 1e-6));
  CHECK(always_gives([](X a) { return jit::nanmax(a, 1); }, x, make(float32, {4, nan, 3})));
  CHECK(same(jit::nanmin(x, keepdims), make(float32, {1, 1}, {-2})));
  CHECK(always_gives([](X a) { return jit::nanargmax(a); }, x, make(int64, {}, {2})));
  CHECK(same(jit::nanargmin(x, 0), make(int64, {0, 2, 0, 0})));
  const array whole = make(int8, {3, -1, 4});
  CHECK(same(jit::nansum(whole), make(int64, {}, {6})));
  CHECK(same(jit::nanmean(whole), make(float64, {}, {2})));
  CHECK(same(jit::nanmin(whole), make(int8, {}, {-1})));
  CHECK(same(jit::nanargmax(whole), make(int64, {}, {2})));
  CHECK(same(jit::nanmean(jit::zeros({0})), make(float64, {}, {nan})));
  CHECK(always_throws<jit::index_error>([](X a) { return jit::nanargmax(a, 1); }, x,
                                        {"nanargmax", "NaN"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::nanmean(a, int32); }, x,
                                        {"nanmean", "no NaN"}));
  CHECK(maps_like_a_loop([](X a) { return jit::nanvar(a); }, x, 1e-6));
}

TEST_CASE("NaNs that are skipped do not reach a gradient", "[reductions]") {
  const array x = make(float64, {2, 4}, {1, nan, 4, -2, nan, nan, nan, nan});
  const auto summary = [](X a) {
    return jit::stack({jit::nansum(a), jit::nanprod(a), jit::nanmean(a), jit::nanstd(a),
                       jit::nanmax(a), jit::nanmin(a)});
  };
  const array slopes = jit::jacrev(summary)(x).reshape(6, 8);
  const array numbers = make(int64, {0, 2, 3});
  CHECK(near(slopes(jit::slice(), numbers), jit::jacrev(summary)(x.ravel()(numbers))));
  CHECK(jit::all(slopes(jit::slice(), make(int64, {1, 4, 5, 6, 7})) == 0).item<bool>());
  CHECK(always_gives(gradient_of([](X a) { return jit::abs(jit::nanvar(a, 1)); }), x,
                     make(float64, {2, 4}, {0, 0, 2, -2, 0, 0, 0, 0})));
}

TEST_CASE("sums of exponentials at infinities and of nothing", "[reductions]") {
  const array x = make(float32, {4, 2}, {-inf, 1, inf, -inf, -inf, -inf, inf, nan});
  CHECK(always_gives([](X a) { return jit::logsumexp(a, 1); }, x,
                     make(float32, {1, inf, -inf, nan})));
  CHECK(same(jit::softmax(x), make(float32, {4, 2}, {0, 1, nan, nan, nan, nan, nan, nan})));
  CHECK(same(jit::log_softmax(x), make(float32, {4, 2}, {-inf, 0, nan, nan, nan, nan, nan, nan})));
  const array empty = make(float32, {2, 0}, {});
  CHECK(always_gives([](X a) { return jit::logsumexp(a, 1); }, empty, make(float32, {-inf, -inf})));
  CHECK(always_gives([](X a) { return jit::log_softmax(a); }, empty, make(float32, {2, 0}, {})));
}

TEST_CASE("the first extreme of a long row is found in any of its blocks", "[reductions]") {
  constexpr std::int64_t length = 33'000;  // whose last block overlaps the one before
  const Sizes firsts = {0, 255, 256, 32'743, 32'744, 32'767, 32'768, length - 1};
  const array expected = jit::asarray(firsts);
  const array place = jit::arange(length);
  const array is_first = place == expected(jit::slice(), jit::newaxis);
  const array is_marked =
      is_first | ((place > expected(jit::slice(), jit::newaxis)) & (place % 50 == 0));
  const array noise = sample(float32, {length});
  CHECK(always_gives([](X a) { return jit::argmax(a, -1); }, jit::where(is_marked, 5, noise),
                     expected));
  CHECK(always_gives([](X a) { return jit::argmin(a, 1); }, jit::where(is_marked, nan, noise),
                     expected));
  CHECK(always_gives([](X a) { return jit::argmax(a(6)); }, is_marked, expected(6)));
}

}  // namespace
}  // namespace tests
