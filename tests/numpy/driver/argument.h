// An argument as Python wrote it, and how each C++ parameter type is read from one.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <jit/jit.h>

namespace driver {

struct Argument;
using Arguments = std::vector<Argument>;

/// `std::monostate` is None. A dtype, an option's name and the ellipsis are strings.
struct Argument : std::variant<std::monostate, bool, std::int64_t, double, std::complex<double>,
                               std::string, jit::slice, jit::array*, Arguments> {
  using variant::variant;

  template <class T>
  const T* as() const {
    return std::get_if<T>(this);
  }
};

/// What every count and size that is read has added to it: 0, or a symbolic size that will be 0.
inline jit::dim nothing = 0;

jit::dtype dtype_named(const std::string& name);

/// `read` gives nothing if the argument is not a `T`.
template <class T>
struct Reader {
  static std::optional<T> read(const Argument& argument);
};

#define READS(T) \
  template <>    \
  std::optional<T> Reader<T>::read(const Argument& argument)

READS(bool);
READS(int);
READS(std::int64_t);
READS(double);
READS(std::string);
READS(jit::array);
READS(jit::array*);
READS(jit::axes);
READS(jit::ddof);
READS(jit::detail::literal);
READS(jit::dim);
READS(jit::detail::scalar);
READS(jit::dtype);
READS(jit::index);
READS(jit::operand);
READS(jit::reduced_axes);
READS(jit::shape);

/// The argument as a `T`, which it must be.
template <class T>
T required(const Argument& argument) {
  const std::optional<T> value = Reader<T>::read(argument);
  if (!value) throw std::invalid_argument("an argument is of the wrong type");
  return *value;
}

/// The enumerator that the argument names, given the names in the order of their declaration.
template <class Enum>
std::optional<Enum> enumerator(const Argument& argument, const std::vector<std::string>& names) {
  const auto* name = argument.as<std::string>();
  const auto found = name ? std::ranges::find(names, *name) : names.end();
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

template <class T>
struct Reader<std::optional<T>> {
  static std::optional<std::optional<T>> read(const Argument& argument) {
    const bool is_none = argument.as<std::monostate>() != nullptr;
    const std::optional<T> value = is_none ? std::nullopt : Reader<T>::read(argument);
    if (!is_none && !value) return std::nullopt;
    return std::make_optional(value);
  }
};

template <class T>
struct Reader<std::vector<T>> {
  static std::optional<std::vector<T>> read(const Argument& argument) {
    const auto* list = argument.as<Arguments>();
    if (!list) return std::nullopt;
    std::vector<T> values;
    for (const Argument& entry : *list) {
      const auto value = Reader<T>::read(entry);
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    return values;
  }
};

}  // namespace driver
