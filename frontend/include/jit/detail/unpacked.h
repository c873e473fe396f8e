#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include <jit/array.h>

namespace jit::detail {

/// The same `Count` arrays in a form that a structured binding takes.
template <std::size_t Count>
std::array<array, Count> unpacked(std::vector<array> parts) {
  std::array<array, Count> result;
  std::ranges::move(parts, result.begin());
  return result;
}

}  // namespace jit::detail
