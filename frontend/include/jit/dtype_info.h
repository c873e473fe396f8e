// Questions about dtypes: how they promote and convert, and what they can hold.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <variant>

#include <jit/array.h>

namespace jit {
namespace detail {

/// A dtype, or an array or a C++ number that stands for its own.
struct typed {
  typed(dtype type, here at = here::current()) : value(type), where(at) {}
  typed(const array& x, here at = here::current()) : value(x), where(at) {}
  template <element T>
  typed(T number, here at = here::current()) : value(array(number)), where(at) {}

  std::variant<dtype, array> value;
  here where;
};

}  // namespace detail

/// The dtype that dtypes, arrays and weak C++ numbers promote to, in the thread's promotion mode.
dtype result_type(std::span<const detail::typed> operands,
                  detail::here where = detail::here::current());
template <std::convertible_to<detail::typed>... Rest>
dtype result_type(const detail::typed& first, const Rest&... rest) {
  return result_type(std::initializer_list<detail::typed>{first, rest...}, first.where);
}

/// The dtype that arrays of these two promote to, in the thread's promotion mode.
dtype promote_types(dtype a, dtype b, detail::here where = detail::here::current());

/// Which conversions `can_cast` allows.
enum class casting : std::uint8_t {
  no,         ///< none
  equiv,      ///< none, as there is only one byte order
  safe,       ///< to a dtype that NumPy promotes to
  same_kind,  ///< any but towards the front of: bool, unsigned, signed, float, complex
  unsafe,     ///< all
};

/// Whether NumPy's rule allows a dtype, or that of an array, to be converted to another.
bool can_cast(const detail::typed& from, dtype to, casting rule = casting::safe);

/// The families of dtypes that the array API standard names.
enum class dtype_kind : std::uint8_t {
  bool_,
  signed_integer,
  unsigned_integer,
  integral,
  real_floating,
  complex_floating,
  numeric,  ///< all but bool
};

/// Whether `type` is this dtype or of this kind, or matches one of several.
bool isdtype(dtype type, std::variant<dtype, dtype_kind> kind);
bool isdtype(dtype type, std::initializer_list<std::variant<dtype, dtype_kind>> kinds);

/// The limits of a floating-point dtype, under NumPy's names.
struct float_info {
  jit::dtype dtype;
  int bits;
  int nexp;       ///< bits of the exponent
  int nmant;      ///< stored bits of the significand
  int precision;  ///< decimal digits
  double eps;     ///< from 1 to the next number up
  double epsneg;  ///< from 1 to the next number down
  double max;
  double min;
  double smallest_normal;
  double smallest_subnormal;
  double tiny;  ///< the same as `smallest_normal`
};

/// The limits of an integer dtype.
struct integer_info {
  jit::dtype dtype;
  int bits;
  std::int64_t min;
  std::uint64_t max;
};

/// The limits of a floating-point dtype or array, or of the parts of a complex one.
float_info finfo(const detail::typed& type);
/// The limits of an integer dtype or array.
integer_info iinfo(const detail::typed& type);

}  // namespace jit
