#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <ranges>

namespace jit::runtime {

/// A bounded table in front of a `Cache`, for calls so short that its pins would show. Nothing is
/// ever removed, so a reader writes to no memory. What finds no room keeps using the cache.
template <class Entry, std::size_t Capacity>
class Shortcuts {
 public:
  Shortcuts() = default;
  Shortcuts(const Shortcuts&) = delete;
  Shortcuts& operator=(const Shortcuts&) = delete;
  ~Shortcuts() {
    for (const std::atomic<const Entry*>& slot : slots_) delete slot.load();
  }

  /// The entry that passes `test`, or null.
  template <class Test>
  const Entry* find(std::size_t hash, const Test& test) const {
    for (std::size_t i = 0; i < probes; ++i) {
      const Entry* entry = slots_[(hash + i) % Capacity].load(std::memory_order_acquire);
      if (entry == nullptr || test(*entry)) return entry;
    }
    return nullptr;
  }

  [[nodiscard]] bool has_room(std::size_t hash) const {
    return std::ranges::any_of(std::views::iota(hash % Capacity) | std::views::take(probes),
                               [&](std::size_t i) { return slots_[i % Capacity] == nullptr; });
  }

  void add(std::size_t hash, Entry made) {
    auto* entry = new Entry(std::move(made));
    for (std::size_t i = 0; i < probes; ++i) {
      const Entry* empty = nullptr;
      if (slots_[(hash + i) % Capacity].compare_exchange_strong(empty, entry)) return;
    }
    delete entry;
  }

 private:
  static constexpr std::size_t probes = 8;

  std::array<std::atomic<const Entry*>, Capacity> slots_{};
};

}  // namespace jit::runtime
