#include <jit/half.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace jit::detail {
namespace {

constexpr int sign_bit = 0x8000;

struct Format {
  int mantissa_bits;
  int infinity = 0x7fff >> mantissa_bits << mantissa_bits;
  int least_exponent = 2 - (1 << (14 - mantissa_bits));  ///< of a normal number
};

}  // namespace

std::uint16_t encode_half(double value, int mantissa_bits) {
  const Format format{mantissa_bits};
  const int sign = std::signbit(value) ? sign_bit : 0;
  if (std::isnan(value)) return sign | format.infinity | (1 << (mantissa_bits - 1));
  if (std::isinf(value)) return sign | format.infinity;
  const int exponent = std::max(std::ilogb(value), format.least_exponent);
  // The leading bit, and any carry out of the rounding, add to the exponent's field.
  const auto significand =
      static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), mantissa_bits - exponent)));
  const int magnitude = ((exponent - format.least_exponent) << mantissa_bits) + significand;
  return sign | std::min(magnitude, format.infinity);
}

double decode_half(std::uint16_t bits, int mantissa_bits) {
  const Format format{mantissa_bits};
  const int magnitude = bits & ~sign_bit;
  const int steps = std::max((magnitude >> mantissa_bits) - 1, 0);
  double value = std::ldexp(magnitude - (steps << mantissa_bits),
                            format.least_exponent + steps - mantissa_bits);
  if (magnitude == format.infinity) value = std::numeric_limits<double>::infinity();
  if (magnitude > format.infinity) value = std::numeric_limits<double>::quiet_NaN();
  return (bits & sign_bit) != 0 ? -value : value;
}

}  // namespace jit::detail
