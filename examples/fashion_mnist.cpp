// Trains a 784-128-10 classifier on Fashion-MNIST with Adam. The whole step, from picking the batch
// to updating the weights, is one jit::function. Under mpirun, the ranks share each batch.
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

#include "classifier.h"
#ifdef WITH_MPI
#include <jit/distributed.h>
#endif

namespace {

using namespace classifier;
using jit::distributed::group;

constexpr int batch_size = 128;

struct Training {
  Model model, mean, variance;  // the last two are Adam's running moments of the gradient
  array steps, loss_sum;
};
JIT_TREE(Training, model, mean, variance, steps, loss_sum);

Training start(const array& key) {
  const Model model = initial_model(key);
  const Model zeros = jit::tree_map([](const array& w) { return jit::zeros_like(w); }, model);
  return {model, zeros, zeros, jit::asarray(0.0F), jit::asarray(0.0F)};
}

Training adam_step(const Training& now, const Dataset& data, const array& batch,
                   const group& world) {
  constexpr double rate = 1e-3, beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8;
  const auto [value, gradient] = loss_and_gradient(now.model, data, batch, world);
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

void train(int epochs, const group& world) {
  const Dataset data = load("train");
  const Dataset test = load("t10k");
  const jit::function step([&](const Training& now, const Dataset& all, const array& batch) {
    return adam_step(now, all, batch, world);
  });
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
    if (world.rank() != 0) continue;
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
    fmt::print("epoch {}: loss {:.4f}, {:.3f} s\n", epoch,
               training.loss_sum.item<double>() / batches, took.count());
    std::fflush(stdout);
  }
  if (world.rank() != 0) return;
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
#ifdef WITH_MPI
  train(epochs, jit::distributed::init());
#else
  train(epochs, group());
#endif
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
