// Quantiles, covariance, counting and interpolation. The values are those of NumPy and JAX.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::keepdims;
using jit::none;
using enum jit::quantile_method;

TEST_CASE("medians", "[statistics]") {
  const array x = make(int32, {2, 3, 2}, {7, 1, 4, 4, 0, 9, 2, 8, -5, 3, 6, 6});
  CHECK(always_gives([](X a) { return jit::median(a, {2, 0}, keepdims); }, x,
                     make(float64, {1, 3, 1}, {4.5, 3.5, 6})));
  CHECK(same(jit::median(x, 1), make(float64, {2, 2}, {4, 4, 2, 6})));
  CHECK(same(jit::median(x > 3), make(float64, {}, {1})));
  const array gaps = make(float32, {3, 4}, {1, nan, 4, 2, nan, nan, nan, nan, 3, inf, inf, inf});
  CHECK(always_gives([](X a) { return jit::median(a, 1); }, gaps, make(float32, {nan, nan, inf})));
  CHECK(always_gives([](X a) { return jit::nanmedian(a, 1); }, gaps, make(float32, {2, nan, inf})));
  CHECK(always_gives(gradient_of([](X a) { return jit::nanmedian(a, {0, 1}); }), gaps,
                     make(float32, {3, 4}, {0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0})));
  CHECK(same(jit::median(make(float16, {60000, 60064})), make(float16, {}, {60032})));
  const array z = make(complex64, {4}, {1, 0, 0, 3, -2, 0, 5, 1});
  CHECK(same(jit::median(z), make(complex64, {}, {0.5, 1.5})));
  CHECK(same(jit::median(jit::zeros({2, 0}), 1), make(float64, {nan, nan})));
  CHECK(same(jit::median(3), make(float64, {}, {3})));
  CHECK(maps_like_a_loop([](X a) { return jit::median(a, 0); }, sample(float32, {3, 4, 5})));
  CHECK(shares_its_code([](X a) { return jit::median(a, 1); }, gaps, sample(float32, {7, 30})));
}

