#include "argument.h"

#include <stdexcept>

namespace driver {
namespace {

/// The argument converted to a `T`, if it holds one of the `Sources`.
template <class T, class... Sources>
std::optional<T> from_any_of(const Argument& argument) {
  std::optional<T> value;
  const auto take = [&](const auto* source) {
    if (source) value = std::optional<T>(T(*source));
  };
  (take(argument.as<Sources>()), ...);
  return value;
}

template <class T>
std::optional<T> from_number(const Argument& argument) {
  return from_any_of<T, bool, std::int64_t, double, std::complex<double>>(argument);
}

/// A `T` made of the value that the argument is read as.
template <class T, class Source>
std::optional<T> by_way_of(const Argument& argument) {
  const auto source = Reader<Source>::read(argument);
  return source ? std::optional<T>(T(*source)) : std::nullopt;
}

/// Only a constant 1 stretches, only a constant -1 is left open, and sums must not overflow.
jit::dim as_size(std::int64_t size) {
  constexpr std::int64_t far = std::int64_t{1} << 32;
  return size == 1 || size == -1 || size > far || size < -far ? jit::dim(size) : nothing + size;
}

}  // namespace

jit::dtype dtype_named(const std::string& name) {
  for (const jit::dtype type : {jit::bool_, jit::int8, jit::int16, jit::int32, jit::int64,
                                jit::uint8, jit::uint16, jit::uint32, jit::uint64, jit::float16,
                                jit::float32, jit::float64, jit::complex64, jit::complex128}) {
    if (jit::name_of(type) == name) return type;
  }
  throw std::invalid_argument("no dtype is called " + name);
}

READS(bool) { return from_any_of<bool, bool>(argument); }
READS(int) { return from_any_of<int, std::int64_t>(argument); }
READS(std::int64_t) { return from_any_of<std::int64_t, std::int64_t>(argument); }
READS(double) { return from_any_of<double, double, std::int64_t>(argument); }
READS(std::string) { return from_any_of<std::string, std::string>(argument); }
READS(jit::array*) { return from_any_of<jit::array*, jit::array*>(argument); }
READS(jit::ddof) { return by_way_of<jit::ddof, double>(argument); }
READS(jit::detail::scalar) { return from_number<jit::detail::scalar>(argument); }
READS(jit::reduced_axes) { return by_way_of<jit::reduced_axes, bool>(argument); }

READS(jit::array) {
  if (const auto* held = argument.as<jit::array*>()) return **held;
  return from_number<jit::array>(argument);
}

READS(jit::operand) {
  if (const auto* held = argument.as<jit::array*>()) return jit::operand(**held);
  return from_number<jit::operand>(argument);
}

READS(jit::detail::literal) {
  using jit::detail::literal;
  if (const auto* held = argument.as<jit::array*>()) return literal(**held);
  auto entries = Reader<std::vector<literal>>::read(argument);
  if (!entries) return from_number<literal>(argument);
  literal braces(std::initializer_list<literal>{});
  braces.list = *std::move(entries);
  return braces;
}

READS(jit::dtype) {
  const auto* name = argument.as<std::string>();
  return name ? std::optional(dtype_named(*name)) : std::nullopt;
}

READS(jit::dim) {
  const auto* size = argument.as<std::int64_t>();
  return size ? std::optional(as_size(*size)) : std::nullopt;
}

READS(jit::shape) {
  const auto sizes = Reader<std::vector<jit::dim>>::read(argument);
  if (!sizes) return by_way_of<jit::shape, jit::dim>(argument);
  jit::shape made;
  for (const jit::dim& size : *sizes) made.push_back(size);
  return made;
}

READS(jit::axes) {
  if (argument.as<std::monostate>()) return jit::axes(jit::none);
  if (argument.as<Arguments>()) return by_way_of<jit::axes, std::vector<std::int64_t>>(argument);
  return by_way_of<jit::axes, int>(argument);
}

READS(jit::index) {
  if (argument.as<std::monostate>()) return jit::index(jit::newaxis);
  if (argument.as<std::string>()) return jit::index(jit::ellipsis);
  if (const auto* held = argument.as<jit::array*>()) return jit::index(**held);
  if (const auto* given = argument.as<jit::slice>()) {
    const auto moved = [](const jit::slice::bound& end) {
      return end ? jit::slice::bound(as_size(*end)) : end;
    };
    return jit::index(jit::slice(moved(given->start), moved(given->stop), given->step));
  }
  return by_way_of<jit::index, jit::dim>(argument);
}

}  // namespace driver
