// `arrayjit._core` takes the C++ functions' arguments, in order and with none left out. The Python
// files give them names and defaults.
#pragma once

#include <tuple>

#include "frontend/python/values.h"

namespace jit::python {

void bind_array(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_objects(nb::module_& module);
void bind_trees(nb::module_& module);
void bind_function(nb::module_& module);
void bind_transforms(nb::module_& module);

/// Reads the arguments, calls `f` without the GIL, and gives it the Python line for its `here`.
template <class Result, class... Parameters>
nb::object call(const char* name, Result (*f)(Parameters...), const nb::args& given) {
  const Site site{name, caller()};
  if (given.size() != (0U + ... + !std::same_as<Parameters, detail::here>))
    site.fail<dtype_error>("it does not take {} arguments", given.size());
  std::size_t next = 0;
  const auto argument = [&]<class T>(As<T> type) {
    if constexpr (std::same_as<T, detail::here>) {
      return site.location;
    } else {
      return read(given[next++], site, type);
    }
  };
  // Braces, so that they are read in order.
  std::tuple<decltype(argument(As<std::decay_t<Parameters>>()))...> arguments{
      argument(As<std::decay_t<Parameters>>())...};
  const auto run = [&] { return std::apply(f, arguments); };
  if constexpr (std::is_void_v<Result>) {
    without_gil(run);
    return nb::none();
  } else {
    return written(without_gil(run));
  }
}

/// Naming a `Signature` picks one of several overloads.
template <class Signature>
void bind(nb::module_& module, const char* name, Signature* f) {
  module.def(name, [name, f](const nb::args& given) { return call(name, f, given); });
}

}  // namespace jit::python
