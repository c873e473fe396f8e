// Sorting, searching and sets. The values are those of NumPy and JAX, or of the standard library.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::none;

TEST_CASE("every dtype sorts stably, with NaNs last", "[sorting]") {
  for (const dtype type :
       {bool_, int8, uint16, int32, int64, uint64, float16, bfloat16, float32, float64}) {
    Numbers values = special_values(type);
    for (const Number value : special_values(type))
      values.push_back(std::isnan(value) ? -value : value);
    const array x = make(type, values);
    values = data_of(x).values;
    for (const bool descending : {false, true}) {
      CAPTURE(type, descending);
      std::vector<std::int64_t> order(values.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](auto i) {
        const bool is_nan = std::isnan(values[i]);
        return std::tuple(is_nan, is_nan ? 0 : values[i] * (descending ? -1 : 1), i);
      });
      CHECK(same(jit::argsort(x, 0, descending), jit::asarray(order)));
    }
  }
  const array specials = make(float64, {2, nan, 0, -inf, -0.0, nan, 0});
  CHECK(always_gives([](X a) { return jit::sort(-a); }, specials,
                     make(float64, {-2, -0.0, 0, -0.0, inf, nan, nan})));
  const array z =
      make(complex64, {9}, {nan, nan, nan, 1, 2, nan, 1, nan, inf, 0, 1, 2, 1, -2, nan, -1, -3, 9});
  CHECK(always_gives([](X a) { return jit::argsort(a); }, z,
                     make(int64, {8, 6, 5, 4, 3, 2, 7, 1, 0})));
  CHECK(same(jit::sort(z, 0, true),
             make(complex64, {9},
                  {inf, 0, 1, 2, 1, -2, -3, 9, 2, nan, 1, nan, nan, 1, nan, -1, nan, nan})));
}

TEST_CASE("sorting along any axis", "[sorting]") {
  const array x = make(int32, {2, 3}, {3, 1, 2, 0, 5, 2});
  CHECK(always_gives([](X a) { return jit::sort(a, 0); }, x,
                     make(int32, {2, 3}, {0, 1, 2, 3, 5, 2})));
  CHECK(
      always_gives([](X a) { return jit::argsort(a, none); }, x, make(int64, {3, 1, 2, 5, 0, 4})));
  CHECK(same(jit::argsort(jit::asarray(4)), make(int64, {0})));
  const array empty = make(float64, {2, 0}, {});
  CHECK(always_gives([](X a) { return jit::sort(a); }, empty, make(float64, {2, 0}, {})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::sort(a); }, jit::asarray(4),
                                        {"sort", "no axes"}));
  const array cube = sample(float32, {3, 4, 5});
  CHECK(maps_like_a_loop([](X a) { return jit::sort(a, 0); }, cube));
  CHECK(maps_like_a_loop([](X a) { return jit::argsort(a, 1, true); }, cube));
  CHECK(shares_its_code([](X a) { return jit::sort(a); }, cube, sample(float32, {1000})));
  const array tied = make(float64, {3, 1, 3, 2});
  CHECK(always_gives(gradient_of([](X a) { return jit::sort(a) * jit::arange(4); }), tied,
                     make(float64, {2, 0, 3, 1})));
}

TEST_CASE("the greatest few", "[sorting]") {
  const array x = make(float64, {2, 4}, {3, nan, 2, 3, 0, 5, -1, 7});
  CHECK(always_gives([](X a) { return jit::top_k(a, 3).values; }, x,
                     make(float64, {2, 3}, {nan, 3, 3, 7, 5, 0})));
  CHECK(always_gives([](X a) { return jit::top_k(a, 3).indices; }, x,
                     make(int64, {2, 3}, {1, 0, 3, 3, 1, 0})));
  const auto [values, indices] = jit::function([](X a) { return jit::top_k(a, 1, 0); })(x);
  CHECK(same(values, make(float64, {1, 4}, {3, nan, 2, 7})));
  CHECK(same(indices, make(int64, {1, 4}, {0, 0, 0, 1})));
  CHECK(same(jit::top_k(x, 0).values, make(float64, {2, 0}, {})));
  CHECK(always_gives(gradient_of([](X a) { return jit::top_k(a[1], 2).values; }), x,
                     make(float64, {2, 4}, {0, 0, 0, 0, 0, 1, 0, 1})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::top_k(a, 5).values; }, x,
                                        {"top_k", "from 0 to 4"}));
}

