// Elements on their way between an array and the rest of the program.
#pragma once

#include <array>

#include "frontend/array_access.h"

namespace jit::frontend {

/// For finding the dtype that has some foreign code.
inline constexpr auto every_dtype = [] {
  std::array<dtype, static_cast<std::size_t>(complex128) + 1> types{};
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = static_cast<dtype>(i);
  return types;
}();

/// The elements of `x`, for a call that needs its memory. A traced array has none.
const Tensor& memory_of(const array& x, const Site& site);

/// Throws `device_error` unless the program can read the elements where they are.
void require_on_cpu(const Tensor& values, const Site& site);

/// Makes every true element of a fresh tensor 1, as kernels assume. Other dtypes stay as they are.
void normalize_bools(const Tensor& fresh);

}  // namespace jit::frontend
