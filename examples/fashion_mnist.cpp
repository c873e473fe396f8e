// Trains a 784-128-10 classifier on Fashion-MNIST with Adam. The whole step, from picking the batch
// to updating the weights, is one jit::function.
//
// usage: fashion_mnist [EPOCHS]       FASHION_MNIST_DIR names the folder with the four .gz files
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

#include <jit/jit.h>

#include "idx_file.h"

namespace {

using jit::array;

constexpr int pixels = 28 * 28;
constexpr int hidden = 128;
constexpr int classes = 10;
constexpr int batch_size = 128;

struct Dataset {
  array images, labels;
};
JIT_TREE(Dataset, images, labels);

struct Model {
  array w1, b1, w2, b2;
};
JIT_TREE(Model, w1, b1, w2, b2);

struct Training {
  Model model, mean, variance;  // the last two are Adam's running moments of the gradient
  array steps, loss_sum;
};
JIT_TREE(Training, model, mean, variance, steps, loss_sum);

Dataset load(const std::string& part) {
  const char* setting = std::getenv("FASHION_MNIST_DIR");
  const std::filesystem::path folder =
      setting != nullptr ? setting : "/usr/share/datasets/fashion-mnist";
  return {read_idx(folder / (part + "-images-idx3-ubyte.gz")).reshape(-1, pixels),
          read_idx(folder / (part + "-labels-idx1-ubyte.gz"))};
}

Training start(const array& key) {
  const auto [first, second] = jit::random::split<2>(key);
  const Model model{
      jit::random::normal(first, {pixels, hidden}, jit::float32) * std::sqrt(2.0 / pixels),
      jit::zeros({hidden}, jit::float32),
      jit::random::normal(second, {hidden, classes}, jit::float32) * std::sqrt(2.0 / hidden),
      jit::zeros({classes}, jit::float32)};
  const Model zeros = jit::tree_map([](const array& w) { return jit::zeros_like(w); }, model);
  return {model, zeros, zeros, jit::asarray(0.0F), jit::asarray(0.0F)};
}

array logits(const Model& model, const array& images) {
  const array x = images.astype(jit::float32) / 255;
  return jit::matmul(jit::maximum(jit::matmul(x, model.w1) + model.b1, 0), model.w2) + model.b2;
}

array loss(const Model& model, const array& images, const array& labels) {
  const array is_label = labels(jit::slice(), jit::newaxis) == jit::arange(classes);
  return -jit::mean(jit::sum(jit::where(is_label, jit::log_softmax(logits(model, images)), 0), -1));
}

Training adam_step(const Training& now, const Dataset& data, const array& batch) {
  constexpr double rate = 1e-3, beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8;
  const auto [value, gradient] =
      jit::value_and_grad(loss)(now.model, data.images(batch), data.labels(batch));
  const array steps = now.steps + 1;
  const Model mean =
      jit::tree_map([](const array& m, const array& g) { return beta1 * m + (1 - beta1) * g; },
                    now.mean, gradient);
  const Model variance =
      jit::tree_map([](const array& v, const array& g) { return beta2 * v + (1 - beta2) * g * g; },
                    now.variance, gradient);
  const array step_size =
      rate * jit::sqrt(1 - jit::pow(beta2, steps)) / (1 - jit::pow(beta1, steps));
  const Model model =
      jit::tree_map([&](const array& w, const array& m,
                        const array& v) { return w - step_size * m / (jit::sqrt(v) + epsilon); },
                    now.model, mean, variance);
  return {model, mean, variance, steps, now.loss_sum + value};
}

array accuracy(const Model& model, const Dataset& data) {
  return jit::mean(jit::argmax(logits(model, data.images), -1) == data.labels);
}

void train(int epochs) {
  const Dataset data = load("train");
  const Dataset test = load("t10k");
  const jit::function step(adam_step);
  Training training = start(jit::random::key(0));

  std::vector<std::int32_t> order(data.labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 generator(0);  // NOLINT(bugprone-random-generator-seed): runs are to be repeatable
  const std::size_t batches = order.size() / batch_size;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const auto began = std::chrono::steady_clock::now();
    std::shuffle(order.begin(), order.end(), generator);
    training.loss_sum = jit::asarray(0.0F);
    for (std::size_t i = 0; i < batches; ++i) {
      training =
          step(training, data, jit::asarray(std::span(order).subspan(i * batch_size, batch_size)));
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    fmt::print("epoch {}: loss {:.4f}, {:.3f} s\n", epoch,
               training.loss_sum.item<double>() / batches, took.count());
    std::fflush(stdout);
  }
  fmt::print("test accuracy {:.2f}%\n",
             100 * jit::function(accuracy)(training.model, test).item<double>());
}

}  // namespace

int main(int argc, char** argv) try {
  int epochs = 5;
  const std::string_view given = argc > 1 ? argv[1] : "5";
  if (argc > 2 || std::from_chars(given.begin(), given.end(), epochs).ptr != given.end() ||
      epochs < 1) {
    std::fputs("usage: fashion_mnist [EPOCHS]\n", stderr);
    return 2;
  }
  train(epochs);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
