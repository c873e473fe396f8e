#include "runtime/distributed/small_parts.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace jit::runtime {
namespace {

template <class T, class Combine>
[[gnu::always_inline]] inline void fold(std::byte* to, std::int64_t bytes, const RollCall& roll,
                                        std::int64_t offset, Combine combine) {
  const auto terms_of = [&](int rank) {
    return reinterpret_cast<const T*>(roll.payload(rank) + offset);
  };
  auto* total = reinterpret_cast<T*>(to);
  for (int rank = 1; rank < roll.size; ++rank) {
    const T* so_far = rank == 1 ? terms_of(0) : total;
    const T* terms = terms_of(rank);
    for (std::size_t i = 0; i < bytes / sizeof(T); ++i) total[i] = combine(so_far[i], terms[i]);
  }
}

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]  // MPI's own sums have such vectors
#endif
void sum(const Part& part, std::int64_t bytes, const RollCall& roll, std::int64_t offset) {
  switch (part.type) {
    case float32: return fold<float>(part.to, bytes, roll, offset, std::plus());
    case float64: return fold<double>(part.to, bytes, roll, offset, std::plus());
    case int32: return fold<std::uint32_t>(part.to, bytes, roll, offset, std::plus());
    default: return fold<std::uint64_t>(part.to, bytes, roll, offset, std::plus());
  }
}

}  // namespace

void finish_small_part(const Part& part, const RollCall& roll, std::int64_t offset) {
  const std::int64_t bytes = part.bytes;
  const auto root = static_cast<int>(part.collective.argument);
  const auto greater = [](auto a, auto b) { return std::max(a, b); };
  const auto take = [&](int rank, std::byte* to) {
    rank < 0 ? std::memset(to, 0, bytes) : std::memcpy(to, roll.payload(rank) + offset, bytes);
  };
  switch (part.pattern()) {
    case Pattern::sum: return sum(part, bytes, roll, offset);
    case Pattern::max:
      return part.type == int32 ? fold<std::int32_t>(part.to, bytes, roll, offset, greater)
                                : fold<std::int64_t>(part.to, bytes, roll, offset, greater);
    case Pattern::gather:
      for (int rank = 0; rank < roll.size; ++rank) take(rank, part.to + (rank * bytes));
      return;
    case Pattern::sum_scatter:
      return sum(part, bytes / roll.size, roll, offset + (bytes / roll.size * roll.rank));
    case Pattern::broadcast: return take(root, part.to);
    case Pattern::sum_to_root:
      return roll.rank == root ? sum(part, bytes, roll, offset) : take(-1, part.to);
    default: return take(part.partner_of(roll.rank), part.to);
  }
}

}  // namespace jit::runtime
