#include <jit/python_bridge.h>

#include "frontend/python/bind.h"

namespace jit::python {
namespace {

struct ErrorClass {
  bool (*matches)(const error&);
  const char* name;
};

template <class Error>
bool is_a(const error& thrown) {
  return dynamic_cast<const Error*>(&thrown) != nullptr;
}

/// The classes of `_errors.py`, each before its base.
constexpr std::array<ErrorClass, 11> error_classes{{
    {is_a<axis_error>, "AxisError"},
    {is_a<shape_error>, "ShapeError"},
    {is_a<dtype_error>, "DTypeError"},
    {is_a<index_error>, "IndexingError"},
    {is_a<trace_error>, "TraceError"},
    {is_a<device_error>, "DeviceError"},
    {is_a<io_error>, "FileError"},
    {is_a<limit_error>, "LimitError"},
    {is_a<nan_error>, "NaNError"},
    {is_a<linalg_error>, "LinAlgError"},
    {is_a<internal_error>, "InternalError"},
}};

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const error& ours) {
    const auto* found =
        std::ranges::find_if(error_classes, [&](const ErrorClass& c) { return c.matches(ours); });
    const nb::object type = nb::module_::import_("arrayjit._errors")
                                .attr(found != error_classes.end() ? found->name : "ArgumentError");
    const nb::object message =
        written(std::string(ours.what())).attr("replace")("jit::", "arrayjit.");
    PyErr_SetObject(type.ptr(), message.ptr());
  }
}

bool to_array(PyObject* object, array& x) noexcept {
  try {
    if (!is_array_or_number(object)) return false;
    x = read(object, {"array", caller()}, As<array>());
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

PyObject* from_array(const array& x) noexcept {
  return nb::detail::make_caster<Array>::from_cpp(Array{x}, nb::rv_policy::move, nullptr).ptr();
}

}  // namespace
}  // namespace jit::python

NB_MODULE(_core, module) {  // NOLINT
  using namespace jit::python;
  // A cache may hold a static argument that holds the function, which no collector can see.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  static const bridge table{jit::counters, to_array, from_array, caller, translate};
  module.attr("bridge") = nb::capsule(&table, bridge::name);
  module.attr("version") = JIT_VERSION;
  module.attr("max_rank") = jit::max_rank;
  bind_objects(module);
  bind_array(module);
  bind_foreign(module);
  bind_operations(module);
  bind_trees(module);
  bind_function(module);
  bind_transforms(module);
}
