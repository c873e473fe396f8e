// train.c, by the JIT. It prints the same digits as that does when its library is for the host.
#include <cstdio>

#include "network.h"
#include "problem.h"

using jit::array;

namespace {

array drawn(int rows, int columns) {
  std::vector<float> values(rows * columns);
  fill(values.data(), rows * columns, 0.25F);
  return jit::asarray(values).reshape(rows, columns);
}

}  // namespace

int main() {
  std::vector<float> inputs(EXAMPLES * 32);
  std::vector<float> targets(EXAMPLES * 2);
  make_examples(inputs.data(), targets.data());
  const array x = jit::asarray(inputs).reshape(EXAMPLES, 32);
  const array y = jit::asarray(targets).reshape(EXAMPLES, 2);
  network::Weights p{drawn(32, 64), jit::zeros({64}, jit::float32), drawn(64, 2)};

  const jit::function gradient(jit::value_and_grad(network::squared_error),
                               network::error_signature());
  for (int epoch = 0; epoch <= EPOCHS; ++epoch) {
    double loss = 0;
    for (int first = 0; first < EXAMPLES; first += BATCH) {
      const jit::slice batch(first, first + BATCH);
      const auto [error, d] = gradient(p, x(batch), y(batch));
      loss += error.item<double>();
      p = jit::tree_map([](const array& w, const array& g) { return w - RATE * g; }, p, d);
    }
    if (epoch % 50 == 0) std::printf("epoch %d: loss %.9g\n", epoch, loss / EXAMPLES);
  }

  const jit::function predict(network::predict, network::predict_signature());
  const std::vector predicted = predict(p, x(jit::slice(0, 1))).to_vector<double>();
  std::printf("predicted %.9g %.9g for %.9g %.9g\n", predicted[0], predicted[1], targets[0],
              targets[1]);
}
