// Rounding, and the functions that look at how a float is stored.
#include <cmath>

#include <jit/dtype_info.h>
#include <jit/elementwise.h>

#include "frontend/numpy/along_axes.h"
#include "frontend/ufunc.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// Applies `f` to a real number, or to each part of a complex one.
Value on_parts(Value x, const auto& f) {
  if (!is_complex(x.element())) return f(x);
  const Value first = f(ir::real(x));
  return ir::complex(first, f(ir::imag(x)));
}

/// `option` names the way of rounding. Integers are whole already.
Value rounded(const BodyArguments& in) {
  const Value x = spread(in, 0);
  if (!is_inexact(x.element())) return x;
  return on_parts(x, [&](Value part) { return ir::apply(static_cast<Op>(in.option), part); });
}

dtype bools_as_floats(dtype type, const Site&) { return type == bool_ ? as_floating(type) : type; }

/// Input 1 is a power of ten, and `option` whether it is the digits after the point that count.
Value rounded_to_decimals(const BodyArguments& in) {
  const Value x = spread(in, 0);
  const Value factor = spread(in, 1);
  const auto round = [&](Value part) {
    return in.option != 0 ? ir::apply(Op::rint, part * factor) / factor
                          : ir::apply(Op::rint, part / factor) * factor;
  };
  if (is_inexact(x.element())) return on_parts(x, round);
  return ir::convert(round(ir::convert(x, float64)), x.element());  // which saturates
}

Value bits_of(Value x) {
  return ir::bitcast(x, detail::integer_dtype(itemsize(x.element()), true));
}

Value has_sign_bit(Value x) { return ir::less(is_floating(x.element()) ? bits_of(x) : x, 0); }

Value with_sign_of(Value x, Value model) {
  const Value differs = ir::less(bits_of(x) ^ bits_of(model), 0);
  return ir::select(differs, -x, x);
}

/// The floats of one sign are in the order of their bits.
Value next_float(Value from, Value to) {
  const dtype type = from.element();
  const Value bits = bits_of(from);
  const Value is_rising = ir::less(from, to);
  const Value is_outward = is_rising ^ ir::less(bits, 0);
  const Value neighbour = bits + ir::select(is_outward, 1, ir::full_like(bits, -1));
  const Value smallest =
      ir::select(is_rising, 1, ir::full_like(bits, Scalar::lowest(bits.element())) + 1);
  const Value moved = ir::bitcast(ir::select(ir::equal(from, 0), smallest, neighbour), type);
  const Value result =
      ir::select(is_nan(from) | is_nan(to), nan, ir::select(ir::equal(from, to), to, moved));
  return ir::apply(Op::stop_gradient, result);
}

/// Inputs 1 to 3 stand in for NaN, plus infinity and minus infinity.
Value made_finite(const BodyArguments& in) {
  return on_parts(spread(in, 0), [&](Value x) {
    const Value above = spread(in, 2);
    const Value end = ir::select(ir::less(0, x), above, spread(in, 3));
    return ir::select(is_finite(x), x, ir::select(is_nan(x), spread(in, 1), end));
  });
}

}  // namespace

array floor(const operand& x) { return unary("floor", x, without_complex, {rounded, Op::floor}); }
array ceil(const operand& x) { return unary("ceil", x, without_complex, {rounded, Op::ceil}); }
array trunc(const operand& x) { return unary("trunc", x, without_complex, {rounded, Op::trunc}); }
array rint(const operand& x) { return unary("rint", x, in_floats, {rounded, Op::rint}); }
array round(const operand& x) { return unary("round", x, bools_as_floats, {rounded, Op::rint}); }

array round(const operand& x, int decimals) {
  const Site site = site_of("round", x);
  const Argument argument(x, site);
  const dtype type = argument.element();
  if (decimals == 0 || (decimals > 0 && is_integer(type))) return round(x);
  without_bools(type, site);
  const Argument factor(operand(std::pow(10.0, std::fabs(decimals))), site);
  return map_op(site, rounded_to_decimals, decimals > 0,
                {{argument, type}, {factor, is_integer(type) ? float64 : real_dtype(type)}});
}

array signbit(const operand& x) {
  return unary("signbit", x, without_complex, formula<has_sign_bit>);
}
array copysign(const operand& a, const operand& b) {
  return binary_on_floats("copysign", a, b, formula<with_sign_of>);
}
array nextafter(const operand& a, const operand& b) {
  return binary_on_floats("nextafter", a, b, formula<next_float>);
}

array nan_to_num(const operand& x, double nan, std::optional<double> posinf,
                 std::optional<double> neginf) {
  const Site site = site_of("nan_to_num", x);
  const Argument argument(x, site);
  if (!is_inexact(argument.element())) return argument.to_array();
  const float_info limits = finfo(argument.element());
  const auto number = [&](double value) { return Argument(operand(value), site); };
  return map_op(site, made_finite, 0,
                {{argument, argument.element()},
                 {number(nan), limits.dtype},
                 {number(posinf.value_or(limits.max)), limits.dtype},
                 {number(neginf.value_or(limits.min)), limits.dtype}});
}

}  // namespace jit
