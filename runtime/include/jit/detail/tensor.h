#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include <jit/device.h>
#include <jit/dtype.h>
#include <jit/shape.h>

namespace jit::detail {

/// A counted reference to dense, row-major elements in memory. It is written to only while
/// `is_unique`, so nobody sees it change.
class tensor {
 public:
  tensor() = default;
  tensor(const tensor& other) noexcept : header_(other.header_) {
    if (header_ != nullptr) header_->references.fetch_add(1, std::memory_order_relaxed);
  }
  tensor(tensor&& other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  tensor& operator=(tensor other) noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~tensor() {
    if (header_ != nullptr) drop(header_);
  }

  /// Uninitialised elements. Throws `limit_error` when they do not fit in memory.
  static tensor allocate(dtype type, const shape& sizes, device place = {});
  /// A copy of the elements at `source`.
  static tensor copy_of(dtype type, const shape& sizes, const void* source);

  /// Someone else's memory, at any alignment, which is never written to. `keeper` is dropped when
  /// the last view of it is.
  static tensor adopt(dtype type, const shape& sizes, const void* data,
                      std::shared_ptr<const void> keeper);

  /// The same bytes as other elements.
  [[nodiscard]] tensor view_as(dtype type, const shape& sizes) const;
  /// The same memory under another shape, from element `first` on. On a GPU, a part that kernels
  /// would find misaligned is copied.
  [[nodiscard]] tensor view(const shape& sizes, std::int64_t first = 0) const;

  /// The same elements in the same memory, with an identity of their own.
  [[nodiscard]] tensor alias() const { return share(type(), sizes(), data()); }

  /// What a tensor has in common with its copies, and with no other.
  [[nodiscard]] const void* identity() const { return header_; }

  explicit operator bool() const { return header_ != nullptr; }
  [[nodiscard]] dtype type() const { return header_->type; }
  [[nodiscard]] const shape& sizes() const { return header_->sizes; }
  [[nodiscard]] std::int64_t count() const { return header_->count; }
  [[nodiscard]] std::int64_t bytes() const { return count() * itemsize(type()); }
  [[nodiscard]] device place() const { return header_->place; }
  /// An address in the memory of `place()`.
  [[nodiscard]] void* data() const { return header_->data; }

  /// The same elements on a device: this tensor, or else a copy. Leaving a GPU waits for its work,
  /// and throws that work's first error.
  [[nodiscard]] tensor on(device target) const;

  [[nodiscard]] bool is_adopted() const { return owner()->is_adopted; }
  /// Whether the memory is ours, and this is the only way to it.
  [[nodiscard]] bool is_unique() const;
  /// Whether the two keep one block of memory alive, even if they cover different parts of it.
  [[nodiscard]] bool has_same_owner(const tensor& other) const { return owner() == other.owner(); }

  /// Identity, not equal contents.
  bool operator==(const tensor&) const = default;

 private:
  /// Starts the block that also holds the elements, unless they are `owner`'s or `keeper`'s.
  struct header {
    /// As an aggregate it would first be cleared by `rep stos`, which is a tenth of a small call.
    header(dtype element, const shape& extents, std::int64_t elements, std::size_t bytes);

    std::atomic<std::int32_t> references = 1;
    dtype type;
    bool is_adopted = false;
    device place{};
    void* data;
    std::int64_t count;
    shape sizes;
    header* owner = nullptr;
    std::size_t block_bytes;
    std::shared_ptr<const void> keeper;
  };

  explicit tensor(header* adopted) : header_(adopted) {}
  static header* new_header(dtype type, const shape& sizes, bool with_elements);
  [[nodiscard]] header* owner() const {
    return header_->owner != nullptr ? header_->owner : header_;
  }
  [[nodiscard]] tensor share(dtype type, const shape& sizes, void* data) const;
  static void drop(header* dying) noexcept;

  header* header_ = nullptr;
};

}  // namespace jit::detail
