// Python objects as the library's arguments, and its results as Python objects.
#pragma once

#include <complex>
#include <filesystem>
#include <variant>

#include <jit/jit.h>

#include "frontend/python/foreign.h"

namespace jit::python {

/// What a Python `Array` holds.
struct Array {
  array value;
};

/// Where it is, if `object` is one of ours.
array* array_in(nb::handle object);
/// Whether it is an array of any library, a number or a symbolic size.
bool is_array_or_number(nb::handle object);

[[noreturn]] void refuse(nb::handle given, std::string_view expected, const Site& site);

/// An `operand` that owns its array, which another thread might otherwise replace.
struct Operand {
  operator operand() const {
    return std::visit([this](const auto& x) { return operand(x, where); }, value);
  }

  std::variant<array, bool, std::int64_t, std::uint64_t, double, std::complex<double>> value;
  detail::here where;
};

/// `read(object, site, As<T>())` gives a `T`, or something that converts to one.
template <class T>
struct As {};

#define JIT_READER(Type) Type read(nb::handle object, const Site& site, As<Type>)
JIT_READER(array);
JIT_READER(bool);
JIT_READER(int);
JIT_READER(std::int64_t);
JIT_READER(double);
JIT_READER(std::string);
JIT_READER(std::filesystem::path);
JIT_READER(dtype);
JIT_READER(dim);
JIT_READER(shape);
JIT_READER(axes);
JIT_READER(ddof);
JIT_READER(device);
JIT_READER(target);
JIT_READER(spec);
JIT_READER(norm_order);
JIT_READER(per_axis);
JIT_READER(margins);
JIT_READER(detail::scalar);
JIT_READER(detail::literal);
JIT_READER(detail::typed);
JIT_READER(std::vector<index>);
Operand read(nb::handle object, const Site& site, As<operand>);

/// Which of the words in `names` a string is.
std::size_t position_among(std::string_view names, nb::handle object, const Site& site);

/// Python's words for an enumeration's values, in order. One without any is read as a bool.
template <class Enum>
inline constexpr std::string_view names_of{};
template <>
inline constexpr std::string_view names_of<bounds> = "check, clip, fill, wrap";
template <>
inline constexpr std::string_view names_of<casting> = "no, equiv, safe, same_kind, unsafe";
template <>
inline constexpr std::string_view names_of<dtype_kind> =
    "bool, signed integer, unsigned integer, integral, real floating, complex floating, numeric";
template <>
inline constexpr std::string_view names_of<grid_indexing> = "xy, ij";
template <>
inline constexpr std::string_view names_of<linalg::on_failure> = "raise, nan";
template <>
inline constexpr std::string_view names_of<linalg::qr_mode> = "reduced, complete";
template <>
inline constexpr std::string_view names_of<pad_mode> = "constant, edge, reflect, symmetric, wrap";
template <>
inline constexpr std::string_view names_of<promotion> = "numpy, jax, safe, strict";
template <>
inline constexpr std::string_view names_of<quantile_method> =
    "linear, lower, higher, nearest, midpoint";
template <>
inline constexpr std::string_view names_of<side> = "left, right";
template <>
inline constexpr std::string_view names_of<stage> = "graph, optimized, fused, mlir, llvm, assembly";

template <class Enum>
  requires std::is_enum_v<Enum>
Enum read(nb::handle object, const Site& site, As<Enum>) {
  if constexpr (names_of<Enum>.empty()) {
    static_assert(std::same_as<std::underlying_type_t<Enum>, bool>);
    return static_cast<Enum>(read(object, site, As<bool>()));
  } else {
    return static_cast<Enum>(position_among(names_of<Enum>, object, site));
  }
}

template <class T>
auto read(nb::handle object, const Site& site, As<std::optional<T>>) {
  std::optional<decltype(read(object, site, As<T>()))> value;
  if (!object.is_none()) value.emplace(read(object, site, As<T>()));
  return value;
}

template <class T>
std::vector<T> read(nb::handle object, const Site& site, As<std::vector<T>>) {
  std::vector<T> values;
  for (const nb::handle entry : object) values.push_back(read(entry, site, As<T>()));
  return values;
}

nb::object written(array x);
nb::object written(const dim& size);
nb::object written(const shape& sizes);
nb::object written(const std::string& text);
inline nb::object written(dtype type) { return nb::borrow(python_dtype(type)); }

/// A number or an object of a bound class is itself. A list or a struct of results is a tuple.
template <class T>
nb::object written(const T& value) {
  if constexpr (detail::tree_node<T>) {
    nb::list entries;
    detail::visit_children(value,
                           [&](const auto&, const auto& child) { entries.append(written(child)); });
    return nb::tuple(entries);
  } else {
    return nb::cast(value, nb::rv_policy::copy);
  }
}

}  // namespace jit::python
