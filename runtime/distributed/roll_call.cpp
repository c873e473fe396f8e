#include "runtime/distributed/roll_call.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "runtime/distributed/job.h"

namespace jit::runtime {
namespace {

using Header = RollCall::Header;

/// Every rank gets every payload, which beats a second message only while all are this small.
constexpr std::int64_t all_payloads_bytes = 96 << 10;
constexpr std::int64_t least_capacity = 256;  // enough to describe a disagreement
/// Past 4 KiB Open MPI asks before it sends, which takes as long as sending a few such pieces. They
/// are full but for the last, because a short one takes a quicker way still.
constexpr int piece_bytes = 4000;
constexpr int most_pieces = 3;
constexpr auto unit = static_cast<std::int64_t>(sizeof(Header));

const Header* after(const Header* block) {
  return block + 1 + ((block->payload_bytes + unit - 1) / unit);
}

int bytes_between(const Header* first, const Header* end) {
  return static_cast<int>((end - first) * unit);
}

/// `MPI_Sendrecv`, perhaps in pieces. The tag of each says how many follow it.
void swap_bytes(const void* from, int bytes, int target, void* to, int room, int source,
                MPI_Comm communicator) {
  const int pieces =
      bytes <= most_pieces * piece_bytes ? (bytes + piece_bytes - 1) / piece_bytes : 1;
  const int piece = pieces == 1 ? bytes : piece_bytes;
  std::array<MPI_Request, most_pieces> sends{};
  for (int i = 0; i < pieces; ++i) {
    MPI_Isend(static_cast<const std::byte*>(from) + (i * piece),
              std::min(piece, bytes - (i * piece)), MPI_BYTE, target, pieces - 1 - i, communicator,
              &sends[i]);
  }
  MPI_Status status{};
  for (int done = 0, heard = 0; done == 0 || status.MPI_TAG > 0; done += heard) {
    MPI_Recv(static_cast<std::byte*>(to) + done, room - done, MPI_BYTE, source, MPI_ANY_TAG,
             communicator, &status);
    MPI_Get_count(&status, MPI_BYTE, &heard);
  }
  MPI_Waitall(pieces, sends.data(), MPI_STATUSES_IGNORE);
}

}  // namespace

RollCall::RollCall(MPI_Comm given) : communicator(given) {
  MPI_Comm_rank(communicator, &rank);
  MPI_Comm_size(communicator, &size);
  capacity_ = std::max(all_payloads_bytes / size / unit * unit, least_capacity);
  blocks_.resize(size * (1 + (capacity_ / unit)));
  headers_.resize(size);
}

void RollCall::call(const Header& own, std::string_view op) {
  const Header* first = headers_[rank] = &(blocks_.front() = own);
  const Header* end = after(first);
  for (int known = 1; known < size; known *= 2) {
    const int count = std::min(known, size - known);
    const int source = (rank + known) % size;
    swap_bytes(first, bytes_between(first, after(headers_[(rank + count - 1) % size])),
               (rank + size - known) % size, &blocks_[end - first],
               bytes_between(end, first + blocks_.size()), source, communicator);
    if (end->payload_bytes < 0)
      end_job(fmt::format("rank {} has ended, while rank {} waits for it in {}", source, rank, op));
    for (int i = 0; i < count; ++i) end = after(headers_[(source + i) % size] = end);
  }
}

void RollCall::leave(std::vector<MPI_Request>& requests) {
  static constexpr Header farewell{-1, 0, 0, 0};
  for (int known = 1; known < size; known *= 2) {
    std::vector<Header>& heard = last_words_.emplace_back(blocks_.size());
    MPI_Irecv(heard.data(), static_cast<int>(heard.size() * unit), MPI_BYTE, (rank + known) % size,
              MPI_ANY_TAG, communicator, &requests.emplace_back());
    MPI_Isend(&farewell, unit, MPI_BYTE, (rank + size - known) % size, 0, communicator,
              &requests.emplace_back());
  }
}

}  // namespace jit::runtime
