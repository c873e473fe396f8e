#pragma once

#include <memory>

#include "frontend/array_access.h"

namespace jit::frontend {

/// The least and the greatest offset of an element from the one at index zero.
struct Reach {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

/// Where someone else's elements lie, relative to the one at index zero.
class ForeignLayout {
 public:
  /// Row-major.
  ForeignLayout(dtype type, const shape& sizes, const Site& site);
  /// Throws unless the shape is sound, and there is a stride for each axis that no offset
  /// overflows.
  ForeignLayout(dtype type, const shape& sizes, const shape& strides, const Site& site);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Reach reach() const { return reach_; }

  /// An array over the memory, which then holds on to `keeper`, or else a copy of it.
  [[nodiscard]] array at(const void* first, std::shared_ptr<const void> keeper) const;

 private:
  [[nodiscard]] bool is_usable_in_place(const void* first) const;

  dtype type_;
  shape sizes_;
  shape strides_;
  std::int64_t count_;
  Reach reach_;
};

}  // namespace jit::frontend
