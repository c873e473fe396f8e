#include "compiler/codegen/elementwise.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/halves.h"
#include "compiler/codegen/inline_math.h"
#include "compiler/codegen/lanes.h"
#include "compiler/codegen/library_math.h"
#include "compiler/codegen/special_math.h"
#include "compiler/primitives/primitive.h"

namespace jit::codegen {
namespace {

using ir::Op;

Code is_nan(Code x) { return not_equal(x, x); }

/// A float saturates when it becomes an integer, and NaN becomes 0.
Code convert(Code x, dtype to) {
  if (is_half(x.element())) return convert(from_half(x), to);
  if (is_half(to)) return to_half(x, to);
  if (!is_floating(x.element()) || !is_integer(to)) return cast(x, to);
  const Scalar highest = Scalar::highest(to);
  const Code too_high = x >= highest.as<double>() + 1;
  const Code not_too_low = greater(x, Scalar::lowest(to).as<double>());
  const Code in_range = select(too_high | is_nan(x), 0, not_too_low);
  return select(too_high, x.builder->constant(highest), cast(in_range, to));
}

struct Division {
  Code quotient;
  Code remainder;
};

/// Rounds down. Division by zero gives 0 twice, and the lowest value over -1 wraps.
Division divide_integers(Code a, Code b) {
  const Code by_zero = equal(b, 0);
  const Code negates = is_signed_integer(a.element()) ? equal(b, -1) : by_zero;
  const Code divisor = select(by_zero | negates, 1, b);
  const Code quotient = floor_quotient(a, divisor);
  return {select(by_zero, 0, select(negates, -a, quotient)), a - quotient * divisor};
}

/// Python's divmod. Starting from the exact `fmod` is what makes 2.0 // 0.2 come out as 9.
Division divide_floats(Code a, Code b) {
  const Code zero = constant_like(a, 0);
  const Code truncated = each_lane("fmod", {a, b});
  const Code opposite = (truncated < 0) ^ (b < 0);
  const Code steps_back = not_equal(truncated, 0) & opposite;
  const Code remainder =
      select(equal(truncated, 0), copy_sign(zero, b), select(steps_back, truncated + b, truncated));

  const Code ratio = (a - truncated) / b;
  const Code nearly_whole = select(steps_back, ratio - 1, ratio);
  const Code below = unary("math.floor", nearly_whole);
  const Code whole = select(nearly_whole - below > 0.5, below + 1, below);
  const Code plain = a / b;
  return {select(equal(b, 0), plain, select(equal(nearly_whole, 0), copy_sign(zero, plain), whole)),
          remainder};
}

Division divide(Code a, Code b) {
  return is_floating(a.element()) ? divide_floats(a, b) : divide_integers(a, b);
}

/// By squaring, once for each bit up to the highest that any lane's exponent has.
Code integer_power(Code base, Code exponent) {
  CodeBuilder& builder = *base.builder;
  const Code all = fold_lanes(exponent, [](Code a, Code b) { return a | b; });
  const Code bits = 8 * itemsize(base.element()) - cast(unary("math.ctlz", all), int64);
  return builder.loop(
      builder.constant(std::int64_t{0}), bits, 1, {constant_like(base, 1), base, exponent},
      [](Code, const Codes& state) -> Codes {
        const Code is_set = not_equal(state[2] & 1, 0);
        return {select(is_set, state[0] * state[1], state[0]), state[1] * state[1], state[2] >> 1};
      })[0];
}

/// The binary algorithm, with the factors of 2 that both share left in place. Each step at least
/// halves the product of the two, and once the second is 0 nothing changes.
Code common_divisor(Code a, Code b) {
  CodeBuilder& builder = *a.builder;
  const int width = itemsize(a.element());
  const Code x = bit_cast(absolute(a), detail::integer_dtype(width, false));
  const Code y = bit_cast(absolute(b), x.element());
  const Code bits = x | y;
  const Code unit = bits & -bits;
  const auto is_odd = [&](Code number) { return not_equal(number & unit, 0); };
  const auto step = [&](Code, const Codes& state) -> Codes {
    const Code subtracts = is_odd(state[1]);
    const Code low = lesser(state[0], state[1]);
    const Code difference = greater(state[0], state[1]) - low;
    return {select(subtracts, low, state[0]), select(subtracts, difference, state[1]) >> 1};
  };
  const Code is_first = is_odd(x);
  const Codes last =
      builder.loop(builder.constant(std::int64_t{0}), builder.constant(std::int64_t{16} * width), 1,
                   {select(is_first, x, y), select(is_first, y, x)}, step);
  return bit_cast(last[0], a.element());
}

/// A NaN on either side wins.
Code extreme(Op op, Code a, Code b) {
  const Code chosen = op == Op::maximum ? greater(a, b) : lesser(a, b);
  return is_floating(a.element()) ? select(is_nan(a), a, chosen) : chosen;
}

Code sign(Code x) {
  const Code of_zero_or_nan = is_floating(x.element()) ? absolute(x) : x;
  return select(x > 0, 1, select(x < 0, -1, of_zero_or_nan));
}

/// A distance that is negative, or the width or more, shifts every bit out.
Code shift(Op op, Code x, Code distance) {
  const int width = 8 * itemsize(x.element());
  const Code in_range = equal(distance & -width, 0);
  if (op == Op::shift_right && is_signed_integer(x.element()))
    return x >> select(in_range, distance, width - 1);
  // Without the mask, LLVM makes this one PTX shift, which sees only 32 bits of the distance.
  const Code masked = distance & (width - 1);
  return select(in_range, op == Op::shift_left ? x << masked : x >> masked, 0);
}

Code scale(Code a, Code b) {
  const Code product = a * b;
  const auto repaired = [&] {
    const Code a_is_zero = equal(a, 0);
    return Codes{select(a_is_zero | equal(b, 0), 0, product)};
  };
  if (product.lanes() > 1 || a.builder->target().is_gpu()) return repaired()[0];
  // Scalar code waits for each result, and a branch that is seldom taken adds nothing to that wait.
  // Without the hint, LLVM turns it back into selects where those are cheap.
  CodeBuilder& builder = *a.builder;
  const Code is_suspect = ~(absolute(product) > 0);
  const Code seldom =
      builder.op("llvm.intr.expect", {bool_}, {is_suspect, builder.constant(false)});
  return builder.when(seldom, {product}, repaired)[0];
}

}  // namespace

// With a NaN of its own to select, LLVM keeps x86's maximum instruction. With the term's, it joins
// the two conditions, and the accumulator waits for a comparison, an `or` and a blend.
Code emit_combination(Op op, Code term, Code so_far) {
  if (!is_floating(term.element()) || (op != Op::maximum && op != Op::minimum))
    return emit_elementwise(op, term.element(), {term, so_far});
  return select(is_nan(term), std::numeric_limits<double>::quiet_NaN(),
                op == Op::maximum ? greater(term, so_far) : lesser(term, so_far));
}

Code emit_elementwise(Op op, dtype result, Codes x) {
  const int lanes = std::ranges::max(x, {}, &Code::lanes).lanes();
  for (Code& operand : x) operand = splat(operand, lanes);

  switch (op) {
    case Op::convert: return convert(x[0], result);
    case Op::bitcast: return bit_cast(x[0], result);
    case Op::select: return select(x[0], x[1], x[2]);
    case Op::add: return x[0] + x[1];
    case Op::subtract: return x[0] - x[1];
    case Op::multiply: return x[0] * x[1];
    case Op::divide: return x[0] / x[1];
    case Op::fma: return x[0].builder->op("math.fma", x[0].type, x);
    case Op::scale: return scale(x[0], x[1]);
    case Op::floor_divide: return divide(x[0], x[1]).quotient;
    case Op::remainder: return divide(x[0], x[1]).remainder;
    case Op::gcd: return common_divisor(x[0], x[1]);
    case Op::pow: return is_floating(result) ? power(x[0], x[1]) : integer_power(x[0], x[1]);
    case Op::maximum:
    case Op::minimum: return extreme(op, x[0], x[1]);
    case Op::negate: return -x[0];
    case Op::abs: return absolute(x[0]);
    case Op::sign: return sign(x[0]);
    case Op::floor: return unary("math.floor", x[0]);
    case Op::ceil: return unary("math.ceil", x[0]);
    case Op::trunc: return unary("math.trunc", x[0]);
    case Op::rint: return unary("math.roundeven", x[0]);
    case Op::sqrt: return unary("math.sqrt", x[0]);
    case Op::exp: return emit_exp(x[0]);
    case Op::log: return emit_log(x[0]);
    case Op::log1p: return emit_log1p(x[0]);
    case Op::tanh: return emit_tanh(x[0]);
    case Op::sin: return sinusoid("sin", x[0]);
    case Op::cos: return sinusoid("cos", x[0]);
    case Op::erfinv: return emit_erfinv(x[0]);
    case Op::ndtri: return emit_ndtri(x[0]);
    case Op::lgamma: return emit_lgamma(x[0]);
    case Op::digamma: return emit_digamma(x[0]);
    case Op::equal: return equal(x[0], x[1]);
    case Op::not_equal: return not_equal(x[0], x[1]);
    case Op::less: return x[0] < x[1];
    case Op::less_equal: return x[0] <= x[1];
    case Op::bitwise_and: return x[0] & x[1];
    case Op::bitwise_or: return x[0] | x[1];
    case Op::bitwise_xor: return x[0] ^ x[1];
    case Op::bitwise_not: return ~x[0];
    case Op::shift_left:
    case Op::shift_right: return shift(op, x[0], x[1]);
    case Op::cbrt:
    case Op::exp2:
    case Op::expm1:
    case Op::log2:
    case Op::log10:
    case Op::tan:
    case Op::asin:
    case Op::acos:
    case Op::atan:
    case Op::atan2:
    case Op::sinh:
    case Op::cosh:
    case Op::asinh:
    case Op::acosh:
    case Op::atanh:
    case Op::erf:
    case Op::erfc: return library(primitives::primitive(op).name, x);
    case Op::hypot: return hypotenuse(x[0], x[1]);
    default: runtime::unreachable(fmt::format("no code for {}", primitives::primitive(op).name));
  }
}

}  // namespace jit::codegen
