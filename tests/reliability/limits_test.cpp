#include <pthread.h>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using X = const array&;

/// Runs `work` on a thread that has an eighth of the usual stack.
void on_a_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  pthread_t thread{};
  const auto start = [](void* function) -> void* {
    CHECK_NOTHROW((*static_cast<std::function<void()>*>(function))());
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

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

TEST_CASE("a long program and its gradient need no deep stack", "[limits]") {
  constexpr int steps = 2'000;
  const auto walk = [](array x) {
    for (int i = 0; i < steps; ++i) x = i % 100 == 0 ? jit::roll(x, 1) + 1 : 1 - (-x);
    return jit::sum(x);
  };
  on_a_small_stack([&] {
    const auto [value, slope] = jit::function(jit::value_and_grad(walk))(jit::zeros({5}, float64));
    CHECK(value.item<int>() == 5 * steps);
    CHECK(same(slope, jit::ones({5}, float64)));
  });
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
