// Programs that would overflow a small stack, or never finish compiling, if some cost grew too
// fast.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/small_stack.h"

namespace tests {
namespace {

using jit::none;
using jit::slice;
using X = const array&;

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

/// Each pair of branches adds 1 to every element, by way of results that fit in registers.
array through_branches(array x, int pairs) {
  const auto back = [](X y) { return 1 - y; };
  for (int i = 0; i < 2 * pairs; ++i) x = jit::cond(x(0) > 0, [](X y) { return -y; }, back, x);
  return x;
}

TEST_CASE("a long run of branches needs no deep stack", "[limits][cpu]") {
  const array x = jit::arange(1, 33).astype(float64);
  const Unary in_a_loop = [](X start) {
    return jit::fori_loop(0, 3, [](X, X y) { return through_branches(y, 100); }, start);
  };
  on_a_small_stack([&] {
    CHECK(same(jit::function(through_branches)(x, 1'500), x + 1'500));
    const auto total = [&](X start) { return jit::sum(jit::square(in_a_loop(start))); };
    CHECK(same(jit::function(jit::grad(total))(x), 2 * (x + 300)));
  });
}

TEST_CASE("a long program keeps its sizes and its checks in order", "[limits]") {
  const jit::function f(
      [](X x, X first, X second) {
        const array early = through_branches(x, 60);
        return through_branches(early + early(first), 60)(second);
      },
      jit::signature{jit::spec(float64, {"n"}), jit::spec(int64, {}), jit::spec(int64, {})});
  const array x = make(float64, {1, 2, 3});
  const auto at = [&](int first, int second) {
    return f(x, make(int64, {}, {1.0L * first}), make(int64, {}, {1.0L * second})).item<int>();
  };
  CHECK(at(1, 2) == 185);
  CHECK(throws<jit::index_error>([&] { at(7, 9); }, {"index 7"}));
  CHECK(throws<jit::index_error>([&] { at(0, 9); }, {"index 9"}));
}

TEST_CASE("a long program may sort and keep a running total", "[limits]") {
  const jit::function f([](X x) { return through_branches(jit::cumsum(jit::sort(x)), 100); });
  const array x = jit::arange(5'000, 0, -1).astype(float64);
  CHECK(same(f(x), jit::cumsum(jit::flip(x)) + 100));
}

TEST_CASE("every write stands that comes before a failed check of a size", "[limits][cpu]") {
  const jit::variable writes(real(0));
  const jit::function f([&](X x, int steps) {
    const array positives = x(x > 0);
    array total = real(0);
    for (int i = 0; i < steps; ++i) {
      writes.assign(writes.value() + 1);
      total += positives(i);
    }
    return total;
  });
  CHECK(throws<jit::index_error>([&] { f(jit::ones({39}), 40); }, {"index 39"}));
  CHECK(writes.value().item<int>() == 40);
  CHECK(
      throws<jit::limit_error>([&] { f(jit::ones({39}), 100); }, {"more than 64 times", __FILE__}));
}

TEST_CASE("a choice among hundreds of branches has a derivative and a batch", "[limits]") {
  constexpr int count = 203;
  const jit::variable last(make(int64, {}, {-1}));
  std::vector<Unary> branches;
  for (int i = 0; i < count; ++i) branches.emplace_back([i](X x) { return x * x * (i + 1); });
  std::vector<Unary> writing = branches;
  writing[77] = [&](X x) {
    last.assign(77);
    return x;
  };
  const auto chosen = [&](X x, X which) { return jit::switch_case(which, branches, x); };
  const jit::function slope(jit::grad(chosen));
  const jit::function write([&](X which) { return jit::switch_case(which, writing, real(3)); });
  const array all = jit::arange(-1, count + 1);
  const array factors = jit::clip(all, 0, count - 1).astype(float64) + 1;
  on_a_small_stack([&] {
    for (int i = 0; i < count + 2; ++i) CHECK(same(slope(real(3), all[i]), 6 * factors[i]));
    CHECK(same(jit::vmap([&](X which) { return chosen(real(3), which); })(all), 9 * factors));
    CHECK(write(all[77]).item<int>() == 9 * 77);
    CHECK(last.value().item<int>() == -1);
    CHECK(write(all[78]).item<int>() == 3);
    CHECK(last.value().item<int>() == 77);
  });
}

array nested_totals(X x, int depth) {
  if (depth == 0) return x * x;
  const auto step = [&](X, X total) { return (total * total) + nested_totals(x, depth - 1); };
  return jit::fori_loop(0, 1, step, real(0));
}

TEST_CASE("deep loops that each start a total have a derivative and a batch", "[limits]") {
  const auto f = [](X x) { return nested_totals(x, 24); };
  CHECK(same(jit::function(jit::grad(f))(real(3)), real(6)));
  CHECK(same(jit::function(jit::vmap(f))(make(float64, {2, 3})), make(float64, {4, 9})));
}

TEST_CASE("a named size can be sliced again and again", "[limits]") {
  const std::vector<std::pair<int, Unary>> cuts = {
      {40, [](X x) { return x(slice(1, none)) - x(slice(-1)); }},
      {20, [](X x) { return x(slice(2, none)) + x(slice(1, -1)) - x(slice(-2)); }},
      {20, [](X x) { return jit::pad(x, 1)(slice(3, none)); }},
      {20, [](X x) { return x(slice(1, -1, 2)) + 1; }}};
  for (const auto& [times, cut] : cuts) {
    const auto again = [times = times, cut = cut](array x) {
      for (int i = 0; i < times; ++i) x = cut(x);
      return x;
    };
    const jit::function named(again, jit::signature{jit::spec(int64, {"n"})});
    for (const int length : {0, 1, 2, 19, 20, 21, 39, 40, 41, 57, 2'100'000}) {
      CAPTURE(times, length);
      const array x = jit::square(jit::arange(length));
      CHECK(same(named(x), again(x)));
    }
  }
}

TEST_CASE("a size whose expression keeps doubling is refused", "[limits]") {
  const jit::function f(
      [](array x) {
        for (int i = 0; i < 60; ++i) x = x(slice(-2, none, -2));
        return x;
      },
      jit::signature{jit::spec(float64, {"n"})});
  CHECK(throws<jit::limit_error>([&] { f(jit::ones({5})); }, {"4096 symbols", __FILE__}));
}

}  // namespace
}  // namespace tests
