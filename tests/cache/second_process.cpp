// Uses every kind of code, and prints its results and then where that code came from.
#include <cstdio>

#include <jit/jit.h>
#include <jit/profiler.h>

#include "tests/support/device.h"

using jit::array;

namespace {

array loss(const array& w, const array& x) { return jit::sum(jit::tanh(jit::matmul(x, w))); }

void use_everything() {
  const array x = jit::random::normal(jit::random::key(1), {6, 4}, jit::float32);
  const array w = jit::linspace(-1, 1, 4).astype(jit::float32);
  fmt::print("{}\n{}\n", jit::softmax(x), jit::grad(loss)(w, x));

  const jit::function looped([&](const array& start) {
    const auto step = [&](const array& i, const array& v) {
      jit::debug::print("step {} has {:.3f}", i, loss(v, x));
      return v - jit::grad(loss)(v, x);
    };
    return jit::fori_loop(0, 2, step, start);
  });
  fmt::print("{}\n", looped(w));

  const jit::profiler profiler;
  try {
    fmt::print("{}\n", jit::function([&](const array& i) -> array { return w(i); })(9));
  } catch (const jit::index_error& problem) {
    fmt::print("{}\n", problem.what());
  }
  fmt::print("{}\n", profiler.kernels().at(0).calls);
}

}  // namespace

int main() try {
  const jit::device_scope scope(tests::tested_device());
  use_everything();
  fmt::print("compiled {}, loaded {}\n", jit::counters().compilations, jit::counters().disk_hits);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