TEST_CASE("quantiles by every method", "[statistics]") {
  const array x = make(float32, {2, 5}, {7, 1, 4, 0, 9, 2, 8, -5, 3, 6});
  const array q = make(float64, {0, 0.125, 0.375, 0.6, 1});
  CHECK(always_gives([&](X a) { return jit::quantile(x, a, 1); }, q,
                     make(float64, {5, 2},
                          {0, -5, 0.5, -1.5, 2.5, 2.5, 5.199999999999999, 4.199999999999999, 9, 8}),
                     1e-15));
  CHECK(
      same(jit::quantile(x, q, 1, lower), make(float32, {5, 2}, {0, -5, 0, -5, 1, 2, 4, 3, 9, 8})));
  CHECK(
      same(jit::quantile(x, q, 1, higher), make(float32, {5, 2}, {0, -5, 1, 2, 4, 3, 7, 6, 9, 8})));
  CHECK(same(jit::quantile(x, q, 1, nearest),
             make(float32, {5, 2}, {0, -5, 0, -5, 4, 3, 4, 3, 9, 8})));
  CHECK(same(jit::quantile(x, q, 1, midpoint),
             make(float64, {5, 2}, {0, -5, 0.5, -1.5, 2.5, 2.5, 5.5, 4.5, 9, 8})));
  CHECK(always_gives([](X a) { return jit::percentile(a, 30, none, keepdims); }, x,
                     make(float32, {1, 1}, {1.7}), 1e-6));
  CHECK(near(jit::quantile(x.astype(int8), 0.3), make(float64, {}, {1.6999999999999997}), 1e-15));
  CHECK(same(jit::quantile(x.astype(int8), 1), make(int8, {}, {9})));
  CHECK(same(jit::quantile(x > 1, 0.5, 0, lower), make(bool_, {1, 0, 0, 0, 1})));
  const array gaps = make(float64, {2, 4}, {1, nan, 4, 2, nan, nan, nan, nan});
  CHECK(same(jit::quantile(gaps, 0.0, 1), make(float64, {nan, nan})));
  CHECK(always_gives([&](X a) { return jit::nanquantile(a, q, 1); }, gaps,
                     make(float64, {5, 2}, {1, nan, 1.25, nan, 1.75, nan, 2.4, nan, 4, nan}),
                     1e-15));
  CHECK(same(jit::nanquantile(jit::zeros(0, int8), 0.5, 0, lower), make(float64, {}, {nan})));
  // In float16 the position would be 2,048.
  CHECK(same(jit::nanquantile(jit::arange(4099), make(float16, {0.5}), 0, lower),
             make(int64, {2049})));
  CHECK(same(jit::nanpercentile(gaps, 50, 0, higher), make(float64, {1, nan, 4, 2})));
  CHECK(always_gives(gradient_of([](X a) { return jit::nanquantile(a, 0.75); }), gaps,
                     make(float64, {2, 4}, {0, 0, 0.5, 0.5, 0, 0, 0, 0})));
  const array inner = make(float64, {0.125, 0.6});
  CHECK(always_gives(gradient_of([&](X a) { return jit::quantile(x, a); }), inner,
                     make(float64, {9, 18})));
  CHECK(near(jit::vmap([&](X a) { return jit::quantile(x, a, 1); })(q), jit::quantile(x, q, 1)));
  CHECK(always_throws<jit::index_error>([&](X a) { return jit::quantile(x, a + 0.5); }, q,
                                        {"quantile", "from 0 to 1"}));
  CHECK(always_throws<jit::index_error>([](X a) { return jit::percentile(a, nan); }, x,
                                        {"percentile", "0 to 100"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::quantile(a, 0.5); }, jit::ones({0}),
                                        {"quantile", "empty"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::quantile(a > 0, 0.5); }, x,
                                        {"quantile", "bools"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::quantile(a, 0.5); },
                                        jit::ones({2}, complex64), {"real"}));
}

TEST_CASE("covariance and correlation", "[statistics]") {
  const array x = make(float32, {2, 4}, {1, 2, 4, 9, 3, 1, 0, 2});
  const array y = make(int8, {2, 4, 8, 18});
  CHECK(always_gives(
      [](X a) { return jit::cov(a); }, x,
      make(float64, {2, 2},
           {12.666666666666666, -0.3333333333333333, -0.3333333333333333, 1.6666666666666665}),
      1e-14));
  CHECK(near(jit::cov(y), make(float64, {}, {50.666666666666664}), 1e-14));
  CHECK(near(jit::cov(x.T(), y, false, true),
             make(float64, {3, 3}, {9.5, -0.25, 19, -0.25, 1.25, -0.5, 19, -0.5, 38}), 1e-14));
  CHECK(near(jit::cov(x, none, true, false, jit::ddof(2)),
             make(float64, {2, 2}, {19, -0.5, -0.5, 2.5}), 1e-14));
  CHECK(always_gives([&](X a) { return jit::corrcoef(a, y); }, x,
                     make(float64, {3, 3},
                          {1, -0.07254762501100116, 1, -0.07254762501100116, 1,
                           -0.07254762501100116, 1, -0.07254762501100116, 1}),
                     1e-14));
  CHECK(jit::all(jit::corrcoef(x, y) <= 1).item<bool>());
  const array z = make(complex128, {2, 3}, {0, 1, 2, 0, 4, -1, 3, 0, 1, 1, 0, 0});
  CHECK(near(jit::corrcoef(z),
             make(complex128, {2, 2},
                  {1, 0, -0.8215838362577491, 0.41079191812887456, -0.8215838362577491,
                   -0.41079191812887456, 0.9999999999999999, 0}),
             1e-14));
  CHECK(always_gives(gradient_of([](X a) { return jit::corrcoef(a); }), x,
                     make(float32, {2, 4},
                          {0.20618796, -0.08018423, -0.21764287, 0.09163914, -0.39175713,
                           -0.30470002, -0.043528616, 0.73998576}),
                     1e-6));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::cov(a); }, jit::ones({2, 2, 2}),
                                        {"cov", "two axes"}));
}

