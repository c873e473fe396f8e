#pragma once

#include <cstddef>

namespace jit::runtime {

/// Every block starts at a multiple of this: a cache line, and the widest vector.
inline constexpr std::size_t block_alignment = 64;

/// A block from the pool, or null when the system has no more memory. Released blocks are kept, up
/// to a bound, so that a steady state meets neither malloc nor page faults.
void* allocate(std::size_t bytes) noexcept;

/// Returns a block, on any thread. `bytes` is what was asked for.
void release(void* block, std::size_t bytes) noexcept;

/// A block that is released at the end of its scope.
class ScopedBlock {
 public:
  ScopedBlock() = default;
  ScopedBlock(const ScopedBlock&) = delete;
  ScopedBlock& operator=(const ScopedBlock&) = delete;
  ~ScopedBlock() {
    if (block_ != nullptr) release(block_, bytes_);
  }

  /// Takes the memory, once. Null when there is none.
  void* acquire(std::size_t bytes) noexcept {
    bytes_ = bytes;
    block_ = allocate(bytes);
    return block_;
  }

 private:
  void* block_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace jit::runtime