TEST_CASE("binary search agrees with the standard library at every length", "[sorting]") {
  const array sought = jit::arange(-1, 101);
  for (const std::int64_t length :
       Sizes{0, 1, 2, 3, 7, 15, 16, 17, 100, 256, 257, affordable(70'000)}) {
    CAPTURE(length);
    const array table = jit::sort(sample(int64, {length}, length, 0, 99));
    const std::vector entries = table.to_vector<std::int64_t>();
    Numbers left;
    Numbers right;
    for (const std::int64_t value : sought.to_vector<std::int64_t>()) {
      left.push_back(std::ranges::lower_bound(entries, value) - entries.begin());
      right.push_back(std::ranges::upper_bound(entries, value) - entries.begin());
    }
    CHECK(same(jit::searchsorted(table, sought), make(int64, left)));
    CHECK(same(jit::searchsorted(table, sought, jit::side::right), make(int64, right)));
  }
  CHECK(shares_its_code([](X a) { return jit::searchsorted(a, 1); }, jit::arange(300),
                        jit::arange(60'000)));
}

TEST_CASE("searching among NaNs, zeros and other dtypes", "[sorting]") {
  const array table = make(float32, {-inf, -0.0, 0, 0.1, nan});
  const array x = make(float32, {2, 2}, {0, nan, inf, -inf});
  CHECK(always_gives([&](X a) { return jit::searchsorted(table, a); }, x,
                     make(int64, {2, 2}, {1, 4, 4, 0})));
  CHECK(always_gives([&](X a) { return jit::searchsorted(a, x, jit::side::right); }, table,
                     make(int64, {2, 2}, {3, 5, 4, 1})));
  CHECK(same(jit::searchsorted(table, 0.1, jit::side::right), make(int64, {}, {3})));
  const array small = make(int8, {30, 10, 20});
  CHECK(
      always_gives([](X a) { return jit::searchsorted(a, 1000, jit::side::left, jit::argsort(a)); },
                   small, make(int64, {}, {3})));
  CHECK(same(jit::searchsorted(small, small, jit::side::left, jit::argsort(small)),
             make(int64, {2, 0, 1})));
  const array z = make(complex64, {4}, {1, -1, 1, 1, 2, 0, 0, nan});
  CHECK(same(jit::searchsorted(z, z, jit::side::right), make(int64, {1, 2, 3, 4})));
  CHECK(maps_like_a_loop([](X a) { return jit::searchsorted(jit::sort(a), a / 2); },
                         sample(float32, {3, 5})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::searchsorted(a, 1); }, x,
                                        {"searchsorted", "one axis"}));
  CHECK(always_throws<jit::shape_error>([&](X a) { return jit::searchsorted(a, 1, {}, small); },
                                        table, {"sorter"}));
  CHECK(always_throws<jit::dtype_error>([](X a) { return jit::searchsorted(a, 1, {}, a); }, table,
                                        {"integers"}));
  CHECK(always_throws<jit::index_error>([](X a) { return jit::searchsorted(a, 1, {}, a); }, small,
                                        {"out of bounds"}));
}

TEST_CASE("bins and membership", "[sorting]") {
  const array x = make(float64, {2, 3}, {0, 1, 2.5, 4, 9, nan});
  const array bins = make(int32, {4, 2, 1});
  CHECK(always_gives([&](X a) { return jit::digitize(x, a); }, bins,
                     make(int64, {2, 3}, {3, 2, 1, 0, 0, 0})));
  CHECK(same(jit::digitize(x, bins, true), make(int64, {2, 3}, {3, 3, 1, 1, 0, 0})));
  CHECK(same(jit::digitize(x, jit::sort(bins), true), make(int64, {2, 3}, {0, 0, 2, 2, 3, 3})));
  CHECK(same(jit::digitize(x, make(int32, {1})), make(int64, {2, 3}, {0, 1, 1, 1, 1, 1})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::digitize(1, a); },
                                        make(int32, {1, 3, 2}), {"digitize", "sort"}));
  CHECK(always_gives([&](X a) { return jit::isin(a, bins); }, x,
                     make(bool_, {2, 3}, {0, 1, 0, 1, 0, 0})));
  CHECK(same(jit::isin(x, x), make(bool_, {2, 3}, {1, 1, 1, 1, 1, 0})));
  CHECK(same(jit::isin(bins, jit::zeros({0})), make(bool_, {0, 0, 0})));
  const array big = make(int64, {4611686018427387905.0L, -1, 7});
  const array huge = make(uint64, {4611686018427387904.0L, 18446744073709551615.0L, 7});
  CHECK(same(jit::isin(big, huge), make(bool_, {0, 0, 1})));
}

TEST_CASE("distinct elements", "[sorting]") {
  const array x = make(float32, {2, 3}, {3, nan, 1, 3, nan, -2});
  CHECK(same(jit::unique(x), make(float32, {-2, 1, 3, nan})));
  CHECK(same(jit::unique_values(x), make(float32, {-2, 1, 3, nan, nan})));
  const auto [values, indices, inverse, counts] = jit::unique_all(x);
  CHECK(same(values, make(float32, {-2, 1, 3, nan, nan})));
  CHECK(same(indices, make(int64, {5, 2, 0, 1, 4})));
  CHECK(same(inverse, make(int64, {2, 3}, {2, 3, 1, 2, 4, 0})));
  CHECK(same(counts, make(int64, {1, 1, 2, 1, 1})));
  CHECK(same(jit::unique_counts(x > 2).counts, make(int64, {4, 2})));
  CHECK(same(jit::unique_inverse(7).inverse_indices, make(int64, {}, {0})));
  CHECK(same(jit::unique_all(jit::zeros({0, 2})).counts, make(int64, {})));
  CHECK(same(jit::function([&] { return jit::unique(x); })(), make(float32, {-2, 1, 3, nan})));
  CHECK(same(jit::function([](X a) { return jit::unique(a); })(x), make(float32, {-2, 1, 3, nan})));
}

TEST_CASE("the positions of nonzero elements", "[sorting]") {
  const array x = make(float64, {2, 3}, {0, nan, 0, 2, 0, -1});
  CHECK(same(jit::argwhere(x), make(int64, {3, 2}, {0, 1, 1, 0, 1, 2})));
  CHECK(same(jit::argwhere(5), make(int64, {1, 0}, {})));
  CHECK(same(jit::argwhere(x > 9), make(int64, {0, 2}, {})));
  CHECK(same(jit::stack(jit::where(x)), make(int64, {2, 3}, {0, 1, 1, 1, 0, 2})));
}

}  // namespace
}  // namespace tests
