#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include <fmt/format.h>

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
  float32,
  float64,
};
using enum dtype;

constexpr bool is_floating(dtype type) { return type == float32 || type == float64; }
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
    case uint16: return 2;
    case int32:
    case uint32:
    case float32: return 4;
    default: return 8;
  }
}

/// NumPy's name for the type, such as "float32".
std::string_view name_of(dtype type);
std::ostream& operator<<(std::ostream& out, dtype type);

/// A C++ type that an array can hold.
template <class T>
concept element = std::is_arithmetic_v<T> && sizeof(T) <= 8;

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
    std::same_as<T, bool>     ? bool_
    : std::same_as<T, float>  ? float32
    : std::same_as<T, double> ? float64
                              : detail::integer_dtype(sizeof(T), std::is_signed_v<T>);

}  // namespace jit

template <>
struct fmt::formatter<jit::dtype> : formatter<std::string_view> {
  auto format(jit::dtype type, format_context& context) const {
    return formatter<std::string_view>::format(jit::name_of(type), context);
  }
};
