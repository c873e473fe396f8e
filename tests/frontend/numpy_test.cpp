// Reductions, matrix products, rearrangement and indexing, by NumPy's rules.
#include <algorithm>
#include <cmath>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::ellipsis;
using jit::keepdims;
using jit::newaxis;
using jit::none;
using jit::slice;

array counting(const jit::shape& sizes) {
  return jit::arange(jit::ones(sizes, bool_).size()).reshape(sizes);
}

/// An int64 array.
array integers(const Sizes& sizes, const Numbers& values) { return make(int64, sizes, values); }

TEST_CASE("reductions take one axis or several or all", "[reductions]") {
  const array x = counting({2, 3, 2});
  CHECK(always_gives([](const array& a) { return jit::sum(a); }, x, integers({}, {66})));
  CHECK(always_gives([](const array& a) { return jit::sum(a, -2); }, x,
                     integers({2, 2}, {6, 9, 24, 27})));
  CHECK(always_gives([](const array& a) { return a.max({2, 0}); }, x, integers({3}, {7, 9, 11})));
  CHECK(always_gives([](const array& a) { return a.min({0, 2}, keepdims); }, x,
                     integers({1, 3, 1}, {0, 2, 4})));
  CHECK(holds(jit::prod(x + 1, keepdims), int64, {1, 1, 1}, {479'001'600}));
  CHECK(same(jit::sum(x, std::vector<int>()), x));
  CHECK(holds(jit::sum(jit::asarray(2.5)), float64, {}, {2.5}));
}

