#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <latch>
#include <mutex>
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/cache_folder.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

/// What the process has in use: freed memory that malloc holds on to does not count.
std::int64_t resident_bytes() {
  malloc_trim(0);
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

array sum_of_squares(const array& x) { return jit::sum(x * x); }

TEST_CASE("sixteen threads call and trace and destroy functions at once", "[threads]") {
  constexpr int thread_count = 16;
  constexpr int rounds = 12;
  using Function = std::function<array(const array&)>;
  const jit::function shared(sum_of_squares);
  const jit::variable total(jit::zeros({}, int64));
  const jit::function count([&](const array& step) { total.assign_add(step); });
  const array large = jit::ones({300'000});

  // A function that one thread makes is called by others, and destroyed by whichever is last.
  std::mutex mutex;
  auto passed = std::make_shared<const Function>(jit::function(sum_of_squares));
  const auto pass_on = [&] {
    auto fresh = std::make_shared<const Function>(jit::function(sum_of_squares));
    const std::scoped_lock lock(mutex);
    return std::exchange(passed, std::move(fresh));
  };
  const auto borrow = [&] {
    const std::scoped_lock lock(mutex);
    return passed;
  };

  std::latch start(thread_count);
  std::atomic<int> wrong = 0;
  const auto work = [&](int thread) {
    const auto expect = [&](const array& x, std::int64_t value) {
      wrong += x.item<std::int64_t>() == value ? 0 : 1;
    };
    start.arrive_and_wait();
    for (int round = 0; round < rounds; ++round) {
      const std::int64_t n = 1 + ((thread + round) % 20);
      const array x = jit::full({n}, 3.0);
      expect(shared(x), 9 * n);
      expect(shared(large), large.size());
      expect((*borrow())(x), 9 * n);
      expect((*pass_on())(x), 9 * n);
      expect(jit::sum(jit::grad(shared)(x)), 6 * n);
      expect(jit::sum(jit::function(jit::vmap(jit::grad(sum_of_squares)))(x)), 6 * n);
      expect(jit::sum(jit::fori_loop(
                 0, thread, [](const array&, const array& y) { return y + 1; }, x)),
             (3 + thread) * n);
      count(jit::asarray(std::int64_t{1}));
    }
  };
  {
    std::vector<std::jthread> threads(thread_count);
    for (int i = 0; i < thread_count; ++i) threads[i] = std::jthread(work, i);
  }
  CHECK(wrong == 0);
  CHECK(total.value().item<int>() == thread_count * rounds);
}

TEST_CASE("memory stays flat over a million calls", "[footprint]") {
  const jit::variable total(jit::zeros({}));
  const jit::function step([&](const array& x, const array& position) {
    total.assign_add(x(position));
    return jit::fori_loop(0, position, [](const array&, const array& y) { return -y; }, x);
  });
  const array x = jit::ones({8});
  const auto run = [&](int calls) {
    for (int i = 0; i < calls; ++i) {
      (void)(step(x, i % 8) + x);
      if (i % 100 != 0) continue;
      (void)jit::grad(sum_of_squares)(x);
      CHECK_THROWS_AS(step(x, 8), jit::index_error);
    }
  };
  run(10'000);
  const std::int64_t before = resident_bytes();
  run(1'000'000);
  CHECK(resident_bytes() - before < 500'000);  // half a byte a call
  CHECK(total.value().item<int>() == 1'010'000);
}

TEST_CASE("memory stays flat over five thousand signatures", "[footprint]") {
  const Setting no_disk_cache("JIT_CACHE_DIR", "");
  const jit::function shifted([](const array& x, int amount) { return x + amount; });
  const array one = jit::ones({1}, int32);
  int next = 0;
  const auto run = [&](int signatures) {
    bool all_right = true;
    for (int i = 0; i < signatures; ++i, ++next)
      all_right &= shifted(one, next).item<int>() == next + 1;
    return all_right;
  };
  CHECK(run(1'024));  // which fills what is kept
  const std::int64_t before = resident_bytes();
  const std::int64_t compilations = jit::counters().compilations;
  CHECK(run(5'120));
  CHECK(jit::counters().compilations - compilations == 5'120);
  CHECK(resident_bytes() - before < 1'000'000);  // 200 bytes a signature
}

}  // namespace
}  // namespace tests
