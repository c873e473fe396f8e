// What each elementwise primitive gives for one element, as NumPy defines it.
#pragma once

#include <array>
#include <cmath>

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

  /// Whether a correct result may lie on either side of `point`. Zero has two sides.
  [[nodiscard]] bool may_cross(Number point) const {
    return slack > 0 && std::abs(value - point) <= 2 * slack;
  }
  /// Two such are taken to be one number, computed once.
  bool operator==(const Element&) const = default;
};

/// A slack too small to admit another value. It frees only the sign of a zero.
inline constexpr Number either_zero = 0x1p-2000L;
/// What sums of such slacks stay below.
inline constexpr Number negligible = 0x1p-1500L;

/// Whether every correct run orders two elements as their values are ordered.
bool have_one_order(Element a, Element b);

/// `op` on operands of type `from`. The slack covers the operands' own, and the op's rounding.
Element reference_element(Op op, dtype from, dtype to, const std::array<Element, 3>& x,
                          Precision precision);

/// A floating-point primitive before it is rounded.
Number real_function(Op op, Number x, Number y = 0, Number z = 0);

}  // namespace tests
