#include "runtime/distributed/large_parts.h"

#include <algorithm>
#include <cstring>

namespace jit::runtime {
namespace {

constexpr std::int64_t largest_piece = std::int64_t{1} << 30;  // MPI counts in ints
constexpr std::int64_t largest_packed_sum = 64 << 10;
constexpr int tag = 1;

/// Sums of unsigned integers wrap, and give a signed one's bits.
MPI_Datatype datatype_of(const Part& part) {
  if (is_floating(part.type)) return part.type == float32 ? MPI_FLOAT : MPI_DOUBLE;
  if (part.pattern() == Pattern::max) return part.type == int32 ? MPI_INT32_T : MPI_INT64_T;
  return part.type == int32 ? MPI_UINT32_T : MPI_UINT64_T;
}

/// Calls `send(offset, bytes)` on pieces that MPI can count.
template <class Send>
void in_pieces(std::int64_t bytes, const Send& send) {
  for (std::int64_t done = 0; done < bytes; done += largest_piece)
    send(done, static_cast<int>(std::min(bytes - done, largest_piece)));
}

void broadcast(const std::byte* from, std::byte* to, std::int64_t bytes, int root,
               const RollCall& roll) {
  if (roll.rank == root) std::memcpy(to, from, bytes);
  in_pieces(bytes, [&](std::int64_t at, int piece) {
    MPI_Bcast(to + at, piece, MPI_BYTE, root, roll.communicator);
  });
}

void sum_to(int root, const Part& part, std::int64_t first, std::int64_t bytes,
            const RollCall& roll) {
  in_pieces(bytes, [&](std::int64_t at, int piece) {
    MPI_Reduce(part.from + first + at, part.to + at, piece / itemsize(part.type), datatype_of(part),
               MPI_SUM, root, roll.communicator);
  });
}

void shift(const Part& part, const RollCall& roll) {
  const auto partner = [&](int direction) {
    const int rank = part.partner_of(roll.rank, direction);
    return rank < 0 ? MPI_PROC_NULL : rank;
  };
  if (partner(1) == MPI_PROC_NULL) std::memset(part.to, 0, part.bytes);
  in_pieces(part.bytes, [&](std::int64_t at, int piece) {
    MPI_Sendrecv(part.from + at, piece, MPI_BYTE, partner(-1), tag, part.to + at, piece, MPI_BYTE,
                 partner(1), tag, roll.communicator, MPI_STATUS_IGNORE);
  });
}

void exchange(const Part& part, const RollCall& roll) {
  const std::int64_t bytes = part.bytes;
  const std::int64_t row = bytes / roll.size;
  const auto root = static_cast<int>(part.collective.argument);
  switch (part.pattern()) {
    case Pattern::sum:
    case Pattern::max:
      return in_pieces(bytes, [&](std::int64_t at, int piece) {
        MPI_Allreduce(part.from + at, part.to + at, piece / itemsize(part.type), datatype_of(part),
                      part.pattern() == Pattern::sum ? MPI_SUM : MPI_MAX, roll.communicator);
      });
    case Pattern::gather:
      if (const auto count = static_cast<int>(bytes); bytes * roll.size <= largest_piece) {
        MPI_Allgather(part.from, count, MPI_BYTE, part.to, count, MPI_BYTE, roll.communicator);
        return;
      }
      for (int rank = 0; rank < roll.size; ++rank)
        broadcast(part.from, part.to + (rank * bytes), bytes, rank, roll);
      return;
    case Pattern::sum_scatter:
      if (bytes <= largest_piece) {
        MPI_Reduce_scatter_block(part.from, part.to, static_cast<int>(row / itemsize(part.type)),
                                 datatype_of(part), MPI_SUM, roll.communicator);
        return;
      }
      for (int rank = 0; rank < roll.size; ++rank) sum_to(rank, part, rank * row, row, roll);
      return;
    case Pattern::broadcast: return broadcast(part.from, part.to, bytes, root, roll);
    case Pattern::sum_to_root:
      sum_to(root, part, 0, bytes, roll);
      if (roll.rank != root) std::memset(part.to, 0, bytes);
      return;
    default: return shift(part, roll);
  }
}

/// Sums of one type, as one message.
void exchange_packed(std::span<const Part* const> sums, const RollCall& roll) {
  std::vector<std::byte> terms;
  for (const Part* part : sums) terms.insert(terms.end(), part->from, part->from + part->bytes);
  std::vector<std::byte> totals(terms.size());
  exchange({sums[0]->collective, sums[0]->type, {}, std::ssize(terms), terms.data(), totals.data()},
           roll);
  const std::byte* next = totals.data();
  for (const Part* part : sums)
    std::memcpy(part->to, std::exchange(next, next + part->bytes), part->bytes);
}

}  // namespace

void exchange_large_parts(std::span<const Part* const> parts, const RollCall& roll) {
  detail::small_vector<const Part*, 16> sums;
  for (const Part* part : parts) {
    if (part->pattern() == Pattern::sum && part->bytes <= largest_packed_sum &&
        (sums.empty() || sums[0]->type == part->type)) {
      sums.push_back(part);
    } else {
      exchange(*part, roll);
    }
  }
  if (sums.size() == 1) exchange(*sums[0], roll);
  if (sums.size() > 1) exchange_packed(sums, roll);
}

}  // namespace jit::runtime