TEST_CASE("small integers and bools add up in 64 bits", "[reductions]") {
  CHECK(holds(make(uint8, {200, 200}).sum(), uint64, {}, {400}));
  CHECK(holds(make(int8, {-100, 100}).prod(), int64, {}, {-10'000}));
  CHECK(holds(make(bool_, {1, 1, 0}).sum(), int64, {}, {2}));
  CHECK(holds(make(uint8, {255, 254}).mean(), float64, {}, {254.5}));
  CHECK(holds(make(uint8, {255, 254}).max(), uint8, {}, {255}));
}

TEST_CASE("statistics and quantifiers", "[reductions]") {
  const array x = make(float32, {2, 2}, {1, 5, 0, 0});
  CHECK(always_gives([](const array& a) { return a.mean(-1, keepdims); }, x,
                     make(float32, {2, 1}, {3, 0})));
  CHECK(always_gives([](const array& a) { return a.var(1); }, x, make(float32, {4, 0})));
  CHECK(always_gives([](const array& a) { return a.std(0); }, x, make(float32, {0.5, 2.5})));
  CHECK(always_gives([](const array& a) { return a.all(1); }, x, make(bool_, {1, 0})));
  CHECK(always_gives([](const array& a) { return a.any(0); }, x, make(bool_, {1, 1})));
  const array empty = jit::zeros({0});
  CHECK(holds(jit::stack({empty.sum(), empty.prod(), empty.mean(), empty.all(), empty.any()}),
              float64, {5}, {0, 1, nan, 1, 0}));
}

TEST_CASE("argmax and argmin find the first extreme along any axis", "[reductions]") {
  for (const Sizes& sizes : {Sizes{5, 3}, Sizes{37, 67}, Sizes{2, 100'003}}) {
    for (const dtype type : {uint8, float32}) {
      CAPTURE(sizes, type);
      const array x = sample(int32, sizes, 0, 0, 20).astype(type);
      const Numbers values = data_of(x).values;
      Numbers greatest;
      Numbers least;
      for (auto row = values.begin(); row != values.end(); row += sizes[1]) {
        greatest.push_back(std::max_element(row, row + sizes[1]) - row);
        least.push_back(std::min_element(row, row + sizes[1]) - row);
      }
      CHECK(always_gives([](const array& a) { return a.argmax(1); }, x, make(int64, greatest)));
      CHECK(same(x.T().argmin(0), make(int64, least)));
      CHECK(holds(x.argmax(keepdims), int64, {1, 1},
                  {static_cast<Number>(std::ranges::max_element(values) - values.begin())}));
    }
  }
}

TEST_CASE("softmax and its relatives do not overflow", "[reductions]") {
  const Number ln3 = std::log(3.0L);
  const Number ln4 = std::log(4.0L);
  const array x = make(float64, {2, 3}, {1000, 1000 + ln3, -inf, -2000, 0, -1000});
  CHECK(always_gives([](const array& a) { return jit::softmax(a); }, x,
                     make(float64, {2, 3}, {0.25, 0.75, 0, 0, 1, 0}), 1e-12));
  CHECK(always_gives([](const array& a) { return jit::log_softmax(a.T(), 0).T(); }, x,
                     make(float64, {2, 3}, {-ln4, ln3 - ln4, -inf, -2000, 0, -1000}), 1e-12));
  CHECK(always_gives([](const array& a) { return jit::logsumexp(a, 1); }, x,
                     make(float64, {1000 + ln4, 0}), 1e-12));
  CHECK(holds(jit::logsumexp(make(float32, {2, 2}, {-inf, -inf, inf, 0}), 1), float32, {2},
              {-inf, inf}));
}

TEST_CASE("a vector is a row on the left of matmul and a column on the right", "[matmul]") {
  const array m = counting({2, 3});
  const array v = integers({3}, {1, 0, 2});
  CHECK(always_gives(jit::matmul, m, v, integers({2}, {4, 13})));
  CHECK(always_gives(jit::matmul, v, m.T(), integers({2}, {4, 13})));
  CHECK(always_gives(jit::matmul, v, v.astype(float32), make(float64, {}, {5})));
  CHECK(always_gives(jit::matmul, v, counting({2, 3, 1}), integers({2, 1}, {4, 13})));
  CHECK(always_gives(jit::matmul, make(bool_, {2, 2}, {1, 1, 0, 0}), make(bool_, {1, 1}),
                     make(bool_, {1, 0})));
}

TEST_CASE("the batch axes of matmul broadcast", "[matmul]") {
  const std::vector<std::pair<Sizes, Sizes>> rows = {{{4, 2, 3}, {3, 5}},
                                                     {{2, 3}, {4, 3, 5}},
                                                     {{4, 1, 2, 3}, {6, 3, 5}},
                                                     {{1, 2, 3}, {1, 1, 3, 1}},
                                                     {{0, 2, 3}, {1, 3, 5}}};
  for (const auto& [left, right] : rows) {
    CAPTURE(left, right);
    const array a = sample(int64, left, 1, -9, 9);
    const array b = sample(int64, right, 2, -9, 9);
    CHECK(always_gives(jit::matmul, a, b,
                       jit::sum(jit::expand_dims(a, -1) * jit::expand_dims(b, -3), -2)));
  }
}

TEST_CASE("axes are added and removed and reordered", "[manipulation]") {
  const array x = counting({2, 1, 3});
  const Numbers in_order = {0, 1, 2, 3, 4, 5};
  const Numbers by_columns = {0, 3, 1, 4, 2, 5};
  CHECK(
      always_gives([](const array& a) { return a.reshape(-1, 2); }, x, integers({3, 2}, in_order)));
  CHECK(
      always_gives([](const array& a) { return jit::squeeze(a); }, x, integers({2, 3}, in_order)));
  CHECK(always_gives([](const array& a) { return jit::expand_dims(a, {-1, 0}); }, x,
                     integers({1, 2, 1, 3, 1}, in_order)));
  CHECK(always_gives([](const array& a) { return a.T().ravel(); }, x, integers({6}, by_columns)));
  CHECK(always_gives([](const array& a) { return jit::swapaxes(a, 0, 1); }, x,
                     integers({1, 2, 3}, in_order)));
  CHECK(always_gives([](const array& a) { return jit::moveaxis(a, -1, 0); }, x,
                     integers({3, 2, 1}, by_columns)));
  CHECK(always_gives([](const array& a) { return jit::transpose(a, {1, -1, 0}); }, x,
                     integers({1, 3, 2}, by_columns)));
}

TEST_CASE("every permutation of four axes", "[manipulation]") {
  const Sizes sizes = {2, 3, 1, 5};
  const Sizes strides = {15, 5, 5, 1};
  std::vector<int> order = {0, 1, 2, 3};
  do {
    CAPTURE(order);
    array expected = 0;
    for (const int axis : order)
      expected = expected(ellipsis, newaxis) + jit::arange(sizes[axis]) * strides[axis];
    CHECK(same(jit::transpose(counting(sizes), order), expected));
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("joined arrays promote", "[manipulation]") {
  const array a = make(uint8, {2, 1}, {1, 200});
  const array b = make(int8, {2, 1}, {-3, 4});
  CHECK(always_gives([](const array& x, const array& y) { return jit::concatenate({x, y, x}, -1); },
                     a, b, make(int16, {2, 3}, {1, -3, 1, 200, 4, 200})));
  CHECK(always_gives([](const array& x, const array& y) { return jit::stack({x, y}, 1); }, a, b,
                     make(int16, {2, 2, 1}, {1, -3, 200, 4})));
  CHECK(same(jit::concatenate({jit::zeros({0, 1}, uint8), a}), a));
}

TEST_CASE("many arrays are joined in order", "[manipulation]") {
  const auto rejoin = [](const array& x) {
    Arrays columns;
    for (int i = 0; i < x.shape()[1]; ++i) columns.push_back(x(slice(), i));
    return jit::stack(columns, 1);
  };
  CHECK(always_gives(rejoin, counting({2, 75}), counting({2, 75})));
}

/// What Python's `range(size)[start:stop:step]` holds.
Numbers python_slice(int size, const slice::bound& start, const slice::bound& stop, int step) {
  const auto from_front = [&](std::int64_t bound) { return bound < 0 ? bound + size : bound; };
  Numbers positions;
  if (step > 0) {
    const std::int64_t end = std::min<std::int64_t>(size, from_front(stop.value_or(size)));
    for (auto i = std::max<std::int64_t>(0, from_front(start.value_or(0))); i < end; i += step)
      positions.push_back(i);
  } else {
    const std::int64_t end = stop ? std::max<std::int64_t>(-1, from_front(*stop)) : -1;
    for (auto i = std::min<std::int64_t>(size - 1, from_front(start.value_or(size))); i > end;
         i += step)
      positions.push_back(i);
  }
  return positions;
}

TEST_CASE("slices clamp their bounds as Python's do", "[indexing]") {
  const array x = jit::arange(5);
  const std::vector<slice::bound> bounds = {none, -50, -5, -2, 0, 1, 4, 5, 50};
  for (const slice::bound& start : bounds) {
    for (const slice::bound& stop : bounds) {
      for (const int step : {-9, -2, -1, 1, 3, 9}) {
        CAPTURE(start.value_or(99), stop.value_or(99), step);
        CHECK(same(x(slice(start, stop, step)), make(int64, python_slice(5, start, stop, step))));
      }
    }
  }
}

TEST_CASE("integers and slices and new axes mix", "[indexing]") {
  const array x = counting({2, 3, 4});
  CHECK(always_gives([](const array& a) { return a[-1][0][2]; }, x, integers({}, {14})));
  CHECK(always_gives([](const array& a) { return a(1, newaxis, slice(1, 3), ellipsis); }, x,
                     integers({1, 2, 4}, {16, 17, 18, 19, 20, 21, 22, 23})));
  CHECK(always_gives([](const array& a) { return a(ellipsis, -1); }, x,
                     integers({2, 3}, {3, 7, 11, 15, 19, 23})));
  CHECK(always_gives(
      [](const array& a) { return a(slice(none, none, -1), slice(2), slice(3, 0, -2)); }, x,
      integers({2, 2, 2}, {15, 13, 19, 17, 3, 1, 7, 5})));
  CHECK(always_gives([](const array& a) { return a(slice(), slice(2, 2)); }, x,
                     integers({2, 0, 4}, {})));
}

TEST_CASE("integer arrays index as in NumPy", "[indexing]") {
  const array x = counting({2, 3, 4, 5});
  CHECK(always_gives([](const array& a, const array& i) { return a(1, i, make(uint8, {1, 3}), 4); },
                     x, make(int32, {-1, 0}), integers({2}, {109, 79})));
  CHECK(always_gives([](const array& a, const array& i) { return a(0, i, make(int64, {1, 3}), 0); },
                     x, integers({2, 1}, {0, 2}), integers({2, 2}, {5, 15, 45, 55})));
  CHECK(always_gives([](const array& a, const array& i) { return a(slice(), i, i, slice(2)); }, x,
                     make(int8, {2, 0}), integers({2, 2, 2}, {50, 51, 0, 1, 110, 111, 60, 61})));
  CHECK(always_gives([](const array& a, const array& i) { return a[i]; }, x, integers({}, {1}),
                     x[1]));
  CHECK(always_gives([](const array& a, const array& i) { return a[i]; }, x, integers({0}, {}),
                     integers({0, 3, 4, 5}, {})));
}

TEST_CASE("an axis is not taken for a second array nor for keepdims", "[reductions]") {
  const array x = jit::arange(6).reshape(2, 3);
  CHECK(holds(jit::max(x, 0), int64, {3}, {3, 4, 5}));
  CHECK(holds(jit::min(x, {-1}), int64, {2}, {0, 3}));
  CHECK(same(jit::sum(x, {}), x));
}

TEST_CASE("clip takes bounds beyond an integer type", "[manipulation]") {
  CHECK(holds(jit::clip(make(uint8, {0, 200, 255}), -1, 300), uint8, {3}, {0, 200, 255}));
}

TEST_CASE("many short rows give the same values eagerly", "[manipulation]") {
  const auto rows = [](const array& x) {
    const array centred = x - x.mean(-1, jit::keepdims) + x[0];
    return jit::concatenate(
        {centred, jit::softmax(x), x(jit::slice(), jit::slice(jit::none, jit::none, -1))}, 1);
  };
  for (const int length : {1, 2, 3, 4, 5}) {
    const array x = sample(float64, {40'001, length});
    CHECK(near(rows(x), jit::function(rows)(x)));
  }
}

}  // namespace
}  // namespace tests
