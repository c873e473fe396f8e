// Each thread owns a contiguous share of a job's tasks, so that consecutive kernels find their rows
// in the same core's cache, and steals from the other shares once its own is done. The caller
// therefore never waits for a worker to wake. Workers spin briefly between jobs and then sleep.
#include "runtime/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>
#include <vector>

#include "runtime/allocator.h"
#include "runtime/thread_count.h"

namespace jit::runtime {
namespace {

/// Long enough to bridge the serial work between the kernels of a loop, short enough not to show
/// as load in an idle process.
constexpr std::chrono::microseconds spin_time{200};
constexpr int spins_between_clock_reads = 64;
constexpr std::int64_t claims_per_share = 16;

void relax() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

/// Spins until `done`, for `spin_time` at most. False if that was too short.
template <class Done>
bool spin_until(const Done& done) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  do {
    for (int i = 0; i < spins_between_clock_reads; ++i) {
      if (done()) return true;
      relax();
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

class Pool {
 public:
  explicit Pool(int threads) : shares_(threads) {}

  /// The caller holds `in_use`.
  void run(const Job& job, void* scratch) {
    if (!started_) start_workers();
    job_ = job;
    const auto threads = static_cast<std::int64_t>(shares_.size());
    for (std::int64_t i = 0; i < threads; ++i) {
      shares_[i].next.store(job.tasks * i / threads, std::memory_order_relaxed);
      shares_[i].end = job.tasks * (i + 1) / threads;
    }
    ++epoch_;
    if (sleepers_ > 0) epoch_.notify_all();
    work(0, scratch);
    ++epoch_;
    while (!spin_until([&] { return helpers_ == 0; })) std::this_thread::yield();
  }

 private:
  struct alignas(block_alignment) Share {
    std::atomic<std::int64_t> next;
    std::int64_t end = 0;
  };

  void start_workers() {
    started_ = true;
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);  // the program's signals are not for workers
    // A worker counts as a helper until it has started, so that a `fork` after the first job cannot
    // catch one inside malloc.
    try {
      for (std::size_t i = 1; i < shares_.size(); ++i) {
        ++helpers_;
        std::thread([this, i] { serve(i); }).detach();
      }
    } catch (const std::exception&) {
      --helpers_;  // the threads that did start steal the shares of those that did not
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  void work(std::size_t self, void* scratch) {
    const std::int64_t claim =
        1 + (job_.tasks / (claims_per_share * static_cast<std::int64_t>(shares_.size())));
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      Share& share = shares_[(self + i) % shares_.size()];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::int64_t begin = share.next.fetch_add(claim, std::memory_order_relaxed);
        if (begin >= share.end) break;
        job_.function(job_.frame, begin, std::min(begin + claim, share.end), scratch);
      }
    }
  }

  [[noreturn]] void serve(std::size_t self) {
    pthread_setname_np(pthread_self(), "arrayjit");
    --helpers_;
    for (std::uint32_t seen = 0;;) {
      if (!spin_until([&] { return epoch_ != seen; })) {
        ++sleepers_;
        epoch_.wait(seen);
        --sleepers_;
      }
      seen = epoch_;
      if (seen % 2 == 0) continue;
      // The caller closes the job and then waits for `helpers_`, so a worker that still sees it
      // open after signing in may use it.
      ++helpers_;
      if (epoch_ == seen) {
        ScopedBlock block;
        void* scratch = job_.scratch_bytes > 0 ? block.acquire(job_.scratch_bytes) : nullptr;
        if (scratch != nullptr || job_.scratch_bytes == 0) work(self, scratch);
      }
      --helpers_;
    }
  }

  alignas(block_alignment) std::atomic<std::uint32_t> epoch_ = 0;  ///< odd while a job is open
  Job job_{};
  alignas(block_alignment) std::atomic<int> helpers_ = 0;
  std::atomic<int> sleepers_ = 0;
  alignas(block_alignment) std::vector<Share> shares_;
  bool started_ = false;
};

// The pool is never destroyed: its workers may outlive static destructors. A forked child has none
// of them, and starts a pool of its own.
constinit std::atomic_flag in_use;
constinit Pool* pool = nullptr;

[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
  pool = nullptr;
  in_use.clear();
});

}  // namespace

bool run_job(const Job& job, bool parallel) noexcept {
  ScopedBlock block;
  void* scratch = job.scratch_bytes > 0 ? block.acquire(job.scratch_bytes) : nullptr;
  if (scratch == nullptr && job.scratch_bytes > 0) return false;

  if (parallel && job.tasks > 1 && thread_count() > 1 &&
      !in_use.test_and_set(std::memory_order_acquire)) {
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): nothing may unwind generated code
    if (pool == nullptr) pool = new Pool(thread_count());
    pool->run(job, scratch);
    in_use.clear(std::memory_order_release);
  } else {
    job.function(job.frame, 0, job.tasks, scratch);
  }
  return true;
}

}  // namespace jit::runtime
