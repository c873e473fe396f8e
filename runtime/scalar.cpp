#include <jit/detail/scalar.h>

#include <bit>
#include <cmath>
#include <limits>

#include "runtime/visit_dtype.h"

namespace jit::detail {
namespace {

static_assert(std::endian::native == std::endian::little,
              "a scalar keeps narrow values in the first bytes of its words");

template <class To, class From>
To convert(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (is_half(dtype_of<From>)) {
    return convert<To>(static_cast<double>(value));
  } else if constexpr (std::same_as<To, bool>) {
    return value != From();
  } else if constexpr (is_complex(dtype_of<To>)) {
    using Part = To::value_type;
    if constexpr (is_complex(dtype_of<From>)) return static_cast<To>(value);
    return {convert<Part>(value), 0};
  } else if constexpr (is_complex(dtype_of<From>)) {
    return convert<To>(value.real());
  } else if constexpr (is_half(dtype_of<To>)) {
    return To(static_cast<double>(value));
  } else {
    if constexpr (std::floating_point<From> && std::integral<To>) {
      using Limits = std::numeric_limits<To>;
      if (std::isnan(value)) return 0;
      if (value <= static_cast<From>(Limits::min())) return Limits::min();
      if (value >= static_cast<From>(Limits::max())) return Limits::max();
    }
    return static_cast<To>(value);
  }
}

/// Memory from outside may be unaligned, and may hold any byte for a bool.
template <class T>
T read(const void* first, std::int64_t i) {
  std::conditional_t<std::same_as<T, bool>, std::uint8_t, T> value{};
  std::memcpy(&value, static_cast<const std::byte*>(first) + (i * sizeof value), sizeof value);
  return static_cast<T>(value);
}

}  // namespace

void convert_elements(dtype from, const void* source, dtype to, void* target, std::int64_t count) {
  runtime::visit_dtype(from, [&]<class From>(From) {
    runtime::visit_dtype(to, [&]<class To>(To) {
      for (std::int64_t i = 0; i < count; ++i) {
        const To converted = convert<To>(read<From>(source, i));
        std::memcpy(static_cast<std::byte*>(target) + (i * sizeof converted), &converted,
                    sizeof converted);
      }
    });
  });
}

scalar scalar::load(dtype type, const void* address) {
  return runtime::visit_dtype(type, [&]<class T>(T) { return scalar(read<T>(address, 0)); });
}

scalar scalar::lowest(dtype type) {
  return type == bool_ ? scalar(false) : scalar(-std::numeric_limits<double>::infinity()).to(type);
}

scalar scalar::highest(dtype type) {
  return scalar(std::numeric_limits<double>::infinity()).to(type);
}

scalar scalar::to(dtype type) const {
  scalar result;
  result.type_ = type;
  convert_elements(type_, data(), type, result.words_.data(), 1);
  return result;
}

std::string scalar::text() const {
  return runtime::visit_dtype(type_, [&]<class T>(T) {
    if constexpr (is_complex(dtype_of<T>)) {
      return fmt::format("({}{:+}j)", as<T>().real(), as<T>().imag());
    } else {
      return fmt::format("{}", as<std::conditional_t<is_half(dtype_of<T>), float, T>>());
    }
  });
}

}  // namespace jit::detail
