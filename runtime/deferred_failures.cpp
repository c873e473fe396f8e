#include "runtime/deferred_failures.h"

#include <algorithm>

#include "runtime/cache.h"

namespace jit::runtime {

DeferredFailures::DeferredFailures(Gpu& gpu)
    : gpu_(gpu), record_(gpu.allocate(sizeof(FailureRecord))) {
  if (!record_) throw limit_error("the GPU is out of memory");
  gpu_.transfer({record(), nullptr, sizeof(FailureRecord)});
}

DeferredFailures& DeferredFailures::of(device place) {
  static auto& all = *new Cache<std::unique_ptr<DeferredFailures>>;
  detail::key key;
  key.add(place.index());
  return **all.get(key, [&] { return std::make_unique<DeferredFailures>(gpu_of(place)); });
}

std::int64_t DeferredFailures::number(std::span<const Check> checks, const Site& caller) {
  std::vector<Check> placed;
  for (const Check& check : checks) placed.push_back(check.made_for(caller));

  const std::scoped_lock lock(mutex_);
  const std::uint32_t line = placed.front().location.line;
  for (auto [known, end] = starts_.equal_range(line); known != end; ++known) {
    const std::span rest = std::span(checks_).subspan(known->second);
    if (rest.size() >= placed.size() && std::ranges::equal(rest.first(placed.size()), placed))
      return static_cast<std::int64_t>(known->second);
  }
  const auto start = starts_.emplace(line, checks_.size());
  checks_.insert(checks_.end(), placed.begin(), placed.end());
  return static_cast<std::int64_t>(start->second);
}

void DeferredFailures::throw_first() {
  const std::scoped_lock lock(mutex_);
  if (!is_expected_.exchange(false)) return;
  FailureRecord found{};
  gpu_.download(&found, record(), sizeof found);
  if (found.failures == 0) return;
  gpu_.transfer({record(), nullptr, sizeof found});
  checks_.at(found.check).fail(found.details);
}

}  // namespace jit::runtime
