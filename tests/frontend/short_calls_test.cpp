// A call that comes again takes a shortcut, which must change nothing but its time.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

TEST_CASE("an eager op gives the same when it comes again", "[elementwise]") {
  const array small = make(uint8, {2, 2}, {1, 2, 3, 250});
  const array row = make(uint8, {10, 20});
  for (int round = 0; round < 3; ++round) {
    CAPTURE(round);
    CHECK(holds(small + small, uint8, {2, 2}, {2, 4, 6, 244}));
    CHECK(holds(small + row, uint8, {2, 2}, {11, 22, 13, 14}));
    CHECK(holds(small + round, uint8, {2, 2},
                {1.0L + round, 2.0L + round, 3.0L + round, 250.0L + round}));
    CHECK(holds(30 - row, uint8, {2}, {20, 10}));
    CHECK(holds(row - 30, uint8, {2}, {236, 246}));
    CHECK(holds(row + array(3), uint8, {2}, {13, 23}));
    CHECK(holds(row * 0.25, float64, {2}, {2.5, 5}));
    CHECK(holds(row < 12.5, bool_, {2}, {1, 0}));
    CHECK(throws_here<jit::dtype_error>([&] { return jit::add(small, 256); }, {"256", "uint8"}));
    CHECK(throws<jit::error>([&] { return small + array(); }, {"add", "no value"}));
    const jit::default_float_scope narrow(float32);
    CHECK(holds(row * 0.25, float32, {2}, {2.5, 5}));
  }
}

TEST_CASE("an op that came before is still seen by tapes, traces and checks", "[elementwise]") {
  const array x = make(float64, {1, -4});
  for (int round = 0; round < 3; ++round) {
    CHECK(holds(x * x, float64, {2}, {1, 16}));
    CHECK(holds(jit::grad([](const array& y) { return (y * y).sum(); })(x), float64, {2}, {2, -8}));
    CHECK(
        holds(jit::function([&](const array& y) { return x * x + y; })(x), float64, {2}, {2, 12}));
    CHECK(jit::isnan(jit::sqrt(x)).any().item<bool>());
    const jit::debug::nan_check_scope checked(true);
    CHECK(throws<jit::error>([&] { return jit::sqrt(x); }, {"NaN"}));
  }
}

TEST_CASE("a function tells its recent signatures apart", "[function]") {
  const jit::function f(
      [](const array& x, const array& y, int times) { return x / 2 * times + y; });
  const array x = make(int32, {2, 4});
  for (int round = 0; round < 3; ++round) {
    CAPTURE(round);
    CHECK(holds(f(x, 1, 1), float64, {2}, {2, 3}));
    CHECK(holds(f(x, 1, 3), float64, {2}, {4, 7}));
    CHECK(holds(f(x.reshape({2, 1}), 1, 1), float64, {2, 1}, {2, 3}));
    CHECK(holds(f(x.astype(float32), 1, 1), float32, {2}, {2, 3}));
    CHECK(holds(f(x.astype(float32), jit::asarray(1), 1), float64, {2}, {2, 3}));
    CHECK(throws<jit::error>([&] { return f(x, array(), 1); }, {"no value"}));
    const auto total = [&](const array& y) { return f(x, y, 1).sum(); };
    CHECK(total(jit::asarray(1.0)).item<double>() == 5);
    CHECK(jit::grad(total)(jit::asarray(1.0)).item<double>() == 2);
    const jit::default_float_scope narrow(float32);
    CHECK(holds(f(x, 1, 1), float32, {2}, {2, 3}));
  }
}

TEST_CASE("a function with named sizes binds them at every call", "[function]") {
  const jit::function f(
      [](const array& x, const array& scale) { return jit::concatenate({x, x * scale}); },
      jit::signature{jit::spec(float32, {"n"}), jit::spec(float32, {})});
  for (int round = 0; round < 2; ++round) {
    for (int n = 0; n < 12; ++n) {
      const array x = jit::arange(n, float32);
      const array expected = jit::concatenate({x, x * 3});
      CHECK(same(f(x, 3), expected));
      CHECK(same(f(x, jit::asarray(3, float32)), expected));
    }
  }
}

}  // namespace
}  // namespace tests
