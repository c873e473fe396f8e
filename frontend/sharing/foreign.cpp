#include "frontend/sharing/foreign.h"

#include <algorithm>

#include "frontend/host_memory.h"
#include "frontend/shapes.h"
#include "frontend/strided_copy.h"

namespace jit::frontend {
namespace {

/// More elements than any address space holds, and few enough that sums of offsets cannot overflow.
constexpr std::int64_t farthest_offset = std::int64_t{1} << 53;

}  // namespace

ForeignLayout::ForeignLayout(dtype type, const shape& sizes, const Site& site)
    : type_(type), sizes_(sizes), count_(ir::element_count(checked_shape(sizes, site)).constant()) {
  strides_ = row_major_strides(sizes);
  reach_.highest = count_ - 1;
}

ForeignLayout::ForeignLayout(dtype type, const shape& sizes, const shape& strides, const Site& site)
    : ForeignLayout(type, sizes, site) {
  if (strides.size() != sizes.size()) {
    site.fail<shape_error>("strides {} do not match shape {}; give one stride for each axis",
                           strides, sizes);
  }
  if (count_ == 0) return;
  reach_ = {};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    std::int64_t last = 0;
    if (__builtin_mul_overflow(sizes[axis] - 1, strides[axis], &last) || last > farthest_offset ||
        last < -farthest_offset) {
      site.fail<shape_error>(
          "shape {} with strides {} reaches beyond any memory; count strides in elements", sizes,
          strides);
    }
    (last < 0 ? reach_.lowest : reach_.highest) += last;
    // An axis of size 1 never takes a step, so any stride is the dense one.
    if (sizes[axis] > 1) strides_[axis] = strides[axis];
  }
}

bool ForeignLayout::is_usable_in_place(const void* first) const {
  if (strides_ != row_major_strides(sizes_)) return false;
  if (type_ != bool_) return true;
  return std::ranges::all_of(std::span(static_cast<const std::uint8_t*>(first), count_),
                             [](std::uint8_t byte) { return byte <= 1; });
}

array ForeignLayout::at(const void* first, std::shared_ptr<const void> keeper) const {
  if (count_ == 0) return Access::make(Tensor::allocate(type_, sizes_));
  if (is_usable_in_place(first))
    return Access::make(Tensor::adopt(type_, sizes_, first, std::move(keeper)));
  Tensor copy = Tensor::allocate(type_, sizes_);
  copy_strided(type_, sizes_, first, strides_, copy.data(), row_major_strides(sizes_));
  normalize_bools(copy);
  return Access::make(std::move(copy));
}

}  // namespace jit::frontend
