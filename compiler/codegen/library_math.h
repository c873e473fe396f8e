// Calls to the C library's math functions, by their names for double.
#pragma once

#include <string_view>

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// Calls the scalar function on each lane.
Code each_lane(std::string_view name, const Codes& x);

/// Calls the vector function, if the library has those. Its widths round differently from each
/// other, so scalars and other widths go through the same one.
Code library(std::string_view name, const Codes& x);

/// The library's `pow`. A GPU's is put right where a whole power is exact, as in 4^-2 or 10^2.
Code power(Code x, Code y);

/// The library's `hypot`. A GPU's is put right where a side is too short to count, since it would
/// round the largest float up to infinity.
Code hypotenuse(Code x, Code y);

/// "sin" or "cos" from the library, put right for huge arguments very near a zero of the function.
Code sinusoid(std::string_view name, Code x);

}  // namespace jit::codegen
