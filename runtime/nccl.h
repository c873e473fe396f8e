// Collectives among GPUs, by NCCL, which is loaded when it is first needed.
#pragma once

#include <array>

#include "runtime/collective.h"

namespace jit::runtime {

/// One rank's end of a communicator, which is never closed. No two ranks may have one GPU.
class Nccl {
 public:
  /// What one rank makes, and all are then given.
  struct Id {
    std::array<char, 128> bytes;
  };
  static Id new_id();

  /// Waits for the other ranks.
  Nccl(device place, const Id& id, int rank, int ranks);

  /// Queues the parts as one operation.
  void exchange(std::span<const Part> parts) const;

 private:
  void queue(const Part& part, void* stream) const;

  device place_;
  int rank_;
  void* communicator_ = nullptr;
};

}  // namespace jit::runtime
