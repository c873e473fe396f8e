#include "frontend/python/foreign.h"

#include <algorithm>
#include <array>

#include <jit/creation.h>
#include <jit/sharing.h>

#include "frontend/host_memory.h"
#include "frontend/python/bind.h"
#include "frontend/recording.h"
#include "frontend/sharing/foreign.h"

namespace jit::python {
namespace {

using frontend::Access;

/// These are never released, since the interpreter is gone by the time that statics are.
struct NumPy {
  nb::handle module;
  nb::handle ndarray;
  nb::handle generic;
  std::array<nb::handle, static_cast<int>(complex128) + 1> dtypes;
} numpy;

bool is_a(nb::handle object, nb::handle type) {
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

std::optional<dtype> known_dtype(nb::handle object) {
  auto found = std::ranges::find(numpy.dtypes, object.ptr(), &nb::handle::ptr);
  if (found == numpy.dtypes.end()) return std::nullopt;
  return static_cast<dtype>(found - numpy.dtypes.begin());
}

array import_ndarray(nb::handle values, const Site& site) {
  const nb::object stored = values.attr("dtype");
  const dtype type = dtype_from(stored, site);
  const auto tidied = [&] {
    return import_ndarray(values.attr("astype")(python_dtype(type), "C"), site);
  };
  if (!known_dtype(stored) && !nb::cast<bool>(stored.attr("isnative"))) return tidied();

  Py_buffer view;
  if (PyObject_GetBuffer(values.ptr(), &view, PyBUF_STRIDES) != 0) nb::raise_python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  shape strides;
  for (const Py_ssize_t bytes : std::span(view.strides, view.ndim)) {
    if (bytes % view.itemsize != 0 && view.len > view.itemsize) return tidied();
    strides.push_back(bytes / view.itemsize);
  }
  return frontend::ForeignLayout(type, std::span(view.shape, view.ndim), strides, site)
      .at(view.buf, shared(values));
}

template <class Managed>
struct CapsuleNames;
template <>
struct CapsuleNames<DLManagedTensor> {
  static constexpr const char* fresh = "dltensor";
  static constexpr const char* used = "used_dltensor";
};
template <>
struct CapsuleNames<DLManagedTensorVersioned> {
  static constexpr const char* fresh = "dltensor_versioned";
  static constexpr const char* used = "used_dltensor_versioned";
};

template <class Managed>
array consume(PyObject* capsule, detail::here where) {
  void* managed = PyCapsule_GetPointer(capsule, CapsuleNames<Managed>::fresh);
  if (managed == nullptr) nb::raise_python_error();
  PyCapsule_SetName(capsule, CapsuleNames<Managed>::used);
  return from_dlpack(static_cast<Managed*>(managed), where);
}

template <class Managed>
nb::object capsule_of(Managed* managed) {
  return nb::steal(PyCapsule_New(managed, CapsuleNames<Managed>::fresh, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, CapsuleNames<Managed>::fresh) != 0)
      static_cast<void>(consume<Managed>(capsule, {}));
  }));
}

array import_dlpack(nb::handle producer, const Site& site) {
  nb::object capsule;
  try {
    capsule = producer.attr("__dlpack__")(nb::arg("max_version") = nb::make_tuple(1, 0));
  } catch (const nb::python_error& refusal) {
    // This is how the protocol tells a producer from before DLPack 1.
    if (!refusal.matches(PyExc_TypeError)) throw;
    capsule = producer.attr("__dlpack__")();
  }
  if (PyCapsule_IsValid(capsule.ptr(), CapsuleNames<DLManagedTensor>::fresh) != 0)
    return consume<DLManagedTensor>(capsule.ptr(), site.location);
  return consume<DLManagedTensorVersioned>(capsule.ptr(), site.location);
}

