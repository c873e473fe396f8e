#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <jit/detail/key.h>

namespace jit::runtime {

/// A value that is computed once, by the first thread to need it, while the others wait. If that
/// throws, the next caller tries again.
template <class T>
class Once {
 public:
  template <class Compute>
  const T& get(const Compute& compute) const {
    if (const T* value = ready_.load(std::memory_order_acquire)) return *value;
    const std::scoped_lock lock(mutex_);
    if (!value_) ready_.store(&value_.emplace(compute()), std::memory_order_release);
    return *ready_.load(std::memory_order_relaxed);
  }

 private:
  mutable std::atomic<const T*> ready_ = nullptr;
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

/// A thread-safe map from signature to compiled entry. A recent key is found without a lock, and
/// building one entry never holds up callers of another.
template <class Entry>
class Cache {
 public:
  template <class Build>
  const Entry& get(const detail::key& key, const Build& build) {
    std::atomic<const Slot*>& recent = recent_[key.hash() % recent_.size()];
    const Slot* slot = recent.load(std::memory_order_acquire);
    if (slot == nullptr || !(slot->first == key)) {
      const std::scoped_lock lock(mutex_);
      slot = &*slots_.try_emplace(key).first;
      recent.store(slot, std::memory_order_release);
    }
    return slot->second.get(build);
  }

 private:
  struct Hash {
    std::size_t operator()(const detail::key& key) const { return key.hash(); }
  };
  using Slots = std::unordered_map<detail::key, Once<Entry>, Hash>;
  using Slot = std::pair<const detail::key, Once<Entry>>;

  std::array<std::atomic<const Slot*>, 128> recent_{};
  std::mutex mutex_;
  Slots slots_;
};

}  // namespace jit::runtime
