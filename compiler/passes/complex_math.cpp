#include "compiler/passes/complex_math.h"

#include <cmath>
#include <limits>
#include <optional>

#include "compiler/passes/algebra.h"
#include "compiler/passes/complex_exponentials.h"
#include "compiler/passes/complex_logarithms.h"
#include "compiler/primitives/primitive.h"

namespace jit::passes {
namespace {

using ir::Op;
using ir::Value;

/// Whole powers below this are products, as in NumPy, and so exact where the result is a float.
constexpr int whole_power_limit = 100;

CompensatedParts select(Value condition, const CompensatedParts& if_true,
                        const CompensatedParts& if_false) {
  return {select(condition, if_true.real, if_false.real),
          select(condition, if_true.imag, if_false.imag)};
}

Parts converted(const Parts& z, dtype type) {
  return {convert(z.real, type), convert(z.imag, type)};
}

Parts number_like(const Parts& z, double real, double imag) {
  return {full_like(z.real, real), full_like(z.real, imag)};
}

Value is_zero(const Parts& z) {
  const Value on_axis = equal(z.real, 0);
  return on_axis & equal(z.imag, 0);
}

Parts times_i(const Parts& z) { return {-z.imag, z.real}; }
Parts over_i(const Parts& z) { return {z.imag, -z.real}; }

/// A product that no sum can fuse with. Where the two terms of a sum are equal and opposite, as in
/// z conj(z), fusing one of them would leave the other's rounding error in place of 0.
Value unfused(Value a, Value b) { return a.builder().add(Op::fma, {a, b, full_like(a, -0.0)}); }

Parts multiply(const Parts& a, const Parts& b) {
  return {unfused(a.real, b.real) - unfused(a.imag, b.imag),
          unfused(a.real, b.imag) + unfused(a.imag, b.real)};
}

Parts scale(const Parts& a, const Parts& b) {
  const Value vanishes = is_zero(a);
  return select(vanishes | is_zero(b), number_like(a, 0, 0), multiply(a, b));
}

CompensatedParts operator*(const CompensatedParts& a, const CompensatedParts& b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

CompensatedParts square(const CompensatedParts& z) {
  return {z.real * z.real - z.imag * z.imag, scaled(z.real * z.imag, 2)};
}

/// A power of two that takes a number away from the ends of the range.
Value headroom(const Parts& z) {
  const bool single = z.real.element() == float32;
  const Value size = larger_part(z.real, z.imag);
  const Value up = select(less(size, single ? 0x1p-100 : 0x1p-960), single ? 0x1p50 : 0x1p120,
                          full_like(size, 1));
  return select(less(single ? 0x1p126 : 0x1p1022, size), 0.25, up);
}

/// Smith's method, which NumPy uses too, so that infinities and NaNs come out as they do there.
Parts divide(const Parts& a, const Parts& b) {
  const Value a_factor = headroom(a);
  const Value b_factor = headroom(b);
  // With the divisor's larger part first, one formula serves both cases.
  const Value is_flat = less_equal(abs(b.imag), abs(b.real));
  const auto ordered = [&](const Parts& z, Value factor) -> Parts {
    const Parts parts = select(is_flat, z, {z.imag, z.real});
    return {unfused(parts.real, factor), unfused(parts.imag, factor)};
  };
  const auto [p, q] = ordered(a, a_factor);
  const auto [c, d] = ordered(b, b_factor);
  const Value ratio = d / c;
  const Value divisor = c + unfused(d, ratio);
  const Value cross = unfused(p, ratio);
  const Parts dividend{p + unfused(q, ratio), select(is_flat, q - cross, cross - q)};

  const Value by_zero = is_zero(b);
  const auto [real, imag] = select(by_zero, a, dividend);
  const Value denominator = select(by_zero, 0, divisor);
  const Value factor = b_factor / a_factor;
  return {real / denominator * factor, imag / denominator * factor};
}

CompensatedParts reciprocal(const Parts& z) {
  const auto [real, imag] = divide(number_like(z, 1, 0), z);
  const CompensatedParts product = CompensatedParts{real, imag} * CompensatedParts{z.real, z.imag};
  const Parts shortfall = rounded({full_like(real, 1) - product.real, -product.imag});
  const Parts error = multiply({real, imag}, shortfall);
  return {{real, error.real}, {imag, error.imag}};
}

/// z^n, for n >= 1.
CompensatedParts whole_power(const CompensatedParts& z, int n) {
  if (n == 1) return z;
  const CompensatedParts even = square(whole_power(z, n / 2));
  return n % 2 == 0 ? even : even * z;
}

/// The same for an n that is known only at run time, and is at most `most`.
CompensatedParts whole_power(const CompensatedParts& z, Value n, int most) {
  if (most == 1) return z;
  const Value half = apply(Op::floor, n * 0.5);
  const CompensatedParts even = square(whole_power(z, half, most / 2));
  return select(less(n, 2), z, select(equal(half + half, n), even, even * z));
}

/// The number that `x` holds everywhere, if that shows before simplification.
std::optional<double> constant_in(Value x) {
  if (const std::optional<ir::Scalar> number = filled_with(x)) return number->as<double>();
  if (x.op() == Op::broadcast || x.op() == Op::reshape) return constant_in(x.operand(0));
  if (x.op() != Op::convert) return std::nullopt;
  const std::optional<double> number = constant_in(x.operand(0));
  return number ? std::optional(ir::Scalar(*number).to(x.element()).as<double>()) : std::nullopt;
}

/// The exponent, if it is a constant that a product can stand for.
std::optional<int> whole_exponent(const Parts& w) {
  const std::optional<double> n = constant_in(w.real);
  if (!n || constant_in(w.imag) != 0.0 || *n != std::trunc(*n) || std::abs(*n) >= whole_power_limit)
    return std::nullopt;
  return static_cast<int>(*n);
}

Parts power_of_nonzero(const Parts& z, const Parts& w) {
  const CompensatedParts base{z.real, z.imag};
  if (const std::optional<int> n = whole_exponent(w))
    return *n == 0 ? z : rounded(whole_power(*n < 0 ? reciprocal(z) : base, std::abs(*n)));

  const Parts general = complex_exp(CompensatedParts{w.real, w.imag} * complex_log(base));
  if (constant_in(w.real) && constant_in(w.imag)) return general;
  const Value n = abs(w.real);
  const CompensatedParts factor = select(less(w.real, 0), reciprocal(z), base);
  const Value is_whole =
      equal(w.imag, 0) & equal(apply(Op::trunc, n), n) & less(n, whole_power_limit);
  return select(is_whole, rounded(whole_power(factor, n, whole_power_limit)), general);
}

Parts power(const Parts& z, const Parts& w) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const Value of_zero = select(less(0, w.real), 0, full_like(w.real, nan));
  const Parts result = select(is_zero(z), Parts{of_zero, of_zero}, power_of_nonzero(z, w));
  return select(is_zero(w), number_like(z, 1, 0), result);
}

Parts log_times(const Parts& z, const Constant& factor) {
  const auto [real, imag] = complex_log({z.real, z.imag});
  return rounded({real * factor.like(z.real), imag * factor.like(z.real)});
}

Parts float64_function(Op op, const Parts& z) {
  switch (op) {
    case Op::exp2: return complex_exp2(z);
    case Op::expm1: return complex_expm1(z);
    case Op::log: return rounded(complex_log({z.real, z.imag}));
    case Op::log2: return log_times(z, log2e);
    case Op::log10: return log_times(z, log10e);
    case Op::log1p:
      return rounded(complex_log({Compensated(z.real) + full_like(z.real, 1), z.imag}));
    case Op::sinh: return complex_sinh(z);
    case Op::cosh: return complex_cosh(z);
    case Op::tanh: return complex_tanh(z);
    case Op::sin: return over_i(complex_sinh(times_i(z)));
    case Op::cos: return complex_cosh(times_i(z));
    case Op::tan: return over_i(complex_tanh(times_i(z)));
    case Op::asin: return complex_asin(z);
    case Op::acos: return complex_acos(z);
    case Op::atan: return over_i(complex_atanh(times_i(z)));
    case Op::asinh: return over_i(complex_asin(times_i(z)));
    case Op::acosh: return complex_acosh(z);
    case Op::atanh: return complex_atanh(z);
    default: runtime::unreachable(fmt::format("no complex {}", primitives::primitive(op).name));
  }
}

}  // namespace

Parts complex_elementwise(Op op, std::span<const Parts> x) {
  const dtype type = x[0].real.element();
  switch (op) {
    case Op::add: return {x[0].real + x[1].real, x[0].imag + x[1].imag};
    case Op::subtract: return {x[0].real - x[1].real, x[0].imag - x[1].imag};
    case Op::negate: return {-x[0].real, -x[0].imag};
    case Op::multiply: return multiply(x[0], x[1]);
    case Op::scale: return scale(x[0], x[1]);
    case Op::divide: return divide(x[0], x[1]);
    case Op::sqrt: return complex_sqrt(x[0]);
    case Op::exp: return complex_exp(x[0]);
    case Op::pow: {
      // A square is common enough to stay in its own precision.
      if (whole_exponent(x[1]) == 2) return multiply(x[0], x[0]);
      const Parts base = converted(x[0], float64);
      return converted(power(base, converted(x[1], float64)), type);
    }
    default: return converted(float64_function(op, converted(x[0], float64)), type);
  }
}

}  // namespace jit::passes