TEST_CASE("counting integers", "[statistics]") {
  const array x = make(uint8, {3, 0, 3, 1, 6});
  const array w = make(float32, {0.5, 1, 2, -1, nan});
  CHECK(same(jit::bincount(x), make(int64, {1, 1, 0, 2, 0, 0, 1})));
  CHECK(same(jit::bincount(x, w, 9), make(float64, {1, -1, 0, 2.5, 0, 0, nan, 0, 0})));
  CHECK(same(jit::bincount(jit::zeros({0}, int32)), make(int64, {})));
  CHECK(always_gives([&](X a) { return jit::bincount(a, w, 0, 4); }, x,
                     make(float64, {1, -1, 0, 2.5})));
  CHECK(always_gives([](X a) { return jit::bincount(a, none, 0, 0); }, x, make(int64, {})));
  CHECK(always_gives(gradient_of([&](X a) { return jit::bincount(x, a) * jit::arange(7); }), w,
                     make(float32, {3, 0, 3, 1, 6})));
  CHECK(maps_like_a_loop([](X a) { return jit::bincount(a, none, 0, 3); },
                         sample(int32, {4, 6}, 0, 0, 4)));
  CHECK(always_throws<jit::index_error>([](X a) { return jit::bincount(a, none, 0, 3); },
                                        make(int8, {-2}), {"-2"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::bincount(a); }, w,
                                        {"bincount", "integers"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::bincount(a, jit::ones({2})); }, x,
                                        {"bincount", "weights"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::bincount(a, none, -1); }, x,
                                        {"bincount", "-1 bins"}));
  CHECK(same(jit::function([](X a) { return jit::bincount(a); })(x), jit::bincount(x)));
}

TEST_CASE("histograms put elements on edges where NumPy does", "[statistics]") {
  const array x = make(float64, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1});
  CHECK(always_gives([](X a) { return jit::histogram(a).hist; }, x,
                     make(int64, {1, 2, 0, 1, 1, 2, 0, 1, 1, 2})));
  CHECK(always_gives([](X a) { return jit::histogram(a).bin_edges; }, x,
                     make(float64, {0.1, 0.2, 0.30000000000000004, 0.4, 0.5, 0.6,
                                    0.7000000000000001, 0.8, 0.9, 1, 1.1})));
  CHECK(always_gives([](X a) { return jit::histogram(a, 7, {0.2, 0.9}).bin_edges; }, x,
                     make(float64, {0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9})));
  CHECK(same(jit::histogram(x.astype(float32), 7, {0.2, 0.9}).hist,
             make(int64, {1, 1, 1, 1, 1, 1, 2})));
  CHECK(same(jit::histogram(x.astype(float32)).bin_edges,
             make(float32, {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.70000005, 0.8, 0.90000004, 1, 1.1})));
  const array gaps = make(float32, {2, 3}, {nan, 1, 2, 5, -inf, 6});
  const array edges = make(int64, {1, 2, 2, 5});
  CHECK(always_gives([&](X a) { return jit::histogram(a, edges).hist; }, gaps,
                     make(int64, {1, 0, 2})));
  CHECK(same(jit::histogram(gaps, edges, false, gaps).hist, make(float32, {1, 0, 7})));
  CHECK(always_gives([](X a) { return jit::histogram(a, 2, {0, 1}, true, a).hist; }, x,
                     make(float64, {0.36363636363636365, 1.6363636363636365}), 1e-15));
  CHECK(same(jit::histogram(make(int8, {3, 3}), 2).bin_edges, make(float64, {2.5, 3, 3.5})));
  const array empty = make(float64, {});
  CHECK(always_gives([](X a) { return jit::histogram(a, 2).hist; }, empty, make(int64, {0, 0})));
  CHECK(maps_like_a_loop([](X a) { return jit::histogram(a, 3).hist; }, sample(float64, {4, 9})));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::histogram(a).hist; }, gaps,
                                        {"histogram", "not finite"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::histogram(a, 1, {0, inf}).hist; }, x,
                                        {"not finite"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::histogram(a, 0).hist; }, x,
                                        {"histogram", "0 bins"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::histogram(a, 2, {1, 0}).hist; }, x,
                                        {"backwards"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::histogram(a + 1e17).hist; }, x,
                                        {"too narrow"}));
  CHECK(always_throws<jit::shape_error>([&](X a) { return jit::histogram(x, -a).hist; }, edges,
                                        {"do not ascend"}));
}

