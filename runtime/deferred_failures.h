// A check that fails on a GPU cannot stop its caller, which has moved on. It leaves a record, and
// whoever next waits for that GPU gets the error.
#pragma once

#include <map>
#include <mutex>

#include "runtime/diagnostics.h"
#include "runtime/gpu.h"

namespace jit::runtime {

class DeferredFailures {
 public:
  explicit DeferredFailures(Gpu& gpu);
  static DeferredFailures& of(device place);

  [[nodiscard]] void* record() const { return record_.get(); }

  /// Gives consecutive numbers to these checks, as made for `caller`, and returns the first.
  std::int64_t number(std::span<const Check> checks, const Site& caller);

  /// Notes that work with checks has been queued.
  void expect() { is_expected_ = true; }

  /// Waits for any checks, and throws the error of the first to have failed since the last throw.
  void throw_first();

 private:
  Gpu& gpu_;
  std::shared_ptr<void> record_;
  std::atomic<bool> is_expected_ = false;
  std::mutex mutex_;
  std::vector<Check> checks_;
  std::multimap<std::uint32_t, std::size_t> starts_;  ///< by the line of their first check
};

}  // namespace jit::runtime
