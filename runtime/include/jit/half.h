// The two 16-bit floats, as storage for `span` and `borrow`. Arithmetic on them belongs to arrays.
#pragma once

#include <cstdint>

namespace jit {
namespace detail {

/// Rounds to nearest, and ties to even.
std::uint16_t encode_half(double value, int mantissa_bits);
double decode_half(std::uint16_t bits, int mantissa_bits);

template <int MantissaBits>
struct half {
  half() = default;
  explicit half(double value) : bits(encode_half(value, MantissaBits)) {}
  explicit operator double() const { return decode_half(bits, MantissaBits); }
  explicit operator float() const { return static_cast<float>(decode_half(bits, MantissaBits)); }

  friend bool operator==(half a, half b) {
    return static_cast<double>(a) == static_cast<double>(b);
  }

  std::uint16_t bits;
};

}  // namespace detail

/// IEEE 754's binary16.
using float16_t = detail::half<10>;
/// The upper half of a float32.
using bfloat16_t = detail::half<7>;

}  // namespace jit
