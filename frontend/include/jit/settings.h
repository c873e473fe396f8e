// Settings belong to a thread, last for a scope, and are part of every `jit::function`'s signature.
#pragma once

#include <cstdint>
#include <optional>

#include <jit/detail/here.h>
#include <jit/device.h>
#include <jit/dtype.h>

namespace jit {

/// How operands of different dtypes find a common one.
enum class promotion : std::uint8_t {
  numpy,   ///< NumPy 2's rules: an int32 and a float32 give float64
  jax,     ///< an integer never widens a float: they give float32
  safe,    ///< only to the dtype of an operand, and one that holds the others exactly
  strict,  ///< mixed dtypes are an error
};

/// Sets the promotion mode until the end of the scope.
class [[nodiscard]] promotion_scope {
 public:
  [[nodiscard]] explicit promotion_scope(promotion mode);
  promotion_scope(const promotion_scope&) = delete;
  promotion_scope& operator=(const promotion_scope&) = delete;
  ~promotion_scope();

 private:
  promotion outer_;
};

/// Sets the dtype of floats that nothing else gives a width, until the end of the scope.
class [[nodiscard]] default_float_scope {
 public:
  [[nodiscard]] explicit default_float_scope(dtype type,
                                             detail::here where = detail::here::current());
  default_float_scope(const default_float_scope&) = delete;
  default_float_scope& operator=(const default_float_scope&) = delete;
  ~default_float_scope();

 private:
  dtype outer_;
};

/// Runs every operation on a device, and moves its inputs there, until the end of the scope.
class [[nodiscard]] device_scope {
 public:
  [[nodiscard]] explicit device_scope(device place, detail::here where = detail::here::current());
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

 private:
  std::optional<device> outer_;
};

/// float64, or what a `default_float_scope` has set.
dtype default_float();

}  // namespace jit
