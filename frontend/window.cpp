#include "frontend/window.h"

#include "frontend/movement.h"
#include "frontend/shapes.h"
#include "frontend/trace.h"

namespace jit::frontend {
namespace {

using ir::Dim;
using ir::Shape;
using ir::Value;

struct WindowAxis {
  Dim size;
  Dim count;
  Dim start;
  Dim step;
  bool values_vary = true;  ///< for a write: they are not broadcast along it
};

using WindowAxes = detail::small_vector<WindowAxis, 4>;

/// The axes of a window. Eagerly, neighbours are merged wherever they can be.
WindowAxes axes_of(const OpCall& call, const Shape& shape, const ir::Window& window,
                   const Shape& aligned) {
  WindowAxes axes;
  if (call.is_eager()) axes.push_back({1, 1, 0, 1});
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const WindowAxis inner{shape[i], window.shape[i], window.starts[i], window.steps[i],
                           aligned[i] == window.shape[i]};
    if (!call.is_eager()) {
      axes.push_back(inner);
      continue;
    }
    WindowAxis& outer = axes.back();
    const Dim size = outer.size * inner.size;
    const Dim start = outer.start * inner.size + inner.start;
    if (outer.count == 1) {
      outer = {size, inner.count, start, inner.step, inner.values_vary};
    } else if (inner.count == 1) {
      outer = {size, outer.count, start, outer.step * inner.size, outer.values_vary};
    } else if (inner.count * inner.step == outer.step * inner.size &&
               inner.values_vary == outer.values_vary) {
      outer = {size, outer.count * inner.count, start, inner.step, inner.values_vary};
    } else {
      axes.push_back(inner);
    }
  }
  return axes;
}

/// Gives `sizes` each axis's size, count, start and the magnitude of its step, and `axes` each
/// step's sign, doubled unless its magnitude is 1. Returns the views of the array and of the
/// values.
std::pair<View, View> describe(OpCall& call, const WindowAxes& axes) {
  View whole;
  View part;
  for (const auto& [size, count, start, step, values_vary] : axes) {
    const int sign = step.constant() < 0 ? -1 : 1;
    whole.push_back(call.add_size(size));
    const int counted = call.add_size(count);
    part.push_back(values_vary ? counted : fixed(1));
    call.add_size(start);
    call.add_size(step * sign);
    // Only the last axis's step decides how vectors are moved.
    const bool is_unit = step * sign == 1 && whole.size() == axes.size();
    call.axes.push_back(is_unit ? sign : 2 * sign);
  }
  return {whole, part};
}

ir::Window described_window(const BodyArguments& in) {
  ir::Window window;
  for (std::size_t i = 0; i < in.axes.size(); ++i) {
    window.shape.push_back(in.sizes[(4 * i) + 1]);
    window.starts.push_back(in.sizes[(4 * i) + 2]);
    window.steps.push_back(std::abs(in.axes[i]) == 1 ? in.axes[i]
                                                     : in.sizes[(4 * i) + 3] * (in.axes[i] / 2));
  }
  return window;
}

Value slice_body(const BodyArguments& in) { return ir::slice(in.x[0], described_window(in)); }

Value update_body(const BodyArguments& in) {
  ir::Window window = described_window(in);
  const Value values = broadcast_value(in.x[1], std::exchange(window.shape, in.x[0].shape()));
  return ir::update(in.x[0], values, std::move(window));
}

}  // namespace

array sliced(const Site& site, const Argument& x, const ir::Window& window, const Shape& result) {
  OpCall call(site, slice_body);
  const WindowAxes axes = axes_of(call, x.shape(), window, window.shape);
  if (call.is_eager()) {
    const bool is_dense = axes.size() == 1 && (axes[0].step == 1 || axes[0].count == 1);
    if (is_dense || ir::element_count(result) == 0) return view_of(site, x, result, axes[0].start);
  }
  call.add_input(x, x.element(), describe(call, axes).first);
  return call.run(result);
}

array with_window(const Site& site, const array& x, const ir::Window& window, const array& values,
                  const Shape& aligned) {
  const Argument target(x, site);
  OpCall call(site, update_body);
  auto [whole, part] = describe(call, axes_of(call, target.shape(), window, aligned));
  call.add_target(target, std::move(whole));
  const array shaped = call.is_eager() ? values : reshaped(site, {values, site}, aligned);
  call.add_input({shaped, site}, target.element(), std::move(part));
  return call.run(target.shape());
}

}  // namespace jit::frontend
