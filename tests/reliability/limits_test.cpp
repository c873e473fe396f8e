#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/small_stack.h"

namespace tests {
namespace {

using X = const array&;

/// `x * 2`, inside so many of `wrap`.
Unary nested(int depth, const std::function<array(const Unary&, X)>& wrap) {
  Unary f = [](X x) { return x * 2; };
  for (int i = 0; i < depth; ++i)
    f = [wrap, inner = std::make_shared<Unary>(f)](X x) { return wrap(*inner, x); };
  return f;
}

array in_a_loop(const Unary& f, X x) {
  return jit::fori_loop(0, 1, [&](X, X y) { return f(y); }, x);
}

array in_a_branch(const Unary& f, X x) {
  return jit::cond(x(0) > 0, f, [](X y) { return -y; }, x);
}

array in_a_function(const Unary& f, X x) {
  return jit::function([&](X y) { return f(y); })(x);
}

TEST_CASE("a graph that grows without end is refused", "[limits]") {
  const jit::function endless([](array x) {
    while (x.ndim() == 1) x = -x;
    return x;
  });
  CHECK(throws<jit::limit_error>([&] { endless(jit::ones({2})); },
                                 {"2000000 operations", "fori_loop", __FILE__}));
}

TEST_CASE("loops and branches nest to their limit and no further", "[limits]") {
  const array x = make(float64, {1, 2});
  for (const auto wrap : {in_a_loop, in_a_branch}) {
    on_a_small_stack([&] { CHECK(same(jit::function(nested(64, wrap))(x), x * 2)); });
    CHECK(throws<jit::limit_error>([&] { jit::function(nested(65, wrap))(x); },
                                   {"more than 64 deep", __FILE__}));
  }
}

TEST_CASE("functions nest to their limit and no further", "[limits]") {
  const array x = make(float64, {1, 2});
  on_a_small_stack([&] { CHECK(same(nested(128, in_a_function)(x), x * 2)); });
  for (const auto wrap : {in_a_function, in_a_loop, in_a_branch})
    CHECK(throws<jit::limit_error>([&] { nested(2'000, wrap)(x); },
                                   {"more than 128 deep", __FILE__}));
}

TEST_CASE("an array may have 32 axes", "[limits]") {
  Sizes sizes(32, 1);
  for (int axis = 0; axis < 32; axis += 3) sizes[axis] = 2;
  const array x = sample(float64, sizes);
  const Unary f = [](X a) { return jit::sum(a.T() * a.T(), 1).T().ravel(); };
  CHECK(always_gives(f, x, jit::sum(jit::square(x).reshape(-1, 2), 1), 1e-12));
  CHECK(throws_here<jit::limit_error>([&] { jit::expand_dims(x, 0); }, {"33 axes"}));
}

}  // namespace
}  // namespace tests
