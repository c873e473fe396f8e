#include "runtime/collective.h"

#include <array>
#include <atomic>
#include <vector>

namespace jit::runtime {
namespace {

constexpr std::int64_t most_groups = 1024;

constinit std::array<std::atomic<Group*>, most_groups + 1> groups{};
constinit std::atomic<std::int64_t> group_count = 0;
constinit std::atomic<std::int64_t> interruption_count = 0;

Group& group_of(const Collective& collective, const Site& caller) {
  Group* group = collective.group <= most_groups ? groups[collective.group].load() : nullptr;
  if (group == nullptr || group->size() != collective.ranks) {
    caller.fail<device_error>(
        "this process has no group {} of {} ranks; make it with jit::distributed::init",
        collective.group, collective.ranks);
  }
  return *group;
}

}  // namespace

std::string_view name_of(Pattern pattern) {
  constexpr std::array names{"sum",         "max",      "gather",     "sum_scatter", "broadcast",
                             "sum_to_root", "shift_up", "shift_down", "rotate"};
  return names[static_cast<std::size_t>(pattern)];
}

int Part::partner_of(int rank, int direction) const {
  const std::int64_t ranks = collective.ranks;
  const std::int64_t partner =
      rank - (collective.argument * (pattern() == Pattern::shift_down ? -direction : direction));
  if (pattern() == Pattern::rotate) return static_cast<int>((partner + ranks) % ranks);
  return partner >= 0 && partner < ranks ? static_cast<int>(partner) : -1;
}

std::int64_t add_group(std::unique_ptr<Group> group) {
  const std::int64_t number = ++group_count;
  if (number > most_groups)
    throw limit_error(
        fmt::format("init: a process has at most {} groups; keep and reuse them", most_groups));
  groups[number] = group.release();
  return number;
}

void request_exchange(const ExchangeRequest& request, device place, const Site& caller) {
  thread_local std::vector<Part> waiting;
  const std::span sizes(reinterpret_cast<const std::int64_t*>(&request + 1), request.rank);
  const auto type = static_cast<dtype>(request.type_number);
  std::int64_t bytes = itemsize(type);
  for (const std::int64_t size : sizes) bytes *= size;
  std::vector<Part>& parts = waiting;
  try {
    parts.push_back({request.collective, type, sizes, bytes, request.from, request.to});
    if (request.is_joined != 0) return;
    group_of(request.collective, caller).exchange(parts, place, caller);
  } catch (...) {
    parts.clear();
    throw;
  }
  parts.clear();
}

void note_interruption() { ++interruption_count; }
std::int64_t interruptions() { return interruption_count.load(std::memory_order_relaxed); }

}  // namespace jit::runtime
