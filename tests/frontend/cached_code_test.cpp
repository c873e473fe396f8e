// What the disk cache tells apart, and what it need not. A new `jit::function` has nothing in
// memory, so it goes to the disk as a new process would.
#include <cfenv>
#include <fstream>

#include "tests/support/arrays.h"
#include "tests/support/cache_folder.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

/// Calls a new function, and checks where its code came from.
array from(bool is_on_disk, const Unary& f, const array& x) {
  const jit::counter_values before = jit::counters();
  array y = jit::function(f)(x);
  CHECK(jit::counters().disk_hits - before.disk_hits == (is_on_disk ? 1 : 0));
  CHECK(jit::counters().compilations - before.compilations == (is_on_disk ? 0 : 1));
  return y;
}

array compiled(const Unary& f, const array& x) { return from(false, f, x); }
array loaded(const Unary& f, const array& x) { return from(true, f, x); }

Unary times(const array& factor) {
  return [=](const array& x) { return x * factor; };
}

TEST_CASE("code comes from the disk only for the same graph", "[disk cache]") {
  const CacheFolder folder;
  const auto plus = [](double number) { return [=](const array& x) { return x + number; }; };
  const array x = make(float32, {-0.0, 2});
  CHECK(holds(compiled(plus(0.0), x), float32, {2}, {0, 2}));
  CHECK(holds(loaded(plus(0.0), x), float32, {2}, {0, 2}));
  CHECK(holds(compiled(plus(-0.0), x), float32, {2}, {-0.0, 2}));
  CHECK(holds(compiled(plus(0.0), make(float64, {1, 2})), float64, {2}, {1, 2}));
  CHECK(holds(compiled(plus(0.0), make(float32, {1, 2, 3})), float32, {3}, {1, 2, 3}));
  {
    const jit::debug::nan_check_scope checks;
    compiled(plus(0.0), x);
  }
  std::fesetround(FE_UPWARD);
  compiled(plus(0.0), x);
  std::fesetround(FE_TONEAREST);

  for (const auto& entry : folder.entries()) std::ofstream(entry) << "damaged";
  compiled(plus(0.0), x);
  loaded(plus(0.0), x);
  const Setting off("JIT_CACHE_DIR", "");
  compiled(plus(0.0), x);
}

TEST_CASE("cached code uses the constants of its caller and stores none", "[disk cache]") {
  const CacheFolder folder;
  const array x = sample(float32, {20'000});
  compiled(times(sample(float32, {20'000}, 1)), x);
  CHECK(std::filesystem::file_size(folder.entries().at(0)) < 20'000);
  const array weights = sample(float32, {20'000}, 2);
  CHECK(same(loaded(times(weights), x), x * weights));

  const array z = make(float32, {1, 2}).astype(complex64);
  const array turn = z * std::complex<float>(0, 1);
  compiled(times(z), z);
  CHECK(same(loaded(times(turn), z), z * turn));

  // One element is folded into the code.
  compiled(times(make(float32, {3})), make(float32, {2}));
  CHECK(holds(compiled(times(make(float32, {4})), make(float32, {2})), float32, {1}, {8}));
}

TEST_CASE("code for one constant used twice does not serve for two", "[disk cache]") {
  const CacheFolder folder;
  const auto with = [](const array& a, const array& b) {
    const jit::function first(times(a));
    const jit::function second(times(b));
    return [=](const array& x) { return first(x) - second(x); };
  };
  const array x = make(float32, {1, 1});
  const array a = make(float32, {5, 7});
  const array b = make(float32, {1, 2});
  CHECK(holds(compiled(with(a, a), x), float32, {2}, {0, 0}));
  CHECK(holds(compiled(with(a, b), x), float32, {2}, {4, 5}));
  CHECK(holds(loaded(with(b, a), x), float32, {2}, {-4, -5}));
}

TEST_CASE("a check that one constant made needless is kept for another", "[disk cache]") {
  const CacheFolder folder;
  const jit::device_scope scope(jit::cpu());
  const auto at = [](const array& rows) {
    return [=](const array& x) -> array { return x(rows); };
  };
  const std::string line = fmt::format("cached_code_test.cpp:{}", __LINE__ - 2);
  const array x = make(float32, {10, 20, 30});
  CHECK(holds(compiled(at(make(int64, {2, 0})), x), float32, {2}, {30, 10}));
  CHECK(holds(loaded(at(make(int64, {2, 0})), x), float32, {2}, {30, 10}));
  for (int round = 0; round < 2; ++round)
    CHECK(
        throws<jit::index_error>([&] { jit::function(at(make(int64, {7, 0})))(x); }, {"7", line}));

  std::vector<std::int64_t> memory{2, 0};
  const jit::function borrowing(at(jit::borrow(memory)));
  CHECK(holds(borrowing(x), float32, {2}, {30, 10}));
  memory[0] = 7;
  CHECK(throws<jit::index_error>([&] { borrowing(x); }, {"7", line}));
}

TEST_CASE("cached code reports a failed check at its own line", "[disk cache]") {
  const CacheFolder folder;
  const array x = make(int64, {1, 5});
  for (const bool is_on_disk : {false, true}) {
    const std::int64_t hits = jit::counters().disk_hits;
    using Error = jit::index_error;
    CHECK(throws_here<Error>([&] { jit::function([](const array& i) { return i(i); })(x); }, {}));
    CHECK(throws_here<Error>([&] { jit::function([](const array& i) { return i(i); })(x); }, {}));
    CHECK(jit::counters().disk_hits == hits + (is_on_disk ? 2 : 0));
  }
}

TEST_CASE("cached code writes in place and to variables as compiled code does", "[disk cache]") {
  const CacheFolder folder;
  for (const bool is_on_disk : {false, true}) {
    jit::variable total(make(float32, {1, 2}));
    const auto step = [&](array x) {
      total.assign_add(x);
      x(0) = 9;
      return x;
    };
    const array x = make(float32, {10, 20});
    CHECK(holds(from(is_on_disk, step, x), float32, {2}, {9, 20}));
    CHECK(holds(x, float32, {2}, {10, 20}));
    CHECK(holds(total.value(), float32, {2}, {11, 22}));
  }
}

TEST_CASE("cached code serves symbolic sizes and sizes that depend on data", "[disk cache]") {
  const CacheFolder folder;
  const auto positive = [](const array& x) -> array { return x(x > 0); };
  const jit::signature any_length{jit::spec(float32, {"n"})};
  const auto anew = [&](const array& x) { return jit::function(positive, any_length)(x); };
  CHECK(holds(anew(make(float32, {1, -2})), float32, {1}, {1}));
  const std::int64_t hits = jit::counters().disk_hits;
  CHECK(holds(anew(make(float32, {3, 0, 4})), float32, {2}, {3, 4}));
  CHECK(jit::counters().disk_hits == hits + 1);
}

TEST_CASE("JIT_DUMP compiles what is on the disk too", "[disk cache]") {
  const CacheFolder folder;
  const array x = make(float32, {1, 2});
  compiled(times(x), x);
  const Setting dump("JIT_DUMP", (folder.path / "dump").c_str());
  compiled(times(x), x);
  CHECK_FALSE(std::filesystem::is_empty(folder.path / "dump"));
}

}  // namespace
}  // namespace tests
