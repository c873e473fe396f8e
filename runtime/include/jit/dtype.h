#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include <fmt/format.h>
#include <jit/half.h>

namespace jit {

/// The type of an array's elements.
enum class dtype : std::uint8_t {
  bool_,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};
using enum dtype;

/// Whether it is a real float, of any width.
constexpr bool is_floating(dtype type) { return type >= float16 && type <= float64; }
constexpr bool is_half(dtype type) { return type == float16 || type == bfloat16; }
constexpr bool is_complex(dtype type) { return type >= complex64; }
/// Whether it is a float or complex: a type that has derivatives.
constexpr bool is_inexact(dtype type) { return type >= float16; }
constexpr bool is_signed_integer(dtype type) { return type >= int8 && type <= int64; }
constexpr bool is_unsigned_integer(dtype type) { return type >= uint8 && type <= uint64; }
constexpr bool is_integer(dtype type) {
  return is_signed_integer(type) || is_unsigned_integer(type);
}

/// The bytes that one element takes.
constexpr int itemsize(dtype type) {
  switch (type) {
    case bool_:
    case int8:
    case uint8: return 1;
    case int16:
    case uint16:
    case float16:
    case bfloat16: return 2;
    case int32:
    case uint32:
    case float32: return 4;
    case complex128: return 16;
    default: return 8;
  }
}

/// The type of a complex type's parts. Any other type is its own.
constexpr dtype real_dtype(dtype type) {
  if (!is_complex(type)) return type;
  return type == complex64 ? float32 : float64;
}

/// The smallest complex type that holds a float or complex type.
constexpr dtype complex_dtype(dtype type) {
  return real_dtype(type) == float64 ? complex128 : complex64;
}

/// NumPy's name for the type, such as "float32".
std::string_view name_of(dtype type);
std::ostream& operator<<(std::ostream& out, dtype type);

/// A C++ type that an array can hold.
template <class T>
concept element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::same_as<T, float16_t> ||
                  std::same_as<T, bfloat16_t> || std::same_as<T, std::complex<float>> ||
                  std::same_as<T, std::complex<double>>;

namespace detail {

constexpr dtype integer_dtype(std::size_t bytes, bool is_signed) {
  switch (bytes) {
    case 1: return is_signed ? int8 : uint8;
    case 2: return is_signed ? int16 : uint16;
    case 4: return is_signed ? int32 : uint32;
    default: return is_signed ? int64 : uint64;
  }
}

}  // namespace detail

/// The dtype whose elements are stored as `T`.
template <element T>
inline constexpr dtype dtype_of =
    std::same_as<T, bool>                   ? bool_
    : std::same_as<T, float>                ? float32
    : std::same_as<T, double>               ? float64
    : std::same_as<T, float16_t>            ? float16
    : std::same_as<T, bfloat16_t>           ? bfloat16
    : std::same_as<T, std::complex<float>>  ? complex64
    : std::same_as<T, std::complex<double>> ? complex128
                                            : detail::integer_dtype(sizeof(T), std::is_signed_v<T>);

}  // namespace jit

template <>
struct fmt::formatter<jit::dtype> : formatter<std::string_view> {
  auto format(jit::dtype type, format_context& context) const {
    return formatter<std::string_view>::format(jit::name_of(type), context);
  }
};
