// MPI hangs, or gives nonsense, if ranks call it differently. So every exchange opens with a roll
// call, in which each rank learns a block of every other's. Its messages are the same whatever the
// ranks mean to do: Bruck's all-gather, in log2(ranks) rounds, into buffers that any block fits.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace jit::runtime {

class RollCall {
 public:
  struct alignas(16) Header {
    std::int64_t payload_bytes;  ///< negative from a rank that has left
    std::uint64_t all_parts;     ///< a hash of what the rank means to do
    std::uint64_t first_part;
    std::uint64_t gpu;  ///< a hash of its host and its place there
  };

  explicit RollCall(MPI_Comm communicator);

  /// The most that a rank's payload may be. It is a multiple of a header's size.
  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  /// Where to write the payload before `call`.
  [[nodiscard]] std::byte* own_payload() {
    return reinterpret_cast<std::byte*>(blocks_.data() + 1);
  }

  /// Ends the job if a rank has left. `op` is for that message.
  void call(const Header& own, std::string_view op);

  [[nodiscard]] const Header& header(int rank) const { return *headers_[rank]; }
  [[nodiscard]] const std::byte* payload(int rank) const {
    return reinterpret_cast<const std::byte*>(headers_[rank] + 1);
  }

  /// Tells the ranks that would wait for this one that it has left, and listens for the same.
  void leave(std::vector<MPI_Request>& requests);

  MPI_Comm communicator;
  int rank = 0;
  int size = 0;

 private:
  std::int64_t capacity_;
  std::vector<Header> blocks_;  ///< in the order of the ranks from this one on
  std::vector<const Header*> headers_;
  std::vector<std::vector<Header>> last_words_;
};

}  // namespace jit::runtime
