// The thread pool. A process reads `JIT_NUM_THREADS` once, so CTest runs the hidden tests here in
// processes of their own.

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "runtime/thread_count.h"
#include "runtime/thread_pool.h"
#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/child.h"

namespace tests {
namespace {

constexpr std::int64_t scratch_bytes = 4096;

/// Whether a job ran each task once, with scratch space that no other thread touched meanwhile.
bool runs_each_task_once(std::int64_t tasks, bool parallel) {
  std::vector<std::atomic<int>> runs(tasks);
  std::atomic<int>* const counts = runs.data();
  const auto task = [](const void* frame, std::int64_t begin, std::int64_t end, void* scratch) {
    const std::span own(static_cast<std::int64_t*>(scratch), scratch_bytes / sizeof(std::int64_t));
    for (std::int64_t i = begin; i < end; ++i) {
      std::ranges::fill(own, i);
      if (std::ranges::count(own, i) == std::ssize(own))
        ++(*static_cast<std::atomic<int>* const*>(frame))[i];
    }
  };
  return jit::runtime::run_job({task, static_cast<const void*>(&counts), tasks, scratch_bytes},
                               parallel) &&
         std::ranges::all_of(runs, [](const std::atomic<int>& count) { return count == 1; });
}

TEST_CASE("a job runs each task once", "[threads]") {
  for (const std::int64_t tasks : {0, 1, 2, 7, 1000}) {
    CAPTURE(tasks);
    CHECK(runs_each_task_once(tasks, false));
    CHECK(runs_each_task_once(tasks, true));
  }
}

TEST_CASE("several threads may give the pool jobs at once", "[threads]") {
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int job = 0; job < 200; ++job) right += runs_each_task_once(job % 40, true) ? 1 : 0;
      });
    }
  }
  CHECK(right == 800);
}

TEST_CASE("a forked child computes and compiles after its parent has used threads", "[threads]") {
  constexpr int length = 3'000'000;
  const array x = jit::ones({length}, float32);
  REQUIRE(x.sum().item<int>() == length);

  CHECK(in_a_child([&] {
          const jit::function fresh([](const array& a) { return jit::sum(a + a); });
          return x.sum().item<int>() == length && fresh(x).item<int>() == 2 * length;
        }) == "true");
  CHECK(x.sum().item<int>() == length);
}

TEST_CASE("print the bits of threaded results", "[.][digests]") {
  const char* setting = std::getenv("JIT_NUM_THREADS");
  REQUIRE(std::to_string(jit::runtime::thread_count()) == (setting != nullptr ? setting : "unset"));

  const auto compute = [](const array& x, const array& rows) {
    const auto loss = [&](const array& a) { return jit::square(jit::log_softmax(a[rows])).mean(); };
    return Arrays{x.sum(),
                  x.sum(0),
                  x.var(1),
                  x.reshape(-1, 3).sum(0),
                  jit::softmax(x, 0),
                  jit::matmul(x.T(), x),
                  jit::matmul(x.reshape(3, -1), x.reshape(-1, 3)),
                  jit::matmul(x.T()(0), x),
                  jit::matmul(jit::softmax(x, 1).T()(jit::slice(0, 9)), x),
                  (jit::softmax(x, 1) * x).sum(0),
                  jit::sort(x, jit::none),
                  jit::grad(loss)(x),
                  jit::random::normal(jit::random::key(0), x.shape(), float32)};
  };
  const array x = sample(float32, {3001, 303});
  const array rows = sample(int32, {2000}, 1, 0, 40);
  for (const array& result :
       jit::leaves(std::pair(compute(x, rows), jit::function(compute)(x, rows)))) {
    const std::span<const std::byte> bytes = std::as_bytes(result.span<float>());
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    fmt::print("digest {}\n", std::hash<std::string_view>()(text));
  }
}

TEST_CASE("a bad thread count is reported", "[.][bad thread count]") {
  CHECK(
      throws<jit::error>([] { jit::ones({3}); }, {"JIT_NUM_THREADS", "\"many\"", "whole number"}));
}

}  // namespace
}  // namespace tests
