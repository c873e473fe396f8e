#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include <jit/dtype.h>

namespace jit::detail {

/// Converts `count` elements as `astype` does: integers wrap, a float saturates when it becomes an
/// integer, NaN becomes 0, and a complex number becomes its real part.
void convert_elements(dtype from, const void* source, dtype to, void* target, std::int64_t count);

/// One number of any dtype. Two are equal when their types and bits are.
class scalar {
 public:
  scalar() = default;
  template <element T>
  scalar(T value) : type_(dtype_of<T>) {
    std::memcpy(words_.data(), &value, sizeof value);
  }

  static scalar load(dtype type, const void* address);
  static scalar lowest(dtype type);   ///< minus infinity for floats
  static scalar highest(dtype type);  ///< infinity for floats

  [[nodiscard]] dtype type() const { return type_; }
  /// All of them, unless it is a complex128.
  [[nodiscard]] std::uint64_t bits() const { return words_[0]; }
  [[nodiscard]] const void* data() const { return words_.data(); }
  [[nodiscard]] scalar to(dtype type) const;
  [[nodiscard]] std::string text() const;

  template <element T>
  [[nodiscard]] T as() const {
    T value{};
    convert_elements(type_, data(), dtype_of<T>, &value, 1);
    return value;
  }

  bool operator==(const scalar&) const = default;

 private:
  std::array<std::uint64_t, 2> words_{};
  dtype type_ = bool_;
};

}  // namespace jit::detail
