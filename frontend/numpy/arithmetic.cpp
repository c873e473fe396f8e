// Sums, products, quotients and powers, and the parts of complex numbers.
#include <jit/elementwise.h>

#include "compiler/passes/algebra.h"
#include "frontend/numpy/array_api.h"
#include "frontend/ufunc.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

dtype in_doubles(dtype type, const Site&) { return is_complex(type) ? complex128 : float64; }

dtype only_integers(dtype type, const Site& site) {
  if (!is_integer(type)) {
    site.fail<dtype_error>("it needs integers, but its operands promote to {}; convert with astype",
                           type);
  }
  return type;
}

/// NumPy's angle is arctan2(0, x), and a weak 0 makes an integer of a bool.
dtype in_angles(dtype type, const Site&) { return as_floating(type == bool_ ? int64 : type); }

template <Op OnNumbers, Op OnBools>
Value arithmetic_or_logic(Value a, Value b) {
  return ir::apply(a.element() == bool_ ? OnBools : OnNumbers, a, b);
}

Value real_part(Value x) { return is_complex(x.element()) ? ir::real(x) : x; }
Value imaginary_part(Value x) {
  return is_complex(x.element()) ? ir::imag(x) : ir::full_like(x, 0);
}
Value conjugated(Value x) { return is_complex(x.element()) ? ir::conj(x) : x; }

Value phase(Value x) {
  const Value rise = imaginary_part(x);
  return ir::apply(Op::atan2, rise, real_part(x));
}

Value phase_in_degrees(Value x) { return phase(x) * (180 / pi); }

/// A complex number with one infinite part points along that axis, and with two has no direction.
Value direction(Value x) {
  if (!is_complex(x.element())) return ir::apply(Op::sign, x);
  const Value a = ir::real(x);
  const Value b = ir::imag(x);
  // Towards 1, so that the length neither overflows nor is subnormal.
  const Value is_large = ir::less(1, ir::apply(Op::maximum, magnitude(a), magnitude(b)));
  const Value scale = ir::select(is_large, 0.5, ir::full_like(a, 0x1p60));
  const Value length = ir::apply(Op::hypot, a * scale, b * scale);
  const Value is_zero = ir::equal(length, 0);
  const auto part = [&](Value own, Value other) {
    const Value finite = ir::select(is_zero, 0, own * scale / length);
    const Value beside_infinity = ir::select(is_infinite(own), nan, ir::full_like(own, 0));
    return ir::select(is_infinite(other), beside_infinity,
                      ir::select(is_infinite(own), ir::apply(Op::sign, own), finite));
  };
  const Value first = part(a, b);
  return ir::complex(first, part(b, a));
}

Value squared(Value x) { return x * x; }

Value inverse(Value x) {
  if (is_inexact(x.element())) return 1 / x;
  return ir::select(ir::equal(magnitude(x), 1), x, 0);
}

Value truncated_remainder(Value a, Value b) {
  const Value is_negative = ir::less(a, 0);
  if (is_integer(a.element())) {
    const Value floored = ir::apply(Op::remainder, a, b);
    const Value steps_back = is_negative ^ ir::less(b, 0);
    return ir::select(steps_back & ir::not_equal(floored, 0), floored - b, floored);
  }
  // On operands of one sign the two remainders agree, and are exact.
  const Value size = magnitude(b);
  const Value rest = ir::apply(Op::remainder, a, ir::select(is_negative, -size, size));
  return ir::select(ir::equal(a, 0) & ir::equal(rest, 0), a, rest);
}

Value floor_of_quotient(Value a, Value b) {
  const Value floored = ir::apply(Op::floor_divide, a, b);
  if (!is_floating(a.element())) return floored;
  return ir::select(is_infinite(a), ir::apply(Op::floor, a / b), floored);
}

Value least_common_multiple(Value a, Value b) {
  const dtype bits = detail::integer_dtype(itemsize(a.element()), false);
  const Value x = ir::convert(magnitude(a), bits);
  const Value y = ir::convert(magnitude(b), bits);
  return ir::convert(ir::apply(Op::floor_divide, x, ir::apply(Op::gcd, x, y)) * y, a.element());
}

constexpr std::string_view negative_power =
    "an integer cannot be raised to the negative power {}; convert the base to a float";

Value general_power(const BodyArguments& in) {
  if (const Value exponent = in.x[1]; is_signed_integer(exponent.element())) {
    ir::check(ir::less_equal(0, exponent), std::array{ir::convert(exponent, int64)},
              {ir::Failure::Kind::dtype, "pow", std::string(negative_power)});
  }
  return primitive(in);
}

/// `option` is twice the exponent. These few exponents get variants of their own, with no `pow`.
Value constant_power(const BodyArguments& in) {
  const Value base = spread(in, 0);
  return ir::apply(Op::pow, base, ir::full_like(base, static_cast<double>(in.option) / 2));
}

