// What the `arrayjit` module offers other extensions. It is a table of plain functions, so an
// extension may use another version of nanobind.
#pragma once

#include <exception>

#include <Python.h>
#include <jit/array.h>
#include <jit/counters.h>

namespace jit::python {

/// Later releases only add to its end.
struct bridge {
  static constexpr const char* name = "arrayjit._core.bridge";

  /// Tells which copy of the library the module uses.
  counter_values (*counters)();
  bool (*to_array)(PyObject* object, array& x) noexcept;
  PyObject* (*from_array)(const array& x) noexcept;
  detail::here (*caller)();
  /// Raises a `jit::error` in Python, and rethrows anything else.
  void (*translate)(const std::exception_ptr& thrown, void* unused);
};

}  // namespace jit::python
