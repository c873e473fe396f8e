#include "runtime/profile.h"

#include <unistd.h>

#include <mutex>

namespace jit::runtime {
namespace {

constexpr std::size_t most_laps = 1024;

/// Guards every profile, and the list of those that are running.
constinit std::mutex mutex;
constinit thread_local Stopwatch* innermost = nullptr;

std::vector<Profile*>& running() {
  static auto& profiles = *new std::vector<Profile*>;  // a profiler may have static storage
  return profiles;
}

}  // namespace

Profile::Profile() {
  const std::scoped_lock lock(mutex);
  running().push_back(this);
  running_count = running().size();
}

void Profile::stop() {
  const std::scoped_lock lock(mutex);
  std::erase(running(), this);
  running_count = running().size();
}

std::vector<Profile::Row> Profile::rows() const {
  const std::scoped_lock lock(mutex);
  return rows_;
}

std::vector<Profile::Span> Profile::spans() const {
  const std::scoped_lock lock(mutex);
  return spans_;
}

std::size_t Profile::number_of(const Row& row) {
  const auto [entry, is_new] =
      numbers_.try_emplace({row.name, row.operation, row.lines, row.place.index()}, rows_.size());
  if (is_new) rows_.push_back(row);
  return entry->second;
}

Stopwatch::Stopwatch(const Executable& executable, const Site& caller)
    : executable_(executable),
      caller_(caller),
      gpu_(executable.place.is_gpu() ? &gpu_of(executable.place) : nullptr),
      outer_(std::exchange(innermost, this)) {}

Stopwatch::~Stopwatch() { innermost = outer_; }

Stopwatch& Stopwatch::current() { return *innermost; }

Stopwatch::Moment Stopwatch::now() const {
  return {Clock::now(), gpu_ != nullptr ? gpu_->mark() : nullptr};
}

void Stopwatch::start() {
  // An idle GPU passes a mark at once, which ties its time to the host's.
  if (gpu_ != nullptr && laps_.empty()) gpu_->wait();
  started_ = now();
}

void Stopwatch::stop(std::int64_t kernel, std::int64_t bytes, std::int64_t flops) {
  laps_.push_back({std::move(started_), now(), kernel, bytes, flops});
  if (laps_.size() == most_laps) report();
}

Profile::Row Stopwatch::row_of(std::int64_t kernel) const {
  const ClockedKernel& clocked = executable_.clocked[kernel];
  std::vector<std::string> lines;
  for (const Location& line : clocked.lines) lines.push_back(line.text());
  // An eager op's code serves every line.
  if (lines.empty() && caller_.location) lines.push_back(caller_.location.text());
  return {clocked.name, std::string(caller_.op), std::move(lines), executable_.place,
          clocked.is_counted};
}

void Stopwatch::report() {
  const std::vector<Lap> laps = std::exchange(laps_, {});
  const auto between = [&](const Moment& earlier, const Moment& later) {
    return gpu_ != nullptr
               ? Seconds(gpu_->seconds_between(earlier.on_gpu.get(), later.on_gpu.get()))
               : Seconds(later.on_host - earlier.on_host);
  };
  const int thread = gettid();
  std::vector<Profile::Span> spans;
  for (const Lap& lap : laps) {
    spans.push_back({static_cast<std::size_t>(lap.kernel), thread,
                     between(laps.front().start, lap.start), between(lap.start, lap.end), lap.bytes,
                     lap.flops});
  }

  const std::scoped_lock lock(mutex);
  for (Profile* profile : running()) {
    std::map<std::size_t, std::size_t> rows;  // by kernel
    for (Profile::Span span : spans) {
      span.start += laps.front().start.on_host - profile->began_;
      if (span.start < Seconds(0)) continue;
      const auto [known, is_new] = rows.try_emplace(span.row);
      if (is_new) known->second = profile->number_of(row_of(static_cast<std::int64_t>(span.row)));
      span.row = known->second;
      Profile::Row& row = profile->rows_[span.row];
      ++row.calls;
      row.time += span.time;
      row.bytes += static_cast<double>(span.bytes);
      row.flops += static_cast<double>(span.flops);
      if (profile->spans_.size() < Profile::most_spans) profile->spans_.push_back(span);
    }
  }
}

}  // namespace jit::runtime
