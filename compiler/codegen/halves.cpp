#include "compiler/codegen/halves.h"

#include <limits>

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen {
namespace {

Code bits_of(Code x) { return bit_cast(x, uint32); }

/// A float32 whose last bit is set if anything was lost, so that a second rounding is as one.
Code rounded_to_odd(Code wide) {
  const Code nearest = cast(wide, float32);
  const Code kept = absolute(cast(nearest, float64));
  const Code went_up = kept > absolute(wide);
  const Code went_down = kept < absolute(wide);
  const Code truncated = bits_of(nearest) - cast(went_up, uint32);
  return bit_cast(truncated | cast(went_up | went_down, uint32), float32);
}

/// Drops the low `count` bits, rounding to nearest and ties to even.
Code shortened(Code bits, int count) {
  const Code is_odd = (bits >> count) & 1;
  return (bits + is_odd + ((1 << (count - 1)) - 1)) >> count;
}

Code float16_bits(Code x) {
  const Code size = absolute(x);
  const Code normal = shortened(bits_of(size) - ((127 - 15) << 23), 13);
  // The floats from 0.5 up are as far apart as float16's subnormals.
  const Code subnormal = bits_of(size + 0.5) - Scalar(0.5F).bits();
  const Code finite = select(size < 0x1p-14, subnormal, lesser(normal, 0x7c00));
  return select(not_equal(x, x), 0x7e00, finite) | ((bits_of(x) >> 16) & 0x8000);
}

Code bfloat16_bits(Code x) {
  const Code quiet = (bits_of(x) >> 16) | 0x40;
  return select(not_equal(x, x), quiet, shortened(bits_of(x), 16));
}

}  // namespace

Code from_half(Code x) {
  if (x.element() == float16 && x.builder->target().converts_float16)
    return x.builder->convert_float16(x);
  const Code bits = cast(bit_cast(x, uint16), uint32);
  if (x.element() == bfloat16) return bit_cast(bits << 16, float32);

  const Code fields = (bits & 0x7fff) << 13;
  const Code finite = bit_cast(fields, float32) * 0x1p112;  // the difference of the biases
  const Code special = fields | Scalar(std::numeric_limits<float>::infinity()).bits();
  const Code size = select(finite < 0x1p16, bits_of(finite), special);
  return bit_cast(size | ((bits & 0x8000) << 16), float32);
}

Code to_half(Code x, dtype half) {
  const bool fits_float32 = x.element() == float32 || itemsize(x.element()) <= 2;
  x = fits_float32 ? cast(x, float32) : rounded_to_odd(cast(x, float64));
  if (half == float16 && x.builder->target().converts_float16) return x.builder->convert_float16(x);
  return bit_cast(cast(half == float16 ? float16_bits(x) : bfloat16_bits(x), uint16), half);
}

}  // namespace jit::codegen
