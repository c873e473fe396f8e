#include "frontend/python/interpreter.h"

#include <array>
#include <set>
#include <string>

#include <nanobind/stl/string.h>

namespace jit::python {
namespace {

/// Python finds a line by searching a table, which takes longer than a small operation.
struct Instruction {
  nb::handle code;  ///< owned, so that no other takes its address
  int offset = 0;
  detail::here line;  ///< unknown in the frames to pass over
};

detail::here line_in(PyFrameObject* frame, nb::handle code) {
  const nb::object module = nb::steal(PyFrame_GetGlobals(frame)).attr("get")("__name__");
  const std::string name = nb::repr(module).c_str();
  if (name.starts_with("'arrayjit.") || name.starts_with("'numpy.")) return {};

  static auto& files = *new std::set<std::string>;  // compiled code may outlive the statics
  const auto path = nb::steal<nb::bytes>(PyUnicode_EncodeFSDefault(code.attr("co_filename").ptr()));
  if (!path.is_valid()) nb::raise_python_error();
  detail::here line;
  line.file = files.emplace(path.c_str()).first->c_str();
  line.line = PyFrame_GetLineNumber(frame);
  return line;
}

}  // namespace

detail::here caller() {
  static std::array<Instruction, 509> recent;
  for (nb::object held = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame())); held;) {
    auto* frame = reinterpret_cast<PyFrameObject*>(held.ptr());
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
    const int offset = PyFrame_GetLasti(frame);
    Instruction& slot =
        recent[(reinterpret_cast<std::uintptr_t>(code.ptr()) + offset) % recent.size()];
    Instruction found = slot;
    if (!found.code.is(code) || found.offset != offset) {
      found = {code, offset, line_in(frame, code)};
      code.inc_ref();
      std::exchange(slot, found).code.dec_ref();
    }
    if (found.line) return found.line;
    held = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(frame)));
  }
  return {};
}

std::shared_ptr<PyObject> shared(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* finished) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            Py_DECREF(finished);
          }};
}

}  // namespace jit::python
