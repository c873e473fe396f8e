#include "frontend/promotion.h"

#include <algorithm>
#include <utility>

namespace jit::frontend {

int kind_rank(dtype type) {
  if (type == bool_) return 0;
  return is_integer(type) ? 1 : 2;
}

dtype as_floating(dtype type) {
  if (is_floating(type)) return type;
  return itemsize(type) <= 2 ? float32 : float64;
}

dtype promote(dtype a, dtype b) {
  if (a > b) std::swap(a, b);  // bool, then signed, unsigned and floats, each by width
  if (a == b || a == bool_) return b;
  if (is_floating(b)) return std::max(as_floating(a), b);
  if (is_signed_integer(a) == is_signed_integer(b)) return b;
  if (b == uint64) return float64;
  return std::max(a, detail::integer_dtype(2 * itemsize(b), true));
}

dtype result_type(std::span<const Argument> arguments) {
  std::optional<dtype> strong;
  std::optional<dtype> weak;
  for (const Argument& argument : arguments) {
    std::optional<dtype>& so_far = argument.is_weak() ? weak : strong;
    so_far = promote(so_far.value_or(bool_), argument.element());
  }
  if (strong && kind_rank(*strong) >= kind_rank(weak.value_or(bool_))) return *strong;
  return promote(strong.value_or(bool_), weak.value_or(bool_));
}

bool fits(Scalar integer, dtype type) {
  const Scalar converted = integer.to(type);
  return converted.to(integer.type()) == integer &&
         (converted.as<double>() < 0) == (integer.as<double>() < 0);
}

}  // namespace jit::frontend
