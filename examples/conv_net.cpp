// Trains a convolutional net on Fashion-MNIST. The default, three epochs, passes 90%.
//
// usage: conv_net [STEPS]       FASHION_MNIST_DIR names the folder with the four .gz files
#include "conv_net.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "idx_file.h"

namespace {

using namespace conv_net;

constexpr int batch_size = 64;

Training start(const array& key) {
  int layer = 0;
  const auto drawn = [&](const jit::shape& sizes) {
    const array weights =
        jit::random::normal(jit::random::fold_in(key, ++layer), sizes, jit::float32);
    return weights *
           std::sqrt(2.0 * static_cast<double>(sizes.back()) / static_cast<double>(weights.size()));
  };
  const auto zeros = [](int count) { return jit::zeros({count}, jit::float32); };
  const Model model{drawn({3, 3, 1, 32}),     zeros(32),  drawn({3, 3, 32, 64}), zeros(64),
                    drawn({7 * 7 * 64, 128}), zeros(128), drawn({128, 10}),      zeros(10)};
  return {model, jit::tree_map([](const array& w) { return jit::zeros_like(w); }, model)};
}

array scaled(const array& pixels) {
  return jit::expand_dims(pixels.astype(jit::float32) / 255 - 0.3, -1);
}

array accuracy(const Model& model, const Dataset& data) {
  const auto of_batch = [&](const array& images) {
    return jit::argmax(logits(model, scaled(images)), -1);
  };
  return jit::mean(jit::map(of_batch, data.images.reshape(-1, 100, 28, 28)).ravel() == data.labels);
}

void train(int steps) {
  const Dataset data = read_fashion_mnist("train");
  const jit::function on_batch(
      [](const Training& now, const Dataset& all, const array& batch, const array& rate) {
        return step(now, scaled(all.images(batch)), all.labels(batch), rate);
      });
  const array key = jit::random::key(0);
  const auto batches = static_cast<int>(data.labels.size() / batch_size);
  Training training = start(key);
  array order;
  const auto began = std::chrono::steady_clock::now();
  for (int i = 0; i < steps; ++i) {
    const int first = i % batches * batch_size;
    if (first == 0)
      order = jit::random::permutation(jit::random::fold_in(key, 100 + i), data.labels.size());
    // The rate rises over the first steps, and then falls to 0.
    const double rate = 0.04 * std::min((i + 1) / 100.0, 1 - (static_cast<double>(i) / steps));
    training = on_batch(training, data, order(jit::slice(first, first + batch_size)),
                        jit::asarray(static_cast<float>(rate)));
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  fmt::print(
      "{} steps in {:.1f} s; test accuracy {:.2f}%\n", steps, took.count(),
      100 * jit::function(accuracy)(training.model, read_fashion_mnist("t10k")).item<double>());
}

}  // namespace

int main(int argc, char** argv) try {
  int steps = 0;
  const std::string_view given = argc > 1 ? argv[1] : "2811";
  if (argc > 2 || std::from_chars(given.begin(), given.end(), steps).ptr != given.end() ||
      steps < 1) {
    std::fputs("usage: conv_net [STEPS]\n", stderr);
    return 2;
  }
  train(steps);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
