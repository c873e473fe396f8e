#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include <jit/dtype.h>

namespace jit::detail {

/// Converts `count` elements as `astype` does: integers wrap, a float saturates when it becomes an
/// integer, and NaN becomes 0.
void convert_elements(dtype from, const void* source, dtype to, void* target, std::int64_t count);

/// One number of any dtype. Two are equal when their types and bits are.
class scalar {
 public:
  scalar() = default;
  template <element T>
  scalar(T value) : type_(dtype_of<T>) {
    std::memcpy(&bits_, &value, sizeof value);
  }

  static scalar load(dtype type, const void* address);
  static scalar lowest(dtype type);   ///< minus infinity for floats
  static scalar highest(dtype type);  ///< infinity for floats

  [[nodiscard]] dtype type() const { return type_; }
  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  [[nodiscard]] const void* data() const { return &bits_; }
  [[nodiscard]] scalar to(dtype type) const;
  [[nodiscard]] std::string text() const;

  template <element T>
  [[nodiscard]] T as() const {
    T value{};
    convert_elements(type_, &bits_, dtype_of<T>, &value, 1);
    return value;
  }

  bool operator==(const scalar&) const = default;

 private:
  std::uint64_t bits_ = 0;
  dtype type_ = bool_;
};

}  // namespace jit::detail
