#include "frontend/promotion.h"

#include <algorithm>

namespace jit::frontend {
namespace {

/// The significant bits of a value's magnitude.
int digits_of(dtype type) {
  switch (real_dtype(type)) {
    case bool_: return 1;
    case float16: return 11;
    case bfloat16: return 8;
    case float32: return 24;
    case float64: return 53;
    default: return (8 * itemsize(type)) - (is_signed_integer(type) ? 1 : 0);
  }
}

dtype first_that_holds(std::initializer_list<dtype> floats, dtype a, dtype b) {
  for (const dtype wide : floats) {
    if (holds_exactly(wide, a) && holds_exactly(wide, b)) return wide;
  }
  return float64;
}

[[noreturn]] void refuse(const Site& site, dtype a, std::string_view b) {
  site.fail<dtype_error>("{} and {} do not mix under {} promotion; convert one with astype", a, b,
                         settings.mode == promotion::safe ? "safe" : "strict");
}

/// What a weak scalar is when no array of its kind gives it a width.
dtype on_its_own(dtype weak) {
  if (!is_inexact(weak)) return weak;
  return is_complex(weak) ? complex_dtype(settings.default_float) : settings.default_float;
}

dtype promote_by_weak(dtype strong, dtype weak, const Site& site) {
  if (kind_rank(weak) <= kind_rank(strong)) return strong;
  const dtype result = is_floating(strong) ? complex_dtype(strong) : on_its_own(weak);
  const bool is_safe = strong == bool_ || (result == complex128 && holds_exactly(result, strong));
  if (settings.mode == promotion::strict || (settings.mode == promotion::safe && !is_safe)) {
    constexpr std::array kinds{"a bool", "an integer scalar", "a float scalar", "a complex scalar"};
    refuse(site, strong, kinds.at(kind_rank(weak)));
  }
  return result;
}

}  // namespace

int kind_rank(dtype type) {
  if (is_inexact(type)) return is_complex(type) ? 3 : 2;
  return type == bool_ ? 0 : 1;
}

bool holds_exactly(dtype wide, dtype narrow) {
  if (wide == narrow || narrow == bool_) return true;
  if (is_half(wide) && is_half(narrow)) return false;  // one has the range, the other the digits
  return is_same_kind(narrow, wide) && digits_of(wide) >= digits_of(narrow);
}

dtype promote(dtype a, dtype b) {
  if (a > b) std::swap(a, b);  // bool, then signed, unsigned, floats and complex, each by width
  if (a == b || a == bool_) return b;
  if (is_inexact(b)) {
    const dtype real = first_that_holds({real_dtype(b), float32}, real_dtype(a), real_dtype(b));
    return is_complex(b) ? complex_dtype(real) : real;
  }
  if (is_signed_integer(a) == is_signed_integer(b)) return b;
  if (b == uint64) return float64;
  return std::max(a, detail::integer_dtype(2 * itemsize(b), true));
}

dtype promote(dtype a, dtype b, const Site& site) {
  if (a == b) return a;
  const promotion mode = settings.mode;
  if (mode == promotion::numpy) return promote(a, b);
  if (mode == promotion::jax)
    return is_inexact(a) == is_inexact(b) ? promote(a, b) : std::max(a, b);
  if (mode == promotion::safe && holds_exactly(a, b)) return a;
  if (mode == promotion::safe && holds_exactly(b, a)) return b;
  refuse(site, a, name_of(b));
}

dtype result_type(std::span<const Argument> arguments, const Site& site) {
  std::optional<dtype> strong;
  dtype weak = bool_;
  for (const Argument& argument : arguments) {
    if (argument.is_weak()) {
      weak = promote(weak, argument.element());
    } else {
      strong = std::max(strong.value_or(bool_), argument.element());
    }
  }
  if (!strong) return on_its_own(weak);
  // Starting from the last dtype in the order, int8, uint8 and float16 give float16, as in NumPy.
  for (const Argument& argument : arguments) {
    if (!argument.is_weak()) strong = promote(*strong, argument.element(), site);
  }
  return promote_by_weak(*strong, weak, site);
}

dtype as_floating(dtype type) {
  if (is_inexact(type)) return type;
  dtype own = first_that_holds({float16, float32}, type, type);
  if (settings.mode == promotion::jax) own = itemsize(type) == 8 ? float64 : float32;
  return itemsize(own) > itemsize(settings.default_float) ? settings.default_float : own;
}

dtype as_quotient(dtype type) {
  if (is_inexact(type)) return type;
  return settings.mode == promotion::jax ? as_floating(type) : settings.default_float;
}

bool is_same_kind(dtype result, dtype target) {
  return kind_rank(result) <= kind_rank(target) &&
         !(is_signed_integer(result) && is_unsigned_integer(target));
}

bool fits(Scalar integer, dtype type) {
  const Scalar converted = integer.to(type);
  return converted.to(integer.type()) == integer &&
         (converted.as<double>() < 0) == (integer.as<double>() < 0);
}

}  // namespace jit::frontend
