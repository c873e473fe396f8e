#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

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

/// An entry of a `Cache`, which is not evicted while this lives.
template <class Entry>
class Pin {
 public:
  explicit Pin(std::atomic<int>& users) : users_(&users) {}
  Pin(Pin&& other) noexcept : users_(std::exchange(other.users_, nullptr)), entry_(other.entry_) {}
  Pin& operator=(Pin&&) = delete;
  ~Pin() {
    if (users_ != nullptr) users_->fetch_sub(1, std::memory_order_release);
  }

  const Entry& operator*() const { return *entry_; }
  const Entry* operator->() const { return entry_; }

 private:
  template <class>
  friend class Cache;
  std::atomic<int>* users_;
  const Entry* entry_ = nullptr;
};

/// A thread-safe map from signature to compiled entry. A recent key is found without a lock, and
/// building one entry never holds up callers of another. Once it is full, a new entry replaces one
/// that has not been used of late, as a clock's hand finds it.
template <class Entry>
class Cache {
 public:
  /// Without a capacity nothing is evicted, so an entry outlasts its pin.
  explicit Cache(std::size_t capacity = SIZE_MAX) : capacity_(capacity) {}

  template <class Build>
  Pin<Entry> get(const detail::key& key, const Build& build) {
    std::atomic<Slot*>& recent = recent_[key.hash() % recent_.size()];
    Slot* slot = recent.load(std::memory_order_acquire);
    if (slot == nullptr || !slot->enter_if_for(key)) {
      slot = &enter(key);
      recent.store(slot, std::memory_order_release);
    }
    Pin<Entry> pin(slot->users);
    pin.entry_ = &slot->entry->get(build);
    return pin;
  }

 private:
  /// Slots are reused and never freed, so a stale pointer to one is safe to try.
  struct Slot {
    static constexpr int being_refilled = INT_MIN / 2;

    bool enter_if_for(const detail::key& wanted) {
      const bool is_filled = users.fetch_add(1, std::memory_order_acquire) >= 0;
      Pin<Entry> trial(users);  // comparing keys can throw
      if (!is_filled || !(key == wanted)) return false;
      if (!was_used.load(std::memory_order_relaxed)) was_used = true;
      trial.users_ = nullptr;
      return true;
    }

    std::atomic<int> users = 0;
    std::atomic<bool> was_used = false;
    detail::key key;
    std::unique_ptr<Once<Entry>> entry;
  };

  [[gnu::noinline]] Slot& enter(const detail::key& key) {
    std::unique_ptr<Once<Entry>> evicted;  // freed once the lock is let go
    const std::scoped_lock lock(mutex_);
    for (auto [it, end] = by_hash_.equal_range(key.hash()); it != end; ++it) {
      if (it->second->enter_if_for(key)) return *it->second;
    }
    Slot& slot = take_slot();
    slot.key = key;
    evicted = std::exchange(slot.entry, std::make_unique<Once<Entry>>());
    by_hash_.emplace(key.hash(), &slot);
    slot.users.fetch_add(1 - Slot::being_refilled, std::memory_order_release);
    return slot;
  }

  /// The cache outgrows its capacity only while all that it holds is in use.
  Slot& take_slot() {
    for (std::size_t tries = 0; slots_.size() >= capacity_ && tries < 2 * slots_.size(); ++tries) {
      Slot& slot = slots_[hand_++ % slots_.size()];
      int idle = 0;
      if (slot.was_used.exchange(false) ||
          !slot.users.compare_exchange_strong(idle, Slot::being_refilled))
        continue;
      auto listed = by_hash_.equal_range(slot.key.hash()).first;
      while (listed->second != &slot) ++listed;
      by_hash_.erase(listed);
      return slot;
    }
    Slot& slot = slots_.emplace_back();
    slot.users = Slot::being_refilled;
    return slot;
  }

  std::array<std::atomic<Slot*>, 128> recent_{};
  std::size_t capacity_;
  std::mutex mutex_;
  std::deque<Slot> slots_;
  std::unordered_multimap<std::size_t, Slot*> by_hash_;
  std::size_t hand_ = 0;
};

}  // namespace jit::runtime
