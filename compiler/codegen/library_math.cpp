#include "compiler/codegen/library_math.h"

#include <array>
#include <numbers>
#include <string>

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/inline_math.h"
#include "compiler/codegen/lanes.h"

namespace jit::codegen {
namespace {

std::string c_name(std::string_view name, dtype type) {
  return fmt::format("{}{}", name, type == float32 ? "f" : "");
}

/// 2^128 times 2 / pi, cut into pieces of 53 bits. The factor keeps the last from underflowing.
constexpr std::array two_over_pi = {
    0x1.45f306dc9c882p+127, 0x1.4a7f09d5f47d4p+74,  0x1.a6ee06db14accp+21,  0x1.3c439041fe516p-32,
    0x1.d5ef5de2b0db8p-87,  0x1.2371d2126e970p-139, 0x1.924bba8274600p-198, 0x1.21cfe1deb1cb1p-244,
    0x1.4d39f74411af8p-299, 0x1.4baed1213a671p-350, 0x1.8135a2fbf209cp-403, 0x1.91d639835339fp-456,
    0x1.272117e2ef7e4p-510, 0x1.41d8ffc4bffeep-563, 0x1.02cc07f79788cp-615, 0x1.6b414da3eda6cp-669,
    0x1.fb3c9f2c26dd2p-722, 0x1.d18fd9a797fa8p-774, 0x1.6ba93dd63f5f2p-827, 0x1.f17b3d0739f78p-880,
    0x1.4a525d4d7f6bfp-933, 0x1.88fc6ae842b00p-987};

/// The distance from a large float64 to a multiple of pi / 2 that is known to be very near. Whole
/// quarter turns drop out of each exact partial product, and what is left is added in fixed point.
Code distance_to_quarter_turn(Code x) {
  CodeBuilder& builder = *x.builder;
  const Code scaled = x * 0x1p-128;
  const auto fraction = [](Code turns) { return turns - unary("math.roundeven", turns); };
  const auto step = [&](Code i, Codes digits) {
    Code piece = builder.constant(0.0);
    for (std::size_t k = 0; k < two_over_pi.size(); ++k)
      piece = select(equal(i, k), two_over_pi[k], piece);
    const Code product = scaled * piece;
    for (const Code term : {product, fused(scaled, piece, -product)}) {
      Code rest = fraction(term);
      // Adding these rounds to a multiple of 2^-45, of 2^-90, and not at all.
      constexpr std::array shifters = {0x1.8p7, 0x1.8p-38, 0.0};
      for (std::size_t k = 0; k < shifters.size(); ++k) {
        const Code digit = rest + shifters[k] - shifters[k];
        digits[k] = digits[k] + digit;
        rest = rest - digit;
      }
    }
    return digits;
  };
  const Codes digits =
      builder.loop(builder.constant(std::int64_t{0}), builder.constant(std::ssize(two_over_pi)), 1,
                   Codes(3, constant_like(x, 0)), step);
  return (fraction(digits[0]) + digits[1] + digits[2]) * (std::numbers::pi / 2);
}

}  // namespace

Code each_lane(std::string_view name, const Codes& x) {
  CodeBuilder& builder = *x[0].builder;
  const std::string function =
      (builder.target().is_gpu() ? "__nv_" : "") + c_name(name, x[0].element());
  if (x[0].lanes() == 1) return builder.call_library(function, x);
  Code result = x[0];
  for (int lane = 0; lane < x[0].lanes(); ++lane) {
    Codes scalars;
    for (const Code& operand : x) scalars.push_back(builder.extract(operand, lane));
    result = builder.insert(result, lane, builder.call_library(function, scalars));
  }
  return result;
}

Code library(std::string_view name, const Codes& x) {
  CodeBuilder& builder = *x[0].builder;
  const int bytes = builder.target().library_vector_bytes;
  if (bytes == 0) return each_lane(name, x);
  const int width = bytes / itemsize(x[0].element());
  const int lanes = x[0].lanes();
  // The names of the x86-64 vector function ABI, where d is AVX2 and e is AVX-512.
  const std::string function =
      fmt::format("_ZGV{}N{}{}_{}", bytes == 32 ? 'd' : 'e', width, std::string(x.size(), 'v'),
                  c_name(name, x[0].element()));
  Codes parts;
  for (int first = 0; first < lanes; first += width) {
    Codes arguments;
    for (const Code& whole : x) {
      arguments.push_back(
          lanes == 1 ? splat(whole, width)
                     : permute(whole, whole, width, [&](int i) { return (first + i) % lanes; }));
    }
    parts.push_back(builder.call_library(function, arguments));
  }
  return lanes_from(joined(parts), 0, lanes);
}

Code power(Code x, Code y) {
  const Code rounded = library("pow", {x, y});
  if (!x.builder->target().is_gpu()) return rounded;

  const bool is_single = x.element() == float32;
  const int bits = is_single ? 7 : 10;
  const Code is_small = absolute(y) < (1 << bits);
  const Code count = cast(select(is_small, absolute(y), 0), int32);
  Code is_exact = equal(cast(count, y.element()), absolute(y));
  Code whole = constant_like(x, 1);
  const auto multiply = [&](Code factor) {
    const Code product = whole * factor;
    is_exact = is_exact & equal(fused(whole, factor, -product), 0);
    whole = product;
  };
  for (int bit = bits; bit-- > 0;) {
    multiply(whole);
    multiply(select(equal(count & (1 << bit), 0), 1, x));
  }
  // Below this, what a product lost could itself be too small to show.
  is_exact = is_exact & (absolute(whole) > (is_single ? 0x1p-100 : 0x1p-960));
  return select(is_exact, select(y < 0, 1 / whole, whole), rounded);
}

Code hypotenuse(Code x, Code y) {
  const Code rounded = library("hypot", {x, y});
  if (!x.builder->target().is_gpu()) return rounded;
  const double negligible = x.element() == float32 ? 0x1p-13 : 0x1p-27;
  const Code a = absolute(x);
  const Code b = absolute(y);
  return select(b < a * negligible, a, select(a < b * negligible, b, rounded));
}

// glibc reduces a huge float64 only to within about 2^-93, and a result can be as small as 2^-61.
Code sinusoid(std::string_view name, Code x) {
  const Code y = library(name, {x});
  if (x.element() != float64 || x.builder->target().is_gpu()) return y;
  const Code is_huge = absolute(x) > 0x1p32;
  const Code is_doubtful = is_huge & (absolute(y) < 0x1p-32);
  const Code is_needed = fold_lanes(is_doubtful, [](Code a, Code b) { return a | b; });
  // The loop runs once, or nearly always not at all.
  const auto repair = [&](Code, const Codes&) -> Codes {
    return {select(is_doubtful, copy_sign(distance_to_quarter_turn(x), y), y)};
  };
  return x.builder->loop(x.builder->constant(std::int64_t{0}), cast(is_needed, int64), 1, {y},
                         repair)[0];
}

}  // namespace jit::codegen