Value power_or_root(Value base, Value exponent) {
  const Value is_root = ir::equal(exponent, 0.5);
  const Value root = ir::apply(Op::sqrt, base);
  return ir::select(is_root & ir::less_equal(base, 0), root, ir::apply(Op::pow, base, exponent));
}

}  // namespace

array negative(const operand& x) { return unary("negative", x, without_bools, Op::negate); }

array positive(const operand& x) {
  const Site site = site_of("positive", x);
  const Argument argument(x, site);
  without_bools(argument.element(), site);
  return argument.to_array();
}

array abs(const operand& x) { return unary("abs", x, as_is, formula<magnitude>); }
array absolute(const operand& x) { return unary("absolute", x, as_is, formula<magnitude>); }
array fabs(const operand& x) { return unary("fabs", x, in_real_floats, Op::abs); }
array sign(const operand& x) { return unary("sign", x, without_bools, formula<direction>); }
array square(const operand& x) { return unary("square", x, in_numbers, formula<squared>); }
array reciprocal(const operand& x) { return unary("reciprocal", x, in_numbers, formula<inverse>); }
array stop_gradient(const operand& x) {
  return unary("stop_gradient", x, as_is, Op::stop_gradient);
}

array real(const operand& x) { return unary("real", x, as_is, formula<real_part>); }
array imag(const operand& x) { return unary("imag", x, as_is, formula<imaginary_part>); }
array conj(const operand& x) { return unary("conj", x, in_numbers, formula<conjugated>); }
array conjugate(const operand& x) { return unary("conjugate", x, in_numbers, formula<conjugated>); }
array angle(const operand& x, bool in_degrees) {
  return unary("angle", x, in_angles,
               in_degrees ? formula<phase_in_degrees, as_accumulator> : formula<phase>);
}

array add(const operand& a, const operand& b) {
  return binary("add", a, b, as_is, formula<arithmetic_or_logic<Op::add, Op::bitwise_or>>);
}
array multiply(const operand& a, const operand& b) {
  return binary("multiply", a, b, as_is,
                formula<arithmetic_or_logic<Op::multiply, Op::bitwise_and>>);
}
array subtract(const operand& a, const operand& b) {
  return binary("subtract", a, b, without_bools, Op::subtract);
}
array divide(const operand& a, const operand& b) {
  return binary("divide", a, b, in_quotients, Op::divide);
}
array true_divide(const operand& a, const operand& b) {
  return binary("true_divide", a, b, in_quotients, Op::divide);
}
array floor_divide(const operand& a, const operand& b) {
  return binary("floor_divide", a, b, in_real_numbers, Op::floor_divide);
}
array frontend::standard_floor_divide(const operand& a, const operand& b) {
  return binary("floor_divide", a, b, in_real_numbers, formula<floor_of_quotient>);
}
array remainder(const operand& a, const operand& b) {
  return binary("remainder", a, b, in_real_numbers, Op::remainder);
}
array mod(const operand& a, const operand& b) {
  return binary("mod", a, b, in_real_numbers, Op::remainder);
}
array fmod(const operand& a, const operand& b) {
  return binary("fmod", a, b, in_real_numbers, formula<truncated_remainder>);
}
std::pair<array, array> divmod(const operand& a, const operand& b) {
  return {binary("divmod", a, b, in_real_numbers, Op::floor_divide),
          binary("divmod", a, b, in_real_numbers, Op::remainder)};
}
array gcd(const operand& a, const operand& b) {
  return binary("gcd", a, b, only_integers, Op::gcd);
}
array lcm(const operand& a, const operand& b) {
  return binary("lcm", a, b, only_integers, formula<least_common_multiple>);
}

array pow(const operand& a, const operand& b) {
  const Pair pair("pow", a, b);
  const auto& [base, given] = pair.both;
  const dtype type = in_numbers(pair.common, pair.site);
  if (is_complex(type)) return pair.apply(type, Op::pow);

  // For a single exponent of 0.5 NumPy takes the square root, which differs at -0 and -inf.
  const bool may_be_root = given.rank() == 0 && (type == float32 || type == float64);
  if (const std::optional<Scalar>& number = given.number()) {
    const auto exponent = number->as<double>();
    if (exponent < 0 && is_integer(type))
      pair.site.fail<dtype_error>(negative_power, number->text());
    if (may_be_root && exponent == 0.5)
      return map_op(pair.site, primitive, static_cast<std::int64_t>(Op::sqrt), {{base, type}});
    if (passes::is_cheap_exponent(exponent)) {
      return map_op(pair.site, constant_power, static_cast<std::int64_t>(2 * exponent),
                    {{base, type}});
    }
  } else if (may_be_root) {
    return pair.apply(type, formula<power_or_root>);
  }
  return pair.apply(type, {general_power, Op::pow});
}

array power(const operand& a, const operand& b) { return pow(a, b); }

array float_power(const operand& a, const operand& b) {
  return binary("float_power", a, b, in_doubles, Op::pow);
}

}  // namespace jit