TEST_CASE("interpolation", "[statistics]") {
  const array x = make(float64, {-inf, 0, 1, 1.5, 2, 3, 4, 5, inf, nan});
  const array xp = make(int32, {1, 2, 2, 4});
  const array fp = make(float32, {3, 5, -1, 0});
  CHECK(always_gives([&](X a) { return jit::interp(a, xp, fp); }, x,
                     make(float64, {3, 3, 3, 4, -1, -0.5, 0, 0, 0, nan})));
  CHECK(same(jit::interp(x, xp, fp, -9, 9.5),
             make(float64, {-9, -9, 3, 4, -1, -0.5, 0, 9.5, 9.5, nan})));
  CHECK(same(jit::interp(x, make(int32, {1}), make(float32, {7}), 0),
             make(float64, {0, 0, 7, 7, 7, 7, 7, 7, 7, 7})));
  const array wide = make(float64, {-inf, 1, 2, 3, 4, inf});
  const array steep = make(float64, {1, 2, inf, inf, 0, 5});
  CHECK(always_gives([&](X a) { return jit::interp(x + 0.25 * (x > 2), wide, a); }, steep,
                     make(float64, {1, 2, 2, inf, inf, inf, 0, 0, 5, nan})));
  CHECK(same(jit::interp(x, wide, steep), make(float64, {1, 2, 2, inf, inf, inf, 0, 0, 5, nan})));
  const array z = make(complex64, {4}, {0, 1, 2, 0, 4, -1, 0, 0});
  CHECK(same(jit::interp(x, xp, z), make(complex128, {10}, {0, 1,    0, 1, 0, 1, 1, 0.5, 4,   -1,
                                                            2, -0.5, 0, 0, 0, 0, 0, 0,   nan, 0})));
  const array knots = make(float64, {1, 2, 4});
  const array heights = make(float64, {3, 5, -1});
  const array points = make(float64, {0, 1, 1.5, 2, 3, 4, 5});
  CHECK(always_gives(gradient_of([&](X a) { return jit::interp(a, knots, heights); }), points,
                     make(float64, {0, 2, 2, -3, -3, -3, 0})));
  CHECK(always_gives(gradient_of([&](X a) { return jit::interp(points, a, heights); }), knots,
                     make(float64, {-3, 3.5, 4.5}), 1e-15));
  CHECK(always_gives(gradient_of([&](X a) { return jit::interp(points, knots, a); }), heights,
                     make(float64, {2.5, 2, 2.5})));
  CHECK(maps_like_a_loop([](X a) { return jit::interp(a / 2, jit::sort(a), a); },
                         sample(float64, {3, 5}), 1e-14));
  CHECK(always_throws<jit::shape_error>([&](X a) { return jit::interp(1, a, knots); }, xp,
                                        {"interp", "one length"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::interp(1, a, a, a); }, xp,
                                        {"interp", "scalars"}));
  CHECK(always_throws<jit::dtype_error>([&](X a) { return jit::interp(a, xp, fp); }, z,
                                        {"interp", "real"}));
}

}  // namespace
}  // namespace tests
