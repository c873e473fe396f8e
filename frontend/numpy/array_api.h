// Where the array API standard and NumPy disagree. C++ follows NumPy, and Python the standard.
#pragma once

#include <jit/array.h>

namespace jit::frontend {

/// `floor_divide`, but an infinity over a finite number is infinite, and not NaN.
array standard_floor_divide(const operand& a, const operand& b);

}  // namespace jit::frontend
