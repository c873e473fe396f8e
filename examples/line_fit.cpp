#include <jit/jit.h>
using jit::array;

int main() {
  const array x = jit::linspace(-1, 1, 1000), y = 3 * x + 2;
  auto loss = [&](const array& w) { return jit::mean(jit::square(w[0] * x + w[1] - y)); };
  jit::function step([&](const array& w) { return w - 0.5 * jit::grad(loss)(w); });
  array w = jit::zeros({2});
  for (int i = 0; i < 100; ++i) w = step(w);  // traced and compiled once
  fmt::print("{}\n", w);                      // [3. 2.]
}