array import_sharing(nb::handle object, const Site& site) {
  if (object.type().is(numpy.ndarray)) return import_ndarray(object, site);
  if (!is_a(object, numpy.ndarray)) {
    if (nb::hasattr(object, "__dlpack__")) return import_dlpack(object, site);
  } else if (nb::hasattr(object, "mask")) {
    site.fail<dtype_error>("a masked array would lose its mask; pass its .filled() values");
  }
  const nb::object values = numpy.module.attr("asarray")(object);
  if (nb::cast<bool>(values.attr("dtype").attr("hasobject"))) refuse(object, "an array", site);
  return import_ndarray(values, site);
}

bool is_borrowed(const array& x) {
  return Access::tensor_of(x) && Access::tensor_of(x).is_adopted();
}

void require_no_derivative(const array& x, const Site& site) {
  if (!frontend::is_followed(Access::tensor_of(x))) return;
  site.fail<trace_error>(
      "this would drop the derivative that is being taken; use arrayjit's functions on the array, "
      "or stop_gradient first");
}

}  // namespace

nb::handle python_dtype(dtype type) { return numpy.dtypes[static_cast<int>(type)]; }

dtype dtype_from(nb::handle like, const Site& site) {
  if (const std::optional<dtype> type = known_dtype(like)) return *type;
  if (like.is_none()) refuse(like, "a dtype", site);
  const nb::object native = numpy.module.attr("dtype")(like).attr("newbyteorder")("=");
  for (std::size_t i = 0; i < numpy.dtypes.size(); ++i) {
    if (native.equal(numpy.dtypes[i])) return static_cast<dtype>(i);
  }
  site.fail<dtype_error>("arrayjit has no dtype {}; convert to one of numbers",
                         nb::str(native).c_str());
}

bool is_foreign_array(nb::handle object) {
  if (is_a(object, numpy.ndarray)) return true;
  if (is_a(object, numpy.generic)) return !nb::isinstance<nb::str>(object);
  return nb::hasattr(object.type(), "__dlpack__");
}

array import_array(nb::handle object, const Site& site) {
  array x = import_sharing(object, site);
  if (!Callback::is_running() || !is_borrowed(x)) return x;
  // Under a trace `copy` would only add a step to the graph.
  const detail::tensor& values = Access::tensor_of(x);
  return Access::make(detail::tensor::copy_of(values.type(), values.sizes(), values.data()));
}

void bind_foreign(nb::module_& module) {
  nb::module_::import_("ml_dtypes");  // which teaches NumPy the name bfloat16
  numpy.module = nb::module_::import_("numpy").release();
  numpy.ndarray = nb::getattr(numpy.module, "ndarray").release();
  numpy.generic = nb::getattr(numpy.module, "generic").release();
  for (std::size_t i = 0; i < numpy.dtypes.size(); ++i) {
    const std::string_view name = name_of(static_cast<dtype>(i));
    numpy.dtypes[i] = numpy.module.attr("dtype")(nb::str(name.data(), name.size())).release();
  }

  module.def("is_borrowed", [](const Array& x) { return is_borrowed(x.value); });
  module.def("is_weak", [](const Array& x) { return Access::is_weak(x.value); });
  bind(
      module, "unshared",
      +[](const array& x, detail::here where) { return is_borrowed(x) ? copy({x, where}) : x; });
  module.def("require_no_derivative", [](const Array& x, const char* op) {
    require_no_derivative(x.value, {op, caller()});
  });
  // NumPy's DLPack knows no bfloat16.
  module.def("bits_of_bfloat16", [](const Array& x) {
    const detail::tensor& values = frontend::memory_of(x.value, {"numpy.asarray", caller()});
    return Array{Access::make(values.view_as(uint16, values.sizes()))};
  });
  module.def("to_dlpack", [](const Array& x, bool versioned) {
    return versioned ? capsule_of(to_dlpack_versioned(x.value, caller()))
                     : capsule_of(to_dlpack(x.value, caller()));
  });
}

}  // namespace jit::python
