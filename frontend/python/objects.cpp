// The small classes: devices, symbolic sizes, specs, targets, lowered functions and settings.
#include <nanobind/stl/string.h>

#include "frontend/python/bind.h"

namespace jit::python {
namespace {

void bind_devices(nb::module_& module) {
  nb::class_<device>(module, "Device", "Where an array's elements are.")
      .def_prop_ro("is_gpu", &device::is_gpu)
      .def_prop_ro("index", &device::index)
      .def(
          "__eq__", [](device a, device b) { return a == b; }, nb::is_operator())
      .def("__hash__", [](device place) { return place.index() + 1; })
      .def("__repr__", [](device place) { return to_string(place); });
  bind(module, "cpu", cpu);
  bind(module, "cuda", cuda);
  bind(module, "devices", devices);
  bind(module, "synchronize", synchronize);
}

/// Beside an integer a size stays a size. Beside anything else it is a weak array.
template <class OnSizes>
void bind_on_sizes(nb::class_<dim>& type, const char* name, const OnSizes& on_sizes) {
  type.def(
      name,
      [=](const dim& size, nb::handle other) {
        if (!PyLong_Check(other.ptr()) && !nb::isinstance<dim>(other))
          return written(array(size)).attr(name)(other);
        return written(on_sizes(size, read(other, {name, caller()}, As<dim>())));
      },
      nb::arg().none());
}

void bind_sizes(nb::module_& module) {
  nb::class_<dim> type(module, "Dim", "The size of an axis that a signature names.");
  type.def("__index__", [](const dim& size) { return std::int64_t{size}; })
      .def("__bool__", [](const dim& size) { return size != 0; })
      .def("__neg__", [](const dim& size) { return written(-size); })
      .def("__repr__", [](const dim& size) { return to_string(size); });
  for (const char* name : {"__truediv__", "__rtruediv__", "__pow__", "__rpow__"})
    type.def(name, [=](const dim& size, nb::handle other) {
      return written(array(size)).attr(name)(other);
    });
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an expression
#define JIT_ON_SIZES(name, result) \
  bind_on_sizes(type, name, [](const dim& a, const dim& b) { return result; })
  // NOLINTEND(bugprone-macro-parentheses)
  JIT_ON_SIZES("__add__", a + b);
  JIT_ON_SIZES("__radd__", b + a);
  JIT_ON_SIZES("__sub__", a - b);
  JIT_ON_SIZES("__rsub__", b - a);
  JIT_ON_SIZES("__mul__", a * b);
  JIT_ON_SIZES("__rmul__", b * a);
  JIT_ON_SIZES("__floordiv__", a / b);
  JIT_ON_SIZES("__rfloordiv__", b / a);
  JIT_ON_SIZES("__mod__", a % b);
  JIT_ON_SIZES("__rmod__", b % a);
  JIT_ON_SIZES("__eq__", a == b);
  JIT_ON_SIZES("__ne__", a != b);
  JIT_ON_SIZES("__lt__", a < b);
  JIT_ON_SIZES("__le__", a <= b);
  JIT_ON_SIZES("__gt__", a > b);
  JIT_ON_SIZES("__ge__", a >= b);
  type.attr("__hash__") = nb::none();

  nb::class_<spec>(module, "spec", "A dtype and a shape, in which a string stands for any size.")
      .def(
          "__init__",
          [](spec* self, nb::handle element, nb::handle sizes) {
            const Site site{"spec", caller()};
            if (nb::isinstance<nb::str>(sizes)) refuse(sizes, "a tuple of sizes", site);
            std::vector<spec::size> list;
            for (const nb::handle size : sizes) {
              if (nb::isinstance<nb::str>(size)) {
                list.emplace_back(read(size, site, As<std::string>()));
              } else {
                list.emplace_back(read(size, site, As<std::int64_t>()));
              }
            }
            new (self) spec(dtype_from(element, site), list);
          },
          nb::arg("dtype"), nb::arg("shape"));
}

void bind_inspection(nb::module_& module) {
  nb::class_<target>(module, "target", "A processor to compile for.")
      .def_static("cpu", target::cpu, nb::arg("name") = "host")
      .def_static("cuda", target::cuda, nb::arg("name"));
  nb::class_<lowered>(module, "Lowered", "What the compiler makes of a function for one signature.")
      .def(
          "text",
          [](const lowered& self, nb::handle name) {
            const stage which = read(name, {"text", caller()}, As<stage>());
            return written(without_gil([&] { return self.text(which); }));
          },
          nb::arg("stage") = "graph")
      .def("kernel_count", &lowered::kernel_count, nb::call_guard<nb::gil_scoped_release>())
      .def("workspace_bytes", &lowered::workspace_bytes, nb::call_guard<nb::gil_scoped_release>())
      .def("write_html", [](const lowered& self, nb::handle file) {
        const auto path = read(file, {"write_html", caller()}, As<std::filesystem::path>());
        without_gil([&] { self.write_html(path); });
      });
  bind(
      module, "counters", +[] {
        const counter_values now = counters();
        return std::tuple(now.traces, now.compilations, now.disk_hits);
      });
}

/// A setting that holds until `close`.
struct Scope {
  std::shared_ptr<const void> open;
};

void bind_settings(nb::module_& module) {
  nb::class_<Scope>(module, "Scope").def("close", [](Scope& scope) { scope.open.reset(); });
  bind(
      module, "promotion_scope",
      +[](promotion mode) { return Scope{std::make_shared<promotion_scope>(mode)}; });
  bind(
      module, "default_float_scope", +[](dtype type, detail::here where) {
        return Scope{std::make_shared<default_float_scope>(type, where)};
      });
  bind(
      module, "device_scope", +[](device place, detail::here where) {
        return Scope{std::make_shared<device_scope>(place, where)};
      });
}

}  // namespace

void bind_objects(nb::module_& module) {
  bind_devices(module);
  bind_sizes(module);
  bind_inspection(module);
  bind_settings(module);
}

}  // namespace jit::python
