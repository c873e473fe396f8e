// After each of these errors the GPU still works.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::index_error;

Verdict still_works() {
  jit::synchronize();
  return holds(jit::arange(3) * 2, int64, {3}, {0, 2, 4});
}

TEST_CASE("running out of a GPU's memory is an error", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const Texts parts = {"out of memory", "cuda:0"};
  CHECK(throws<jit::limit_error>([] { (void)jit::ones({1 << 20, 1 << 20}); }, parts));
  CHECK(still_works());

  const jit::function with_temporary(
      [](const array& x) { return jit::sort(jit::outer(x, x).ravel())[5]; });
  CHECK(throws<jit::limit_error>([&] { (void)with_temporary(jit::ones({1 << 18})); }, parts));
  CHECK(still_works());
}

TEST_CASE("a bad index surfaces once, at the next wait", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const array x = jit::arange(5.0);
  const jit::function pick([](const array& a, const array& i) { return a(i) * 2; });
  const std::string line = fmt::format("failures_test.cpp:{}", __LINE__ - 1);

  const array picked = pick(x, make(int64, {0, 1LL << 40, 2}));
  (void)pick(x, make(int64, {7, 7, 7}));
  CHECK(throws<index_error>(jit::synchronize, {"1099511627776", line}));
  CHECK(still_works());

  CHECK(throws<index_error>([&] { (void)pick(x, make(int64, {}, {-6})).item<double>(); }, {"-6"}));
  CHECK(still_works());
}

TEST_CASE("a write at a bad index harms no other array", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const array before = jit::zeros({64});
  array x = jit::zeros({64});
  const array after = jit::zeros({64});
  const jit::function write([](array a, const array& i) { return std::move(a).at(i).set(1); });
  x = write(std::move(x), jit::arange(-500, 500));
  CHECK(throws<index_error>(jit::synchronize, {"index 499", "size 64"}));
  CHECK_FALSE(jit::any(before + after).item<bool>());
}

TEST_CASE("a loop or a print after a failed call throws its error", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const auto misread = [] { return jit::sum(make(float64, {1, 2, 0})(make(int64, {7}))); };
  const jit::function climb([](const array& step) {
    return jit::while_loop([](const array& x) { return x < 10; },
                           [&](const array& x) { return x + step; }, 0.0);
  });
  const array step = misread();
  CHECK_THROWS_AS(climb(step), index_error);
  CHECK(still_works());

  const jit::function show([](const array& x) {
    jit::debug::print("{}", x);
    return x;
  });
  const array value = misread();
  CHECK_THROWS_AS(show(value), index_error);
  CHECK(still_works());
}

TEST_CASE("a bad index ends a loop that would otherwise go on for ever", "[.cuda]") {
  const jit::device_scope scope(jit::cuda());
  const jit::function search([](const array& table) {
    return jit::while_loop([&](const array& i) { return jit::sum(table(i)) == 0; },
                           [](const array& i) { return i + 1; }, 0);
  });
  for (const std::int64_t width : {1, 1000, 40'000}) {  // in a thread, a block, and from the host
    CAPTURE(width);
    CHECK(throws<index_error>([&] { (void)search(jit::zeros({3, width})).item<int>(); }, {"3"}));
    CHECK(still_works());
  }
}

}  // namespace
}  // namespace tests
