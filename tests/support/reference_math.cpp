#include "tests/support/reference_math.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include <jit/half.h>

#include "tests/support/reference_special.h"

namespace tests {
namespace {

using Operands = std::array<Number, 3>;

constexpr int math_function_ulps = 4;

/// NumPy's `divmod`, whose roundings are part of its meaning.
template <class T>
std::pair<T, T> divmod(T a, T b) {
  T modulus = std::fmod(a, b);
  if (b == 0) return {a / b, modulus};
  T quotient = (a - modulus) / b;
  if (modulus == 0) {
    modulus = std::copysign(T{0}, b);
  } else if ((b < 0) != (modulus < 0)) {
    modulus += b;
    quotient -= 1;
  }
  if (quotient == 0) return {std::copysign(T{0}, a / b), modulus};
  const T below = std::floor(quotient);
  return {quotient - below > T{0.5} ? below + 1 : below, modulus};
}

/// The operations that have one right answer in `T`.
template <class T>
Number arithmetic(Op op, T x, T y, T z) {
  switch (op) {
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return x / y;
    case Op::fma: return std::fma(x, y, z);
    case Op::scale: return x == 0 || y == 0 ? 0 : x * y;
    case Op::floor_divide: return divmod(x, y).first;
    case Op::remainder: return divmod(x, y).second;
    case Op::negate: return -x;
    case Op::abs: return std::abs(x);
    case Op::sign: return std::isnan(x) ? x : T((x > 0) - (x < 0));
    case Op::floor: return std::floor(x);
    case Op::ceil: return std::ceil(x);
    case Op::trunc: return std::trunc(x);
    case Op::rint: return std::rint(x);
    case Op::sqrt: return std::sqrt(x);
    default: throw std::logic_error("the reference lacks a floating-point primitive");
  }
}

bool is_math_function(Op op) { return op == Op::pow || (op >= Op::cbrt && op <= Op::digamma); }

std::uint64_t wrapping_power(std::uint64_t base, std::uint64_t exponent) {
  if (exponent == 0) return 1;
  return wrapping_power(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

std::uint64_t floor_quotient(Number x, Number y) {
  const std::uint64_t magnitude = bits_of(std::abs(x)) / bits_of(std::abs(y));
  const bool inexact = bits_of(std::abs(x)) % bits_of(std::abs(y)) != 0;
  return (x < 0) == (y < 0) ? magnitude : 0 - magnitude - (inexact ? 1 : 0);
}

std::uint64_t integer_bits(Op op, dtype type, Number x, Number y) {
  const std::uint64_t a = bits_of(x);
  const std::uint64_t b = bits_of(y);
  const bool shifts_all_out = y < 0 || y >= 8 * itemsize(type);
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::floor_divide: return y == 0 ? 0 : floor_quotient(x, y);
    case Op::remainder: return y == 0 ? 0 : a - (floor_quotient(x, y) * b);
    case Op::gcd: return std::gcd(bits_of(std::abs(x)), bits_of(std::abs(y)));
    case Op::pow: return wrapping_power(a, b);
    case Op::negate: return 0 - a;
    case Op::abs: return bits_of(std::abs(x));
    case Op::sign: return (x > 0) - (x < 0);
    case Op::bitwise_and: return a & b;
    case Op::bitwise_or: return a | b;
    case Op::bitwise_xor: return a ^ b;
    case Op::bitwise_not: return ~a;
    case Op::shift_left: return shifts_all_out ? 0 : a << b;
    case Op::shift_right:
      return bits_of(std::floor(std::ldexp(x, shifts_all_out ? -64 : -static_cast<int>(y))));
    default: throw std::logic_error("the reference lacks an integer primitive");
  }
}

Number reinterpreted(dtype from, dtype to, Number x) {
  std::uint64_t bits = 0;
  if (from == float32) bits = std::bit_cast<std::uint32_t>(static_cast<float>(x));
  if (from == float64) bits = std::bit_cast<std::uint64_t>(static_cast<double>(x));
  if (from == float16) bits = std::bit_cast<std::uint16_t>(static_cast<jit::float16_t>(x));
  if (from == bfloat16) bits = std::bit_cast<std::uint16_t>(static_cast<jit::bfloat16_t>(x));
  if (is_integer(from)) bits = bits_of(x);
  const auto low = static_cast<std::uint16_t>(bits);
  if (to == float16) return static_cast<double>(std::bit_cast<jit::float16_t>(low));
  if (to == bfloat16) return static_cast<double>(std::bit_cast<jit::bfloat16_t>(low));
  if (to == float32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return to == float64 ? std::bit_cast<double>(bits) : wrapped(to, bits);
}

Number value_of(Op op, dtype from, dtype to, const Operands& operands, Precision precision) {
  const auto [x, y, z] = operands;
  const bool unrounded = precision == Precision::extended && is_floating(to);
  switch (op) {
    case Op::convert:
      if (is_integer(from) && is_integer(to)) return wrapped(to, bits_of(x));
      return unrounded ? x : nearest(to, x);
    case Op::bitcast: return reinterpreted(from, to, x);
    case Op::stop_gradient: return x;
    case Op::select: return x != 0 ? y : z;
    case Op::maximum: return std::isnan(x) || x > y ? x : y;
    case Op::minimum: return std::isnan(x) || x < y ? x : y;
    case Op::equal: return x == y;
    case Op::not_equal: return x != y;
    case Op::less: return x < y;
    case Op::less_equal: return x <= y;
    default: break;
  }
  if (!is_floating(to)) return wrapped(to, integer_bits(op, to, x, y));
  if (unrounded) return real_function(op, x, y, z);
  if (is_math_function(op)) return nearest(to, real_function(op, x, y));
  return to == float64 ? arithmetic<double>(op, x, y, z)
                       : nearest(to, arithmetic<float>(op, x, y, z));
}

/// What a float result may differ by, though the operands are exact.
Number own_slack(Op op, dtype type, const Operands& x, Number result) {
  const bool has_fixed_zero = result == 0 && (x[0] == 0 || x[0] == 1);
  if (is_math_function(op)) return has_fixed_zero ? 0 : math_function_ulps * ulp(type, result);
  switch (op) {
    // A product need not be rounded before it is added to something.
    case Op::multiply: return std::abs(std::fma(x[0], x[1], -result));
    case Op::scale: return result == 0 ? either_zero : std::abs(std::fma(x[0], x[1], -result));
    case Op::maximum:
    case Op::minimum: return x[0] == 0 && x[1] == 0 ? either_zero : 0;
    default: return 0;
  }
}

/// Whether the operands' slack reaches a pole, a jump or a whole wave, so that the corners of their
/// box say nothing of its inside.
bool is_wild(Op op, const std::array<Element, 3>& x) {
  constexpr Number small = 0.01;
  const Element& a = x[0];
  const Element& b = x[1];
  switch (op) {
    case Op::bitcast:
    case Op::remainder: return true;
    case Op::divide:
    case Op::floor_divide: return b.may_cross(0);
    case Op::atan2: return a.may_cross(0) && (b.value < 0 || b.value == 0 || b.may_cross(0));
    case Op::pow: return a.may_cross(0) || (b.slack > 0 && a.value <= 0);
    case Op::sin:
    case Op::cos: return a.slack > small;
    case Op::tan: return a.slack > small * std::abs(std::cos(a.value));
    case Op::lgamma:
    case Op::digamma: return a.slack > small || (a.value < 0.5 && a.may_cross(std::rint(a.value)));
    default: return false;
  }
}

bool is_comparison(Op op) { return op >= Op::equal && op <= Op::less_equal; }

bool is_step_function(Op op) {
  return op == Op::floor_divide || (op >= Op::sign && op <= Op::rint);
}

/// How far the result strays over the box of the operands. In so small a box, that is at a corner.
Number inherited_slack(Op op, dtype from, dtype to, const std::array<Element, 3>& x, Number value) {
  if (is_wild(op, x) || (to == bool_ && x[0].may_cross(0) && x[0].slack > negligible))
    return unbounded;
  unsigned uncertain = 0;
  for (std::size_t i = 0; i < x.size(); ++i) uncertain |= x[i].slack > negligible ? 1U << i : 0;
  if (uncertain == 0) return value == 0 && is_floating(to) ? either_zero : 0;

  const Operands center = {x[0].value, x[1].value, x[2].value};
  const Number unrounded = value_of(op, from, to, center, Precision::extended);
  Number furthest = 0;
  for (unsigned corner = 0; corner <= uncertain; ++corner) {
    if ((corner & ~uncertain) != 0) continue;
    Operands moved = center;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (((uncertain >> i) & 1) == 0) continue;
      const Number side = ((corner >> i) & 1) != 0 ? 1 : -1;
      moved[i] += side * x[i].slack;
      if (from == float64 && std::abs(moved[i] - center[i]) < x[i].slack)  // it was rounded inwards
        moved[i] = std::nextafter(moved[i], side * inf);
    }
    const Number there = value_of(op, from, to, moved, Precision::extended);
    if (std::isfinite(value) && std::isfinite(there)) {
      furthest = std::max(furthest, std::abs(there - unrounded));
    } else if (std::isnan(value) ? !std::isnan(there) : nearest(to, there) != value) {
      return unbounded;
    }
  }
  if (!std::isfinite(value)) return 0;
  if (!is_floating(to)) return furthest == 0 ? 0 : unbounded;
  if (furthest == 0 && is_step_function(op) && op != Op::floor_divide)
    return value == 0 ? either_zero : 0;
  return furthest + ulp(to, std::abs(value) + furthest);
}

}  // namespace

bool have_one_order(Element a, Element b) {
  const Number slack = a.slack + b.slack;
  return slack < unbounded &&
         (slack <= negligible || a == b || !(std::abs(a.value - b.value) <= slack));
}

Number real_function(Op op, Number x, Number y, Number z) {
  switch (op) {
    case Op::pow: return std::pow(x, y);
    case Op::cbrt: return std::cbrt(x);
    case Op::exp: return std::exp(x);
    case Op::exp2: return std::exp2(x);
    case Op::expm1: return std::expm1(x);
    case Op::log: return std::log(x);
    case Op::log2: return std::log2(x);
    case Op::log10: return std::log10(x);
    case Op::log1p: return std::log1p(x);
    case Op::sin: return std::sin(x);
    case Op::cos: return std::cos(x);
    case Op::tan: return std::tan(x);
    case Op::asin: return std::asin(x);
    case Op::acos: return std::acos(x);
    case Op::atan: return std::atan(x);
    case Op::atan2: return std::atan2(x, y);
    case Op::hypot: return std::hypot(x, y);
    case Op::sinh: return std::sinh(x);
    case Op::cosh: return std::cosh(x);
    case Op::tanh: return std::tanh(x);
    case Op::asinh: return std::asinh(x);
    case Op::acosh: return std::acosh(x);
    case Op::atanh: return std::atanh(x);
    case Op::erf: return std::erf(x);
    case Op::erfc: return std::erfc(x);
    case Op::erfinv: return exact_erfinv(x);
    case Op::ndtri: return exact_ndtri(x);
    case Op::lgamma: return std::lgamma(x);
    case Op::digamma: return exact_digamma(x);
    default: return arithmetic(op, x, y, z);
  }
}

Element reference_element(Op op, dtype from, dtype to, const std::array<Element, 3>& x,
                          Precision precision) {
  const Operands center = {x[0].value, x[1].value, x[2].value};
  const Number value = value_of(op, from, to, center, precision);
  if (precision == Precision::extended) return {value};
  if (op == Op::select && x[0].slack == 0) return x[x[0].value != 0 ? 1 : 2];
  if (op == Op::stop_gradient) return x[0];
  if (op == Op::scale && (x[0] == Element{} || x[1] == Element{})) return {0, either_zero};
  const Number widest = std::max({x[0].slack, x[1].slack, x[2].slack});
  if (widest == unbounded) return {value, unbounded};
  if (is_comparison(op)) return {value, have_one_order(x[0], x[1]) ? 0 : unbounded};
  if ((op == Op::maximum || op == Op::minimum) && (center[0] != 0 || center[1] != 0)) {
    if (!std::isfinite(value)) return {value};
    return {value, have_one_order(x[0], x[1]) ? x[value == x[0].value ? 0 : 1].slack : widest};
  }

  const Number inherited = widest > 0 ? inherited_slack(op, from, to, x, value) : 0;
  if (!is_floating(to)) return {value, inherited};
  if (!std::isfinite(value)) {
    // A product that overflows may still be added to something first.
    const bool is_product = op == Op::multiply || op == Op::scale;
    return {value, is_product && std::isfinite(center[0] * center[1]) ? unbounded : inherited};
  }
  const Number slack = own_slack(op, to, center, value) + inherited;
  const bool may_overflow = inherited > 0 && std::isinf(nearest(to, std::abs(value) + slack));
  return {value, may_overflow ? unbounded : slack};
}

}  // namespace tests
