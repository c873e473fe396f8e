// What profilers gather. Under one, a call runs code that has a clock around each kernel, and a
// `Stopwatch` takes the times to every `Profile` that is running.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <tuple>

#include "runtime/executable.h"

namespace jit::runtime {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Profile {
 public:
  struct Row {
    std::string name;
    std::string operation;
    std::vector<std::string> lines;
    device place;
    bool is_counted;
    std::int64_t calls = 0;
    Seconds time{};
    double bytes = 0;
    double flops = 0;
  };

  /// One call of a kernel.
  struct Span {
    std::size_t row;
    int thread;
    Seconds start;  ///< since the profile's own
    Seconds time;
    std::int64_t bytes;
    std::int64_t flops;
  };

  /// Later calls count only in their rows.
  static constexpr std::size_t most_spans = 200'000;

  Profile();
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile() { stop(); }

  void stop();
  [[nodiscard]] std::vector<Row> rows() const;
  /// These mention only rows that a later call of `rows` gives.
  [[nodiscard]] std::vector<Span> spans() const;

  static bool is_any_running() { return running_count.load(std::memory_order_relaxed) != 0; }

 private:
  friend class Stopwatch;

  std::size_t number_of(const Row& row);

  static inline constinit std::atomic<std::size_t> running_count = 0;
  Clock::time_point began_ = Clock::now();
  std::vector<Row> rows_;
  std::map<std::tuple<std::string, std::string, std::vector<std::string>, int>, std::size_t>
      numbers_;
  std::vector<Span> spans_;
};

/// Times the kernels of one call. It is its thread's `current` one while it lasts.
class Stopwatch {
 public:
  Stopwatch(const Executable& executable, const Site& caller);
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch();

  static Stopwatch& current();

  void start();
  void stop(std::int64_t kernel, std::int64_t bytes, std::int64_t flops);
  /// Hands over the times so far. On a GPU it has to wait for them.
  void report();

 private:
  struct Moment {
    Clock::time_point on_host;
    std::shared_ptr<void> on_gpu;
  };
  struct Lap {
    Moment start;
    Moment end;
    std::int64_t kernel;
    std::int64_t bytes;
    std::int64_t flops;
  };

  [[nodiscard]] Moment now() const;
  [[nodiscard]] Profile::Row row_of(std::int64_t kernel) const;

  const Executable& executable_;
  const Site& caller_;
  Gpu* gpu_;
  Stopwatch* outer_;
  Moment started_;
  std::vector<Lap> laps_;
};

}  // namespace jit::runtime
