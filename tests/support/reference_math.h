// What each elementwise primitive gives for one element, as NumPy defines it.
#pragma once

#include <array>

#include "compiler/ir/op.h"
#include "tests/support/data.h"

namespace tests {

using jit::ir::Op;

enum class Precision : bool {
  declared,  ///< every result is rounded to its dtype
  extended,  ///< floats keep all the bits of a `Number`, as finite differences need
};

/// A value, and how far from it a correct result may lie.
struct Element {
  Number value = 0;
  Number slack = 0;
};

/// `op` on operands of type `from`. The slack covers the operands' own, and the op's rounding.
Element reference_element(Op op, dtype from, dtype to, const std::array<Element, 3>& x,
                          Precision precision);

/// A floating-point primitive before it is rounded.
Number real_function(Op op, Number x, Number y = 0, Number z = 0);

}  // namespace tests
