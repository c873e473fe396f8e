// Diagonals and triangles. Diagonal `k` lies `k` above the main one, and below it if negative.
#pragma once

#include <cstdint>
#include <optional>

#include <jit/array.h>
#include <jit/settings.h>

namespace jit {

/// The matrices in the last two axes, with zeros above diagonal `k`.
array tril(const operand& x, const dim& k = 0);
/// The matrices in the last two axes, with zeros below diagonal `k`.
array triu(const operand& x, const dim& k = 0);

/// A matrix with ones on and below diagonal `k`.
array tri(const dim& rows, const dim& columns, const dim& k, dtype type = default_float(),
          detail::here where = detail::here::current());
array tri(const dim& rows, const dim& columns, dtype type = default_float(),
          detail::here where = detail::here::current());
array tri(const dim& size, dtype type = default_float(),
          detail::here where = detail::here::current());

/// Diagonal `k` of a matrix, or the square matrix that has a vector as that diagonal.
array diag(const operand& x, std::int64_t k = 0);
/// Diagonal `k` of the matrices in two axes, as a last axis that replaces those.
array diagonal(const operand& x, std::int64_t k = 0, int row_axis = 0, int column_axis = 1);
/// The sum of `diagonal`, in which integers and bools add up in 64 bits unless `type` is given.
array trace(const operand& x, std::int64_t k = 0, int row_axis = 0, int column_axis = 1,
            std::optional<dtype> type = none);

}  // namespace jit
