#include "compiler/codegen/inline_math.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace jit::codegen {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Chebyshev fits, highest degree first.

/// (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2
constexpr std::array exp_tail_32 = {0.0013926250831497611, 0.008363232883682618,
                                    0.04166655421298415, 0.16666576666119928, 0.5};
constexpr std::array exp_tail_64 = {
    2.5100472505694996e-08, 2.7620201591031547e-07, 2.7557268276905696e-06, 2.4801521057868204e-05,
    0.00019841269863171557, 0.0013888888917367081,  0.008333333333330039,   0.041666666666623824,
    0.16666666666666669,    0.5000000000000001};
/// (2 atanh(s) / s - 2) / s^2, in s^2, for |s| <= 3 - 2 sqrt(2)
constexpr std::array log_tail_32 = {0.29580985929974424, 0.39988757716604845, 0.6666668509542907};
constexpr std::array log_tail_64 = {0.14617807153417325, 0.15331611722055008, 0.1818289243253687,
                                    0.22222211089379496, 0.28571428626253836, 0.3999999999989889,
                                    0.666666666666667};

struct Format {
  dtype bits;
  int mantissa;
  int bias;
  /// ln(2) in two parts. The first is short enough to multiply by any exponent exactly.
  double ln2_high;
  double ln2_low;
  std::span<const double> exp_tail;
  std::span<const double> log_tail;
};

const Format& format_of(Code x) {
  static constexpr Format single{uint32,      23,         127, 0x1.62e4p-1, 1.4286068203094173e-06,
                                 exp_tail_32, log_tail_32};
  static constexpr Format twice{
      uint64, 52, 1023, 0x1.62e42feep-1, 1.9082149292705877e-10, exp_tail_64, log_tail_64};
  return x.element() == float32 ? single : twice;
}

/// x = n ln(2) + r
struct Reduced {
  Code n;
  Code biased_n;  ///< an integer whose low bits are n plus the bias that was asked for
  Code r;
  Code tail;  ///< exp(r) = 1 + r + r^2 tail
};

Reduced reduce_by_ln2(Code x, int bias) {
  const Format& format = format_of(x);
  // Adding this rounds to a whole number, and leaves it in the low bits of the mantissa.
  const double shifter = std::ldexp(1.5, format.mantissa) + bias;
  const Code shifted = multiply_add(x, std::numbers::log2e, shifter);
  const Code n = shifted - shifter;
  const Code r = multiply_add(n, -format.ln2_low, multiply_add(n, -format.ln2_high, x));
  return {n, bit_cast(shifted, format.bits), r, polynomial(r, format.exp_tail)};
}

Code power_of_two(Code biased_exponent, Code like) {
  return bit_cast(biased_exponent << format_of(like).mantissa, like.element());
}

/// x 2^n for a whole n, rounded once. `x` fills a register of AVX-512.
Code scalef(Code x, Code n) {
  CodeBuilder& builder = *x.builder;
  const bool is_single = x.element() == float32;
  const Code all_lanes = builder.constant(Scalar::highest(is_single ? uint16 : uint8));
  const Code current_rounding = builder.constant(Scalar(4).to(int32));
  return builder.call_library(
      is_single ? "llvm.x86.avx512.mask.scalef.ps.512" : "llvm.x86.avx512.mask.scalef.pd.512",
      {x, n, x, all_lanes, current_rounding});
}

}  // namespace

Code unary(std::string_view name, Code x) { return x.builder->op(name, x.type, {x}); }

Code fused(Code a, const CodeOperand& b, const CodeOperand& c) {
  return a.builder->op("math.fma", a.type, {a, b.beside(a), c.beside(a)});
}

Code polynomial(Code x, std::span<const double> coefficients) {
  Code sum = constant_like(x, coefficients.front());
  for (const double coefficient : coefficients.subspan(1)) sum = multiply_add(sum, x, coefficient);
  return sum;
}

Code emit_exp(Code x) {
  const Format& format = format_of(x);
  // Beyond these the result is 0 or infinity anyway. A NaN passes through.
  const double lowest = -(format.bias + format.mantissa + 1) * std::numbers::ln2;
  const double highest = (format.bias + 2) * std::numbers::ln2;
  const auto [n, biased_n, r, tail] =
      reduce_by_ln2(lesser(highest, greater(lowest, x)), 2 * format.bias);
  const Code mantissa = multiply_add(multiply_add(tail, r, 1), r, 1);
  if (x.builder->target().has_scalef && x.lanes() * itemsize(x.element()) == 64)
    return scalef(mantissa, n);
  // 2^n as two normal factors, so that the product overflows and goes subnormal as it should.
  const Code half = biased_n >> 1;
  const Code partial = mantissa * power_of_two(half, x);
  return partial * power_of_two(biased_n - half, x);
}

Code emit_tanh(Code x) {
  const Format& format = format_of(x);
  const double saturated = (format.mantissa + 4) * std::numbers::ln2;
  const auto [n, biased_n, r, tail] =
      reduce_by_ln2(lesser(saturated, absolute(x) * 2), format.bias);
  const Code scale = power_of_two(biased_n, x);
  const Code expm1 = multiply_add(multiply_add(r * r, tail, r), scale, scale - 1);
  return copy_sign(expm1 / (expm1 + 2), x);
}

Code emit_log(Code x) {
  const Format& format = format_of(x);
  const dtype type = x.element();
  const Code is_subnormal = x < std::ldexp(1.0, 1 - format.bias);
  const Code normal = select(is_subnormal, x * std::ldexp(1.0, format.mantissa), x);

  // x = 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const std::uint64_t low = Scalar(std::numbers::sqrt2 / 2).to(type).bits();
  const Code bits = bit_cast(normal, format.bits) + (Scalar(1).to(type).bits() - low);
  const Code exponent = cast(cast(bits >> format.mantissa, int32), type);
  const Code n =
      exponent - select(is_subnormal, constant_like(x, format.bias + format.mantissa), format.bias);
  const Code f = bit_cast((bits & ((std::uint64_t{1} << format.mantissa) - 1)) + low, type) - 1;

  // log(1 + f) = 2 atanh(s), arranged so that the large terms, f and f^2 / 2, are added last.
  const Code s = f / (f + 2);
  const Code z = s * s;
  const Code half_square = f * f * 0.5;
  const Code series = multiply_add(polynomial(z, format.log_tail), z, half_square);
  const Code small = multiply_add(s, series, n * format.ln2_low) - half_square;
  const Code result = multiply_add(n, format.ln2_high, small + f);

  const Code special =
      select(x < 0, std::numeric_limits<double>::quiet_NaN(), select(equal(x, 0), -infinity, x));
  const Code is_positive = x > 0;
  return select(is_positive & (x < infinity), result, special);
}

Code emit_log1p(Code x) {
  // The second term gives back what rounding 1 + x lost.
  const Code sum = x + 1;
  const Code log = emit_log(sum);
  const Code corrected = log + (x - (sum - 1)) / sum;
  return select(equal(sum, 1), x, select(absolute(log) < infinity, corrected, log));
}

}  // namespace jit::codegen
