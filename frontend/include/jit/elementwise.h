// Functions of one element at a time. Operands broadcast and promote as in NumPy 2, and a C++
// number is weak, as a Python number is. Float functions of integers compute in the smallest float
// that holds them.
#pragma once

#include <optional>
#include <utility>

#include <jit/array.h>
#include <jit/constants.h>
#include <jit/special.h>

namespace jit {

// Arithmetic.

/// -x
array negative(const operand& x);
/// x itself.
array positive(const operand& x);
/// The magnitude, which is real. Its slope at 0 is 0.
array abs(const operand& x);
/// Another name for `abs`.
array absolute(const operand& x);
/// The magnitude of a real number, as a float.
array fabs(const operand& x);
/// -1, 0 or 1, or NaN for NaN; x / abs(x) for a complex number.
array sign(const operand& x);
/// x * x
array square(const operand& x);
/// 1 / x in the dtype of x, so an integer other than 1 and -1 gives 0.
array reciprocal(const operand& x);
/// a + b
array add(const operand& a, const operand& b);
/// a - b
array subtract(const operand& a, const operand& b);
/// a * b
array multiply(const operand& a, const operand& b);
/// a / b, which is a float even for integers.
array divide(const operand& a, const operand& b);
/// Another name for `divide`.
array true_divide(const operand& a, const operand& b);
/// The quotient rounded down. An integer divided by zero gives 0.
array floor_divide(const operand& a, const operand& b);
/// a % b, with the sign of b. An integer divided by zero gives 0.
array remainder(const operand& a, const operand& b);
/// Another name for `remainder`.
array mod(const operand& a, const operand& b);
/// The remainder with the sign of a, as in C. An integer divided by zero gives 0.
array fmod(const operand& a, const operand& b);
/// `floor_divide` and `remainder` together.
std::pair<array, array> divmod(const operand& a, const operand& b);
/// a to the power b. An integer to a negative power is a `dtype_error`.
array pow(const operand& a, const operand& b);
/// NumPy's older name for `pow`.
array power(const operand& a, const operand& b);
/// a to the power b, in float64 or complex128.
array float_power(const operand& a, const operand& b);
/// The greatest common divisor of two integers.
array gcd(const operand& a, const operand& b);
/// The least common multiple of two integers.
array lcm(const operand& a, const operand& b);
/// x itself, which derivatives treat as a constant.
array stop_gradient(const operand& x);

// The parts of complex numbers.

/// The real part.
array real(const operand& x);
/// The imaginary part, which is 0 for a real number.
array imag(const operand& x);
/// The complex conjugate.
array conj(const operand& x);
/// Another name for `conj`.
array conjugate(const operand& x);
/// The angle from the positive real axis, in radians unless `in_degrees`.
array angle(const operand& x, bool in_degrees = false);

// Rounding, and the representation of floats.

/// Rounds down.
array floor(const operand& x);
/// Rounds up.
array ceil(const operand& x);
/// Rounds towards zero.
array trunc(const operand& x);
/// Rounds to the nearest whole number, and halves to the even one.
array round(const operand& x);
/// Rounds to a multiple of 10 to the power `-decimals`, by scaling, rounding and scaling back.
array round(const operand& x, int decimals);
/// Like `round`, but the result is a float even for integers.
array rint(const operand& x);
/// Whether the sign bit is set, as it is in -0.0.
array signbit(const operand& x);
/// The magnitude of a with the sign bit of b.
array copysign(const operand& a, const operand& b);
/// The float next to a in the direction of b. Derivatives treat it as a constant.
array nextafter(const operand& a, const operand& b);
/// Replaces NaN and the infinities, the latter by the ends of the finite range unless told.
array nan_to_num(const operand& x, double nan = 0, std::optional<double> posinf = none,
                 std::optional<double> neginf = none);

// Roots, exponentials and logarithms.

/// The square root.
array sqrt(const operand& x);
/// The cube root.
array cbrt(const operand& x);
/// sqrt(a * a + b * b), without overflow on the way.
array hypot(const operand& a, const operand& b);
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
/// log(exp(a) + exp(b)), without overflow on the way.
array logaddexp(const operand& a, const operand& b);
/// log2(exp2(a) + exp2(b)), without overflow on the way.
array logaddexp2(const operand& a, const operand& b);

// Trigonometric and hyperbolic functions.

/// The sine of an angle in radians.
array sin(const operand& x);
/// The cosine of an angle in radians.
array cos(const operand& x);
/// The tangent of an angle in radians.
array tan(const operand& x);
/// The inverse sine.
array arcsin(const operand& x);
/// The array API's name for `arcsin`.
array asin(const operand& x);
/// The inverse cosine.
array arccos(const operand& x);
/// The array API's name for `arccos`.
array acos(const operand& x);
/// The inverse tangent.
array arctan(const operand& x);
/// The array API's name for `arctan`.
array atan(const operand& x);
/// The angle of the point (b, a).
array arctan2(const operand& a, const operand& b);
/// The array API's name for `arctan2`.
array atan2(const operand& a, const operand& b);
/// The hyperbolic sine.
array sinh(const operand& x);
/// The hyperbolic cosine.
array cosh(const operand& x);
/// The hyperbolic tangent.
array tanh(const operand& x);
/// The inverse hyperbolic sine.
array arcsinh(const operand& x);
/// The array API's name for `arcsinh`.
array asinh(const operand& x);
/// The inverse hyperbolic cosine.
array arccosh(const operand& x);
/// The array API's name for `arccosh`.
array acosh(const operand& x);
/// The inverse hyperbolic tangent.
array arctanh(const operand& x);
/// The array API's name for `arctanh`.
array atanh(const operand& x);
/// sin(pi x) / (pi x), and 1 at 0.
array sinc(const operand& x);
/// Degrees as radians.
array deg2rad(const operand& x);
/// Another name for `deg2rad`.
array radians(const operand& x);
/// Radians as degrees.
array rad2deg(const operand& x);
/// Another name for `rad2deg`.
array degrees(const operand& x);

// Comparisons. Complex numbers are ordered by their real parts, and then by their imaginary parts.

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
/// Whether x is NaN.
array isnan(const operand& x);
/// Whether x is infinite.
array isinf(const operand& x);
/// Whether x is neither infinite nor NaN.
array isfinite(const operand& x);
/// Whether x is plus infinity.
array isposinf(const operand& x);
/// Whether x is minus infinity.
array isneginf(const operand& x);
/// Whether a == b, or b is finite and abs(a - b) <= atol + rtol * abs(b).
array isclose(const operand& a, const operand& b, const operand& rtol = 1e-5,
              const operand& atol = 1e-8, bool equal_nan = false);
/// Whether `isclose` holds everywhere, as a bool of rank 0.
array allclose(const operand& a, const operand& b, const operand& rtol = 1e-5,
               const operand& atol = 1e-8, bool equal_nan = false);
/// Whether the shapes and all the elements are equal, as a bool of rank 0.
array array_equal(const operand& a, const operand& b, bool equal_nan = false);

// Choosing among values.

/// `a` where `condition` is nonzero, and `b` elsewhere. The side not chosen adds nothing to a
/// gradient, even if it is NaN there.
array where(const operand& condition, const operand& a, const operand& b);
/// The greater, or NaN if either is. Ties share the gradient.
array maximum(const operand& a, const operand& b);
/// The lesser, or NaN if either is. Ties share the gradient.
array minimum(const operand& a, const operand& b);
/// The greater, or the one that is not NaN.
array fmax(const operand& a, const operand& b);
/// The lesser, or the one that is not NaN.
array fmin(const operand& a, const operand& b);
/// minimum(maximum(x, low), high), where a bound that is `none` is left out.
array clip(const operand& x, const std::optional<operand>& low = none,
           const std::optional<operand>& high = none);
/// 0 below zero, `at_zero` at zero, and 1 above it.
array heaviside(const operand& x, const operand& at_zero);

// Logic and bits.

/// Whether x is zero.
array logical_not(const operand& x);
/// Whether both are nonzero.
array logical_and(const operand& a, const operand& b);
/// Whether either is nonzero.
array logical_or(const operand& a, const operand& b);
/// Whether exactly one is nonzero.
array logical_xor(const operand& a, const operand& b);
/// ~x: every bit flipped, or a bool negated.
array invert(const operand& x);
/// The array API's name for `invert`.
array bitwise_invert(const operand& x);
/// Another name for `invert`.
array bitwise_not(const operand& x);
/// a & b
array bitwise_and(const operand& a, const operand& b);
/// a | b
array bitwise_or(const operand& a, const operand& b);
/// a ^ b
array bitwise_xor(const operand& a, const operand& b);
/// a << b. A distance of the width or more gives 0.
array left_shift(const operand& a, const operand& b);
/// The array API's name for `left_shift`.
array bitwise_left_shift(const operand& a, const operand& b);
/// a >> b. A distance of the width or more leaves only the sign.
array right_shift(const operand& a, const operand& b);
/// The array API's name for `right_shift`.
array bitwise_right_shift(const operand& a, const operand& b);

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

// Beside a float, a size is a weak scalar.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define JIT_BESIDE_FLOAT(op)                                   \
  template <std::same_as<dim> Size, std::floating_point Float> \
  array operator op(const Size& size, Float number) {          \
    return array(size) op array(number);                       \
  }                                                            \
  template <std::floating_point Float, std::same_as<dim> Size> \
  array operator op(Float number, const Size& size) {          \
    return array(number) op array(size);                       \
  }
JIT_BESIDE_FLOAT(+)
JIT_BESIDE_FLOAT(-)
JIT_BESIDE_FLOAT(*)
JIT_BESIDE_FLOAT(/)
#undef JIT_BESIDE_FLOAT
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace jit
