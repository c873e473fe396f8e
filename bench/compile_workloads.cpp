// Programs whose first call is what counts: long ones, and one with a large constant.
#include "workload.h"

namespace {

using jit::array;

/// Five elementwise operations a step, whose constants differ from step to step.
array unrolled_chain(array x, int operations) {
  for (int i = 0; i < operations / 5; ++i) x = jit::tanh(x * (0.5 + (1e-4 * i))) * 0.5 + x * 0.25;
  return x;
}

/// Ten operations a layer, among them a matmul and a reduction.
array unrolled_layers(array x, const array& w, int operations) {
  for (int i = 0; i < operations / 10; ++i) {
    const array h = jit::tanh(jit::matmul(x, w) * 0.05 + 1e-4 * i);
    x = (h - jit::mean(h, -1, jit::keepdims)) * 0.5 + x * 0.25 + 0.1;
  }
  return x;
}

Call layers(const Arrays& in) {
  return Call(jit::function(unrolled_layers), in.at(0), in.at(1), in.at(2).item<int>());
}

/// Looks up elements of a captured table of so many floats.
Call captured_table(const Arrays& in) {
  const array table = jit::arange(in.at(1).item<std::int64_t>(), jit::int32).astype(jit::float32);
  return Call(jit::function([=](const array& picks) { return table(picks); }), in.at(0));
}

}  // namespace

Workloads compile_workloads() {
  return {
      {"unrolled_chain", with_integer(unrolled_chain)},
      {"unrolled_layers", layers},
      {"captured_table", captured_table},
  };
}
