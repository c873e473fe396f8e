// A C++ function, compiled by arrayjit, that Python can call, differentiate and map.
#include <jit/jit.h>
#include <jit/python.h>

using jit::array;

struct Spring {
  array stiffness, damping;
};
JIT_TREE(Spring, stiffness, damping);

template <>
struct nanobind::detail::type_caster<Spring> : jit::python::tree_caster<Spring> {};

namespace {

/// Where a mass is after so many steps of 0.01, if it starts at rest.
array position_after(const Spring& spring, const array& start, int steps) {
  const auto step = [&](const array&, const std::pair<array, array>& state) {
    const auto& [x, v] = state;
    const array next = v - 0.01 * (spring.stiffness * x + spring.damping * v);
    return std::pair(x + 0.01 * next, next);
  };
  return jit::fori_loop(0, steps, step, std::pair(start, jit::zeros_like(start))).first;
}

/// The other way: Python gives the function.
array work_done(const jit::function<array(const array&)>& force, const array& path) {
  return jit::trapezoid(force(path), path);
}

}  // namespace

NB_MODULE(spring, module) {  // NOLINT
  jit::python::import_arrayjit();
  module.attr("position_after") = jit::function(position_after);
  module.def("work_done", work_done, nanobind::call_guard<nanobind::gil_scoped_release>());
}
