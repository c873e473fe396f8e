// Arithmetic that carries its own rounding error, as graphs of real primitives. A formula written
// in it is evaluated with some 65 bits and rounded once, however many steps it has.
#pragma once

#include <numbers>

#include "compiler/ir/builder.h"

namespace jit::passes {

/// A number as `value + error`. The value is what plain arithmetic gives, with its infinities, NaNs
/// and signed zeros. The error is a first-order correction, which is ignored where it is not
/// finite.
struct Compensated {
  Compensated(ir::Value exact) : value(exact) {}
  Compensated(ir::Value plain, ir::Value correction) : value(plain), error(correction) {}

  ir::Value value;
  ir::Value error;  ///< empty if it is known to be zero

  [[nodiscard]] Compensated operator-() const;
  // Hidden friends, so that arithmetic on two plain values stays plain.
  friend Compensated operator+(const Compensated& a, const Compensated& b) { return add(a, b); }
  friend Compensated operator-(const Compensated& a, const Compensated& b) { return add(a, -b); }
  friend Compensated operator*(const Compensated& a, const Compensated& b) {
    return multiply(a, b);
  }
  friend Compensated operator/(const Compensated& a, const Compensated& b) { return divide(a, b); }

 private:
  static Compensated add(const Compensated& a, const Compensated& b);
  static Compensated multiply(const Compensated& a, const Compensated& b);
  static Compensated divide(const Compensated& a, const Compensated& b);
};

/// A real number as the nearest float64, and what is left over.
struct Constant {
  double value;
  double error = 0;

  [[nodiscard]] Compensated like(ir::Value x) const;
};

inline constexpr Constant pi{std::numbers::pi, 1.2246467991473532e-16};
inline constexpr Constant ln2{std::numbers::ln2, 2.3190468138462996e-17};
inline constexpr Constant log2e{std::numbers::log2e, 2.0355273740931033e-17};
inline constexpr Constant log10e{std::numbers::log10e, 1.098319650216765e-17};

/// The nearest float.
ir::Value rounded(const Compensated& x);
/// The same number with an error below the value's last bit, which a cancellation may have undone.
Compensated normalised(const Compensated& x);
/// The product with a power of two, which is exact.
Compensated scaled(const Compensated& x, const ir::Operand& power);
Compensated select(ir::Value condition, const Compensated& if_true, const Compensated& if_false);
Compensated abs(const Compensated& x);
Compensated sqrt(const Compensated& x);

// The rest is for float64 only.

/// 2^n, for a whole number from -1022 to 1023.
ir::Value power_of_two(ir::Value n);
/// e^x - 1, for |x| <= ln(2) / 2.
Compensated small_expm1(const Compensated& x);
/// ln(x 2^exponent), for an x that is neither negative nor subnormal.
Compensated log(const Compensated& x, ir::Value exponent);
/// The angle of the point (x, |y|), from 0 to pi.
Compensated angle(const Compensated& y, const Compensated& x);

// Plain values.

ir::Value abs(ir::Value x);
ir::Value is_finite(ir::Value x);
ir::Value is_infinite(ir::Value x);
ir::Value sign_bit(ir::Value x);
/// `x`, negated where `sign` has its sign bit set.
ir::Value flip_sign(ir::Value x, ir::Value sign);
ir::Value logical_not(ir::Value x);

}  // namespace jit::passes
