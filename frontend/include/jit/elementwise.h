// Functions of one element at a time. Operands broadcast and promote as in NumPy 2, and a C++
// number is weak, as a Python number is. Float functions of integers compute in the smallest float
// that holds them.
#pragma once

#include <jit/array.h>

namespace jit {

/// -x
array negative(const operand& x);
/// x itself.
array positive(const operand& x);
/// The magnitude. Its slope at 0 is 0.
array abs(const operand& x);
/// -1, 0 or 1, or NaN for NaN.
array sign(const operand& x);
/// x * x
array square(const operand& x);
/// Rounds down.
array floor(const operand& x);
/// Rounds up.
array ceil(const operand& x);
/// Rounds towards zero.
array trunc(const operand& x);
/// Rounds to the nearest whole number, and halves to the even one.
array round(const operand& x);
/// The square root.
array sqrt(const operand& x);
/// The cube root.
array cbrt(const operand& x);
/// e to the power x
array exp(const operand& x);
/// 2 to the power x
array exp2(const operand& x);
/// exp(x) - 1, accurate near 0.
array expm1(const operand& x);
/// The natural logarithm.
array log(const operand& x);
/// The logarithm to base 2.
array log2(const operand& x);
/// The logarithm to base 10.
array log10(const operand& x);
/// log(1 + x), accurate near 0.
array log1p(const operand& x);
/// The sine of an angle in radians.
array sin(const operand& x);
/// The cosine of an angle in radians.
array cos(const operand& x);
/// The tangent of an angle in radians.
array tan(const operand& x);
/// The inverse sine.
array arcsin(const operand& x);
/// The inverse cosine.
array arccos(const operand& x);
/// The inverse tangent.
array arctan(const operand& x);
/// The hyperbolic sine.
array sinh(const operand& x);
/// The hyperbolic cosine.
array cosh(const operand& x);
/// The hyperbolic tangent.
array tanh(const operand& x);
/// The inverse hyperbolic sine.
array arcsinh(const operand& x);
/// The inverse hyperbolic cosine.
array arccosh(const operand& x);
/// The inverse hyperbolic tangent.
array arctanh(const operand& x);
/// The error function.
array erf(const operand& x);
/// Whether x is NaN.
array isnan(const operand& x);
/// Whether x is infinite.
array isinf(const operand& x);
/// Whether x is neither infinite nor NaN.
array isfinite(const operand& x);
/// Whether x is zero.
array logical_not(const operand& x);
/// ~x: every bit flipped, or a bool negated.
array invert(const operand& x);
/// x itself, which derivatives treat as a constant.
array stop_gradient(const operand& x);

/// a + b
array add(const operand& a, const operand& b);
/// a - b
array subtract(const operand& a, const operand& b);
/// a * b
array multiply(const operand& a, const operand& b);
/// a / b, which is a float even for integers.
array divide(const operand& a, const operand& b);
/// The quotient rounded down. An integer divided by zero gives 0.
array floor_divide(const operand& a, const operand& b);
/// a % b, with the sign of b. An integer divided by zero gives 0.
array remainder(const operand& a, const operand& b);
/// a to the power b. An integer to a negative power is a `dtype_error`.
array pow(const operand& a, const operand& b);
/// NumPy's older name for `pow`.
array power(const operand& a, const operand& b);
/// The greater, or NaN if either is. Ties share the gradient.
array maximum(const operand& a, const operand& b);
/// The lesser, or NaN if either is. Ties share the gradient.
array minimum(const operand& a, const operand& b);
/// The angle of the point (b, a).
array arctan2(const operand& a, const operand& b);
/// sqrt(a * a + b * b), without overflow on the way.
array hypot(const operand& a, const operand& b);
/// a == b
array equal(const operand& a, const operand& b);
/// a != b
array not_equal(const operand& a, const operand& b);
/// a < b
array less(const operand& a, const operand& b);
/// a <= b
array less_equal(const operand& a, const operand& b);
/// a > b
array greater(const operand& a, const operand& b);
/// a >= b
array greater_equal(const operand& a, const operand& b);
/// Whether both are nonzero.
array logical_and(const operand& a, const operand& b);
/// Whether either is nonzero.
array logical_or(const operand& a, const operand& b);
/// Whether exactly one is nonzero.
array logical_xor(const operand& a, const operand& b);
/// a & b
array bitwise_and(const operand& a, const operand& b);
/// a | b
array bitwise_or(const operand& a, const operand& b);
/// a ^ b
array bitwise_xor(const operand& a, const operand& b);
/// a << b. A distance of the width or more gives 0.
array left_shift(const operand& a, const operand& b);
/// a >> b. A distance of the width or more leaves only the sign.
array right_shift(const operand& a, const operand& b);

/// `a` where `condition` is nonzero, and `b` elsewhere. The side not chosen adds nothing to a
/// gradient, even if it is NaN there.
array where(const operand& condition, const operand& a, const operand& b);
/// minimum(maximum(x, low), high)
array clip(const operand& x, const operand& low, const operand& high);

inline array operator-(const operand& x) { return negative(x); }
inline array operator+(const operand& x) { return positive(x); }
inline array operator~(const operand& x) { return invert(x); }
inline array operator!(const array& x) { return logical_not(x); }
inline array operator+(const operand& a, const operand& b) { return add(a, b); }
inline array operator-(const operand& a, const operand& b) { return subtract(a, b); }
inline array operator*(const operand& a, const operand& b) { return multiply(a, b); }
inline array operator/(const operand& a, const operand& b) { return divide(a, b); }
inline array operator%(const operand& a, const operand& b) { return remainder(a, b); }
inline array operator&(const operand& a, const operand& b) { return bitwise_and(a, b); }
inline array operator|(const operand& a, const operand& b) { return bitwise_or(a, b); }
inline array operator^(const operand& a, const operand& b) { return bitwise_xor(a, b); }
inline array operator<<(const operand& a, const operand& b) { return left_shift(a, b); }
inline array operator>>(const operand& a, const operand& b) { return right_shift(a, b); }
inline array operator==(const operand& a, const operand& b) { return equal(a, b); }
inline array operator!=(const operand& a, const operand& b) { return not_equal(a, b); }
inline array operator<(const operand& a, const operand& b) { return less(a, b); }
inline array operator<=(const operand& a, const operand& b) { return less_equal(a, b); }
inline array operator>(const operand& a, const operand& b) { return greater(a, b); }
inline array operator>=(const operand& a, const operand& b) { return greater_equal(a, b); }

// These would read both arrays on the host. Use `&` and `|`, or `logical_and` and `logical_or`.
void operator&&(const array& a, const array& b) = delete;
void operator||(const array& a, const array& b) = delete;

}  // namespace jit
