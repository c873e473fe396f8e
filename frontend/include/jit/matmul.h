#pragma once

#include <jit/array.h>

namespace jit {

/// NumPy's `a @ b`. Axes before the last two are batches, and broadcast. A vector counts as a row
/// on the left and as a column on the right.
array matmul(const operand& a, const operand& b);

}  // namespace jit
