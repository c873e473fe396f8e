// Running totals, differences and integrals. The values are those of NumPy and JAX.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::none;

TEST_CASE("running sums and products", "[cumulative]") {
  const array x = make(int8, {2, 3}, {100, 100, -3, 2, 0, 5});
  CHECK(always_gives([](X a) { return jit::cumsum(a); }, x,
                     make(int64, {100, 200, 197, 199, 199, 204})));
  CHECK(always_gives([](X a) { return jit::cumprod(a, 0); }, x,
                     make(int64, {2, 3}, {100, 100, -3, 200, 0, -15})));
  CHECK(same(jit::cumsum(x, -1, int8), make(int8, {2, 3}, {100, -56, -59, 2, 2, 7})));
  CHECK(same(jit::cumprod(x, 1, bool_), make(bool_, {2, 3}, {1, 1, 1, 1, 0, 0})));
  CHECK(same(jit::cumsum(x > 2), make(int64, {1, 2, 2, 2, 2, 3})));
  CHECK(same(jit::cumsum(jit::asarray(2.5), 0), make(float64, {2.5})));
  CHECK(same(jit::cumsum(jit::ones({3000}, float16))[-1], make(float16, {}, {3000})));
  const array z = make(complex64, {5}, {1, 2, 3, -1, 0, 2, -1, 1, 2, 1});
  CHECK(always_gives([](X a) { return jit::cumprod(a); }, z,
                     make(complex64, {5}, {1, 2, 5, 5, -10, 10, 0, -20, 20, -40})));
  CHECK(same(jit::cumsum(z), make(complex64, {5}, {1, 2, 4, 1, 4, 3, 3, 4, 5, 5})));
  const array gaps = make(float64, {nan, 2, nan, 3});
  CHECK(always_gives([](X a) { return jit::nancumsum(a); }, gaps, make(float64, {0, 2, 2, 5})));
  CHECK(same(jit::nancumprod(gaps), make(float64, {1, 2, 2, 6})));
  CHECK(always_gives(gradient_of([](X a) { return jit::nancumprod(a); }), gaps,
                     make(float64, {0, 5, 0, 2})));
  const array empty = make(uint8, {2, 0}, {});
  CHECK(always_gives([](X a) { return jit::cumsum(a, 1); }, empty, make(uint64, {2, 0}, {})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::cumsum(a, 2); }, x,
                                        {"cumsum", "axis 2"}));
  const auto down = [](X a) { return jit::cumsum(a, 0); };
  CHECK(maps_like_a_loop(down, sample(int32, {2, 3, 4})));
  CHECK(shares_its_code(down, x, sample(int8, {9, 4, 5})));
}

TEST_CASE("the standard's running totals can start with the identity", "[cumulative]") {
  const array x = make(float32, {1, 3}, {1, 2, 3});
  CHECK(always_gives([](X a) { return jit::cumulative_sum(a, 0, none, true); }, x,
                     make(float32, {2, 3}, {0, 0, 0, 1, 2, 3})));
  CHECK(same(jit::cumulative_prod(x[0], none, int32, true), make(int32, {1, 1, 2, 6})));
  CHECK(same(jit::cumulative_prod(jit::zeros({0}), 0, none, true), make(float64, {1})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::cumulative_sum(a); }, x,
                                        {"cumulative_sum", "name one"}));
}

TEST_CASE("differences", "[cumulative]") {
  const array x = make(uint8, {2, 4}, {1, 4, 9, 7, 0, 2, 2, 255});
  CHECK(always_gives([](X a) { return jit::diff(a); }, x,
                     make(uint8, {2, 3}, {3, 5, 254, 2, 0, 253})));
  CHECK(same(jit::diff(x, 2), make(uint8, {2, 2}, {2, 249, 254, 253})));
  CHECK(always_gives([](X a) { return jit::diff(a, 5, 0); }, x, make(uint8, {0, 4}, {})));
  CHECK(always_gives([](X a) { return jit::diff(a, 1, 1, 0); }, x,
                     make(int64, {2, 4}, {1, 3, 5, -2, 0, 2, 0, 253})));
  CHECK(same(jit::diff(x, 1, 0, none, x),
             make(uint8, {3, 4}, {255, 254, 249, 248, 1, 2, 7, 8, 255, 254, 249, 248})));
  CHECK(same(jit::diff(x > 2), make(bool_, {2, 3}, {1, 0, 0, 0, 0, 1})));
  CHECK(same(jit::diff(x, 0, 0, 1), x));
  CHECK(
      always_throws<jit::shape_error>([](X a) { return jit::diff(a, -1); }, x, {"diff", "order"}));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::diff(a, 1, 0, a.T()); }, x,
                                        {"diff", "joined"}));
  const jit::promotion_scope strict(jit::promotion::strict);
  CHECK(same(jit::diff(x[0], 1, 0, 0), make(uint8, {1, 3, 5, 254})));
}

TEST_CASE("the trapezoid rule", "[cumulative]") {
  const array y = make(float32, {2, 3}, {1, 4, 9, 0, 2, -2});
  const array x = make(int8, {0, 1, 3});
  CHECK(always_gives([&](X a) { return jit::trapezoid(a, x); }, y, make(float32, {15.5, 1})));
  CHECK(same(jit::trapezoid(y, none, 0.5, 0), make(float32, {0.25, 1.5, 1.75})));
  const array bytes = make(uint8, {200, 100});
  CHECK(same(jit::trapezoid(bytes, none, -2), make(float64, {}, {-300})));
  CHECK(same(jit::trapezoid(bytes, bytes), make(float64, {}, {-15000})));
  CHECK(same(jit::trapezoid(y, y), make(float32, {40, 2})));
  CHECK(same(jit::trapezoid(jit::zeros({0})), make(float64, {}, {0})));
  CHECK(always_gives(gradient_of([&](X a) { return jit::trapezoid(a, x); }), y,
                     make(float32, {2, 3}, {0.5, 1.5, 1, 0.5, 1.5, 1})));
  CHECK(always_throws<jit::shape_error>([](X a) { return jit::trapezoid(a, jit::arange(4)); }, y,
                                        {"trapezoid", "broadcast"}));
  const jit::promotion_scope strict(jit::promotion::strict);
  CHECK(same(jit::trapezoid(x), make(float64, {}, {2.5})));
}

}  // namespace
}  // namespace tests
