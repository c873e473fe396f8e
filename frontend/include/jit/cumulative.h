// Running totals, and the differences and integrals of neighbouring elements. Running totals have
// the dtype that `sum` gives, unless they are told one.
#pragma once

#include <optional>

#include <jit/array.h>

namespace jit {

/// The running sum along an axis, or of the flattened array.
array cumsum(const operand& x, std::optional<int> axis = none, std::optional<dtype> type = none);
/// The running product along an axis, or of the flattened array.
array cumprod(const operand& x, std::optional<int> axis = none, std::optional<dtype> type = none);
/// A `cumsum` in which NaN counts as 0.
array nancumsum(const operand& x, std::optional<int> axis = none, std::optional<dtype> type = none);
/// A `cumprod` in which NaN counts as 1.
array nancumprod(const operand& x, std::optional<int> axis = none,
                 std::optional<dtype> type = none);

/// A `cumsum` that can start with 0, and that needs an axis unless `x` is a vector.
array cumulative_sum(const operand& x, std::optional<int> axis = none,
                     std::optional<dtype> type = none, bool include_initial = false);
/// A `cumprod` that can start with 1, and that needs an axis unless `x` is a vector.
array cumulative_prod(const operand& x, std::optional<int> axis = none,
                      std::optional<dtype> type = none, bool include_initial = false);

/// Each element less the one before, `n` times over, once `prepend` and `append` are joined on.
array diff(const operand& x, int n = 1, int axis = -1, const std::optional<array>& prepend = none,
           const std::optional<array>& append = none);

/// The integral by the trapezoid rule of samples `y`, taken at the points `x` or else `dx` apart.
array trapezoid(const operand& y, const std::optional<array>& x = none, const operand& dx = 1.0,
                int axis = -1);

}  // namespace jit
