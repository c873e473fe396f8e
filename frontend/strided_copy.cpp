#include "frontend/strided_copy.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "runtime/diagnostics.h"

namespace jit::frontend {
namespace {

/// So few elements that their cache lines stay in L1 in whatever order they are visited.
constexpr std::int64_t tile_elements = 1024;

/// An axis, with its steps in bytes.
struct Axis {
  std::int64_t size;
  std::int64_t source_step;
  std::int64_t target_step;
};

template <int Bytes>
bool is_contiguous(const Axis& axis) {
  return axis.source_step == Bytes && axis.target_step == Bytes;
}

template <int Bytes>
void copy_in_order(std::span<const Axis> axes, const std::byte* source, std::byte* target) {
  const auto [size, source_step, target_step] = axes.front();
  if (axes.size() > 1) {
    for (std::int64_t i = 0; i < size; ++i)
      copy_in_order<Bytes>(axes.subspan(1), source + (i * source_step), target + (i * target_step));
  } else if (is_contiguous<Bytes>(axes.front())) {
    std::memcpy(target, source, size * Bytes);
  } else {
    for (std::int64_t i = 0; i < size; ++i)
      std::memcpy(target + (i * target_step), source + (i * source_step), Bytes);
  }
}

/// Halves the longest axis until a tile is left, so that a transposition uses whole cache lines.
template <int Bytes>
void copy_in_tiles(std::span<Axis> axes, const std::byte* source, std::byte* target) {
  std::int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  if (count <= tile_elements || is_contiguous<Bytes>(axes.back())) {
    copy_in_order<Bytes>(axes, source, target);
    return;
  }
  Axis& longest = *std::ranges::max_element(axes, {}, &Axis::size);
  const auto [size, source_step, target_step] = longest;
  const std::int64_t half = size / 2;
  longest.size = half;
  copy_in_tiles<Bytes>(axes, source, target);
  longest.size = size - half;
  copy_in_tiles<Bytes>(axes, source + (half * source_step), target + (half * target_step));
  longest.size = size;
}

}  // namespace

shape row_major_strides(const shape& sizes) {
  shape strides = sizes;
  std::int64_t stride = 1;
  for (std::size_t axis = sizes.size(); axis-- > 0; stride *= sizes[axis]) strides[axis] = stride;
  return strides;
}

shape column_major_strides(const shape& sizes) {
  shape strides;
  std::int64_t stride = 1;
  for (const std::int64_t size : sizes) strides.push_back(std::exchange(stride, stride * size));
  return strides;
}

void copy_strided(dtype type, const shape& sizes, const void* source, const shape& source_strides,
                  void* target, const shape& target_strides) {
  const int bytes = itemsize(type);
  std::vector<Axis> axes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] > 1)
      axes.push_back({sizes[axis], source_strides[axis] * bytes, target_strides[axis] * bytes});
  }
  if (axes.empty()) axes.push_back({1, bytes, bytes});

  const auto* from = static_cast<const std::byte*>(source);
  auto* to = static_cast<std::byte*>(target);
  switch (bytes) {
    case 1: return copy_in_tiles<1>(axes, from, to);
    case 2: return copy_in_tiles<2>(axes, from, to);
    case 4: return copy_in_tiles<4>(axes, from, to);
    case 8: return copy_in_tiles<8>(axes, from, to);
    case 16: return copy_in_tiles<16>(axes, from, to);
    default: runtime::unreachable("an element of an unknown width");
  }
}

}  // namespace jit::frontend
