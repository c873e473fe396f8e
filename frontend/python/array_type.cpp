// The part of `Array` that must be quick, or that changes the array. `_methods.py` adds the rest.
#include <nanobind/stl/complex.h>

#include "frontend/compound_assignment.h"
#include "frontend/numpy/array_api.h"
#include "frontend/python/bind.h"

namespace jit::python {
namespace {

using Unary = array(const operand&);
using Binary = array(const operand&, const operand&);

bool is_operand(nb::handle other) {
  return is_array_or_number(other) || PyList_Check(other.ptr()) || PyTuple_Check(other.ptr());
}

nb::object applied(Binary* op, const char* name, nb::handle left, nb::handle right) {
  if (!is_operand(left) || !is_operand(right)) return nb::not_implemented();
  const Site site{name, caller()};
  const Operand a = read(left, site, As<operand>());
  const Operand b = read(right, site, As<operand>());
  return written(without_gil([&] { return op(a, b); }));
}

void bind_unary(nb::handle type, const char* name, Unary* op) {
  nb::cpp_function_def(
      [op](const Array& self) {
        const Operand x{self.value, caller()};
        return written(without_gil([&] { return op(x); }));
      },
      nb::scope(type), nb::name(name), nb::is_method());
}

template <class Method>
void bind_with_other(nb::handle type, const std::string& name, const Method& method) {
  nb::cpp_function_def(method, nb::scope(type), nb::name(("__" + name + "__").c_str()),
                       nb::is_method(), nb::arg().none());
}

void bind_binary(nb::handle type, const char* name, Binary* op) {
  bind_with_other(type, name, [=](nb::handle self, nb::handle other) {
    return applied(op, name, self, other);
  });
}

void bind_arithmetic(nb::handle type, const char* name, const char* in_place, Binary* op) {
  bind_binary(type, name, op);
  bind_with_other(type, std::string("r") + name, [=](nb::handle self, nb::handle other) {
    return applied(op, name, other, self);
  });
  bind_with_other(type, std::string("i") + name,
                  [=](nb::pointer_and_handle<Array> self, nb::handle other) -> nb::object {
                    if (!is_operand(other)) return nb::not_implemented();
                    const Operand given = read(other, {in_place, caller()}, As<operand>());
                    array x = self.p->value;
                    self.p->value = without_gil(
                        [&] { return frontend::compound_assign(in_place, x, op, given); });
                    return nb::borrow(self.h);
                  });
}

nb::object element_at(const Array& self, nb::handle key) {
  const Site site{"index", caller()};
  const array x = self.value;
  const std::vector<index> entries = read(key, site, As<std::vector<index>>());
  return written(without_gil([&] { return x({entries, site.location}); }));
}

bool is_temporary(PyObject* object) {
#if PY_VERSION_HEX >= 0x030E0000
  return PyUnstable_Object_IsUniqueReferencedTemporary(object) != 0;
#else
  return Py_REFCNT(object) == 1;
#endif
}

/// It keeps the GIL, so that threads can fill parts of one array.
void write_at(Array& self, nb::handle key, nb::handle value) {
  const Site site{"assignment", caller()};
  const std::vector<index> entries = read(key, site, As<std::vector<index>>());
  detail::assigned values(read(value, site, As<array>()), site.location);
  self.value({entries, site.location}) = std::move(values);
}

/// A slot, because a method would see references to `self` that its own call had added.
int assign_subscript(PyObject* self, PyObject* key, PyObject* value) {
  if (value == nullptr || is_temporary(self)) {
    PyErr_SetString(
        PyExc_TypeError,
        value == nullptr
            ? "an array's elements cannot be deleted"
            : "this write to a temporary would be lost, as no write shows through another "
              "array; write x[i, j] = v, and not x[i][j] = v");
    return -1;
  }
  static const nb::handle write =
      nb::cpp_function(write_at, nb::arg(), nb::arg().none(), nb::arg().none()).release();
  return nb::steal(PyObject_CallFunctionObjArgs(write.ptr(), self, key, value, nullptr)) ? 0 : -1;
}

nb::object item(const Array& self) {
  const array x = self.value;
  const detail::here where = caller();
  if (x.dtype() == bool_) return nb::cast(x.item<bool>(where));
  if (is_signed_integer(x.dtype())) return nb::cast(x.item<std::int64_t>(where));
  if (is_unsigned_integer(x.dtype())) return nb::cast(x.item<std::uint64_t>(where));
  if (is_floating(x.dtype())) return nb::cast(x.item<double>(where));
  return nb::cast(x.item<std::complex<double>>(where));
}

}  // namespace

void bind_array(nb::module_& module) {
  static std::array<PyType_Slot, 2> slots{
      {{Py_mp_ass_subscript, reinterpret_cast<void*>(assign_subscript)}, {}}};
  nb::class_<Array> type(module, "Array", "A dense array of numbers.", nb::is_final(),
                         nb::type_slots(slots.data()));
  type.def_prop_ro("dtype", [](const Array& x) { return written(x.value.dtype()); })
      .def_prop_ro("shape", [](const Array& x) { return written(x.value.shape()); })
      .def_prop_ro("ndim", [](const Array& x) { return x.value.ndim(); })
      .def_prop_ro("size", [](const Array& x) { return written(element_count(x.value)); })
      .def_prop_ro("device", [](const Array& x) { return x.value.device(caller()); })
      .def("item", item)
      .def("__copy__", [](const Array& x) { return x; })
      .def("__getitem__", element_at, nb::arg().none())
      .def("__str__", [](const Array& x) { return written(to_string(x.value)); });
  bind(module, "alias", +[](const array& x) { return x; });
  bind(
      module, "to_device",
      +[](const array& x, device place, detail::here where) { return x.to(place, where); });

  bind_unary(type, "__neg__", negative);
  bind_unary(type, "__pos__", positive);
  bind_unary(type, "__abs__", abs);
  bind_unary(type, "__invert__", invert);
  bind_binary(type, "eq", equal);
  bind_binary(type, "ne", not_equal);
  bind_binary(type, "lt", less);
  bind_binary(type, "le", less_equal);
  bind_binary(type, "gt", greater);
  bind_binary(type, "ge", greater_equal);
  bind_arithmetic(type, "add", "+=", add);
  bind_arithmetic(type, "sub", "-=", subtract);
  bind_arithmetic(type, "mul", "*=", multiply);
  bind_arithmetic(type, "truediv", "/=", divide);
  bind_arithmetic(type, "floordiv", "//=", frontend::standard_floor_divide);
  bind_arithmetic(type, "mod", "%=", remainder);
  bind_arithmetic(type, "pow", "**=", pow);
  bind_arithmetic(type, "matmul", "@=", matmul);
  bind_arithmetic(type, "and", "&=", bitwise_and);
  bind_arithmetic(type, "or", "|=", bitwise_or);
  bind_arithmetic(type, "xor", "^=", bitwise_xor);
  bind_arithmetic(type, "lshift", "<<=", left_shift);
  bind_arithmetic(type, "rshift", ">>=", right_shift);
  type.attr("__hash__") = nb::none();
}

}  // namespace jit::python
