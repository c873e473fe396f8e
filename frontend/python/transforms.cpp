// The transforms, control flow and export, on flat lists of arrays. Python flattens the trees.
#include <nanobind/stl/string.h>

#include "frontend/python/bind.h"

namespace jit::python {

using detail::arrays;
using detail::flat_body;
using detail::flat_function;

/// A Python function that the library may call without the GIL.
template <class Result, class... Parameters>
std::function<Result(Parameters...)> read(nb::handle object, const Site& site,
                                          As<std::function<Result(Parameters...)>>) {
  return [f = shared(object), site](Parameters... arguments) {
    const Callback running;
    return read(nb::handle(f.get())(written(arguments)...), site, As<Result>());
  };
}

/// From a `_trees.Flat`.
JIT_READER(flat_function) {
  return {.inputs = read(object.attr("inputs"), site, As<arrays>()),
          .body = read(object.attr("body"), site, As<flat_body>()),
          .paths = read(object.attr("paths"), site, As<detail::path_list>()),
          .where = site.location,
          .result_paths = read(object.attr("result_paths"), site, As<detail::path_list>())};
}

/// From a pair of leaves and paths.
JIT_READER(detail::exported_tree) {
  return {read(object[0], site, As<arrays>()),
          read(object[1], site, As<std::vector<std::string>>())};
}

namespace {

struct Pullback {
  detail::flat_pullback pull;
};

void bind_derivatives(nb::module_& module) {
  bind(
      module, "grad", +[](const flat_function& f, bool with_value) {
        return detail::flat_value_and_grad(with_value ? "value_and_grad" : "grad", f, with_value);
      });
  bind(module, "jvp", detail::flat_jvp);
  bind(
      module, "vjp", +[](const flat_function& f) {
        auto [outputs, pull] = detail::flat_vjp(f);
        return std::pair(std::move(outputs), Pullback{std::move(pull)});
      });
  nb::class_<Pullback>(module, "Pullback")
      .def("__call__", [](const Pullback& self, nb::handle given) {
        const Site site{"vjp", caller()};
        const arrays cotangents = read(given, site, As<arrays>());
        return written(without_gil([&] { return self.pull(cotangents, site.location); }));
      });
  bind(module, "jacrev", detail::flat_jacrev);
  bind(module, "jacfwd", detail::flat_jacfwd);
  bind(module, "checkpoint", detail::flat_checkpoint);
  bind(module, "custom_jvp", detail::flat_custom_jvp);
  bind(module, "custom_vjp", detail::flat_custom_vjp);
  bind(module, "vmap", detail::flat_vmap);
}

void bind_control_flow(nb::module_& module) {
  bind(module, "switch", detail::flat_switch);
  bind(module, "while_loop", detail::flat_while);
  bind(module, "fori_loop", detail::flat_fori);
  bind(
      module, "scan",
      +[](const flat_function& step, std::int64_t carries, const std::optional<dim>& length,
          bool backwards) { return detail::flat_scan("scan", step, carries, length, backwards); });
}

/// These keep the GIL until they compile, so that threads can add to one library.
void bind_export(nb::module_& module) {
  using Names = std::vector<std::string>;
  nb::class_<aot_library>(module, "Library")
      .def(nb::init<std::string>())
      .def(nb::init<std::string, const target&>())
      .def("add",
           [](aot_library& library, const std::string& name, nb::handle specs, nb::handle paths,
              nb::handle body) {
             const Site site{"aot_library", caller()};
             const signature shapes(read(specs, site, As<std::vector<spec>>()));
             detail::exported_trees arguments;
             for (const Names& each : read(paths, site, As<std::vector<Names>>()))
               arguments.push_back({arrays(each.size()), each});
             return library.add_flat({name, site.location}, shapes, arguments,
                                     read(body, site, As<detail::exported_body>()));
           })
      .def("write", [](const aot_library& library, nb::handle folder) {
        const auto path = read(folder, {"aot_library", caller()}, As<std::filesystem::path>());
        without_gil([&, snapshot = library] { snapshot.write(path); });
      });
  nb::class_<aot_function>(module, "ExportedFunction")
      .def("inputs",
           [](aot_function& f, nb::handle names) {
             f.inputs(read(names, {"inputs", caller()}, As<Names>()), caller());
           })
      .def("outputs",
           [](aot_function& f, nb::handle names) {
             f.outputs(read(names, {"outputs", caller()}, As<Names>()), caller());
           })
      .def("summary", [](aot_function& f, const std::string& text) { f.summary(text); });
}

}  // namespace

void bind_transforms(nb::module_& module) {
  bind_derivatives(module);
  bind_control_flow(module);
  bind_export(module);
}

}  // namespace jit::python
