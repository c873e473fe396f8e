// nanobind's type casters for `jit::array` and `jit::function`, for an extension of your own.
#pragma once

#include <jit/function.h>
#include <jit/python_bridge.h>
#include <jit/tree.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>

namespace jit::python {

/// Null until `import_arrayjit` has run.
inline const bridge* imported = nullptr;

/// Call this first in `NB_MODULE`. It also makes each `jit::error` the module's Python exception.
inline void import_arrayjit() {
  if (imported != nullptr) return;
  const auto* table = static_cast<const bridge*>(PyCapsule_Import(bridge::name, 0));
  if (table == nullptr) nanobind::raise_python_error();
  if (table->counters != &jit::counters) {
    throw nanobind::import_error(
        "this extension and the arrayjit module use two copies of the library, which cannot share "
        "a trace; build it against the package in arrayjit.cmake_dir()");
  }
  nanobind::register_exception_translator(table->translate);
  imported = table;
}

inline const bridge& module_bridge() {
  if (imported == nullptr) Py_FatalError("call jit::python::import_arrayjit() in NB_MODULE");
  return *imported;
}

/// Converts a `JIT_TREE` struct to and from a dict of its fields:
/// `template <> struct nanobind::detail::type_caster<Params> : jit::python::tree_caster<Params>
/// {};`
template <class Tree>
struct tree_caster {
  using Value = Tree;
  template <class T>
  using Cast = nanobind::detail::movable_cast_t<T>;
  static constexpr auto Name = nanobind::detail::const_name("dict[str, object]");  // NOLINT

  template <class T>
  static constexpr bool can_cast() {
    return true;
  }
  explicit operator Tree*() { return &value; }
  explicit operator Tree&() { return value; }
  explicit operator Tree&&() { return std::move(value); }

  bool from_python(nanobind::handle source, std::uint32_t,
                   nanobind::detail::cleanup_list*) noexcept {
    if (!PyDict_Check(source.ptr())) return false;
    Py_ssize_t fields = 0;
    bool fits = true;
    jit::detail::visit_children(value, [&](const char* name, auto& field) {
      PyObject* entry = PyDict_GetItemString(source.ptr(), name);
      fits = fits && entry != nullptr && nanobind::try_cast(nanobind::handle(entry), field);
      ++fields;
    });
    return fits && fields == PyDict_Size(source.ptr());
  }

  static nanobind::handle from_cpp(const Tree& tree, nanobind::rv_policy,
                                   nanobind::detail::cleanup_list*) noexcept {
    try {
      nanobind::dict fields;
      jit::detail::visit_children(tree, [&](const char* name, const auto& field) {
        fields[name] = nanobind::cast(field, nanobind::rv_policy::copy);
      });
      return fields.release();
    } catch (const std::exception&) {
      return {};
    }
  }

  Tree value;
};

}  // namespace jit::python

/// Takes an array of any library, or a number. It gives an `arrayjit.Array`.
template <>
struct nanobind::detail::type_caster<jit::array> {
  NB_TYPE_CASTER(jit::array, const_name("arrayjit.Array"))  // NOLINT

  bool from_python(handle source, std::uint32_t, cleanup_list*) noexcept {
    return jit::python::module_bridge().to_array(source.ptr(), value);
  }
  static handle from_cpp(const jit::array& x, rv_policy, cleanup_list*) noexcept {
    return jit::python::module_bridge().from_array(x);
  }
};

/// In Python it is a callable that runs without the GIL, and that every transform goes through.
/// From Python it takes any callable, which it traces.
template <class Result, class... Parameters>
struct nanobind::detail::type_caster<jit::function<Result(Parameters...)>> {
  using Plain = make_caster<std::function<Result(Parameters...)>>;
  NB_TYPE_CASTER(jit::function<Result(Parameters...)>, Plain::Name)  // NOLINT

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept {
    Plain plain;
    if (source.is_none() || !plain.from_python(source, flags, cleanup)) return false;
    value = Value(std::move(plain.value));
    return true;
  }
  static handle from_cpp(const Value& f, rv_policy, cleanup_list*) noexcept {
    return cpp_function([f](const std::decay_t<Parameters>&... arguments) {
             const jit::detail::here where = jit::python::module_bridge().caller();
             const gil_scoped_release released;
             return f(arguments..., where);
           })
        .release();
  }
};
