#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include <jit/detail/tensor.h>

namespace tests {

/// Which end of a block touches a guard page.
enum class Fence : bool { after, before };

/// Memory between pages that cannot be touched, so that a vector which overhangs it faults.
class FencedBlock {
  using Tensor = jit::detail::tensor;

 public:
  /// An empty array has room for one element, as it has in a tensor.
  FencedBlock(std::size_t bytes, Fence fence)
      : bytes_(bytes == 0 ? 16 : bytes),
        open_((bytes_ + page() - 1) / page() * page()),
        start_(static_cast<std::byte*>(mmap(nullptr, open_ + (2 * page()), PROT_NONE,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
               page()),
        data_(fence == Fence::before ? start_ : start_ + open_ - bytes_) {
    allow(PROT_READ | PROT_WRITE);
    std::memset(start_, 0xA5, open_);  // so that an element which is never written shows
  }
  /// A copy that cannot be written to.
  FencedBlock(const Tensor& tensor, Fence fence) : FencedBlock(tensor.bytes(), fence) {
    std::memcpy(data_, tensor.data(), tensor.bytes());
    allow(PROT_READ);
  }
  FencedBlock(const FencedBlock&) = delete;
  FencedBlock& operator=(const FencedBlock&) = delete;
  ~FencedBlock() { munmap(start_ - page(), open_ + (2 * page())); }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] Tensor read(jit::dtype type, const jit::shape& sizes) const {
    return Tensor::copy_of(type, sizes, data_);
  }

 private:
  static std::size_t page() { return sysconf(_SC_PAGESIZE); }

  void allow(int access) {
    if (mprotect(start_, open_, access) != 0) throw std::bad_alloc();
  }

  std::size_t bytes_;
  std::size_t open_;
  std::byte* start_;
  std::byte* data_;
};

}  // namespace tests
