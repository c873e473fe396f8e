// A 784-128-10 classifier of Fashion-MNIST, whose batches the ranks of a group divide among them.
#pragma once

#include <cmath>

#include <jit/jit.h>

#include "idx_file.h"

namespace classifier {

using jit::array;

constexpr int pixels = 28 * 28;
constexpr int hidden = 128;
constexpr int classes = 10;

struct Model {
  array w1, b1, w2, b2;
};
JIT_TREE(Model, w1, b1, w2, b2);

inline Dataset load(const std::string& part) {
  const auto [images, labels] = read_fashion_mnist(part);
  return {images.reshape(-1, pixels), labels};
}

inline Model initial_model(const array& key) {
  const auto [first, second] = jit::random::split<2>(key);
  return {jit::random::normal(first, {pixels, hidden}, jit::float32) * std::sqrt(2.0 / pixels),
          jit::zeros({hidden}, jit::float32),
          jit::random::normal(second, {hidden, classes}, jit::float32) * std::sqrt(2.0 / hidden),
          jit::zeros({classes}, jit::float32)};
}

inline array logits(const Model& model, const array& images) {
  const array x = images.astype(jit::float32) / 255;
  return jit::matmul(jit::maximum(jit::matmul(x, model.w1) + model.b1, 0), model.w2) + model.b2;
}

/// The mean loss of the examples that `batch` picks, and its gradient. Each rank takes a share.
inline std::pair<array, Model> loss_and_gradient(const Model& model, const Dataset& data,
                                                 const array& batch,
                                                 const jit::distributed::group& world) {
  const array own = batch(jit::slice(world.rank(), jit::none, world.size()));
  const array is_label = data.labels(own)(jit::slice(), jit::newaxis) == jit::arange(classes);
  const auto share_of_loss = [&](const Model& m) {
    return -jit::sum(jit::where(is_label, jit::log_softmax(logits(m, data.images(own))), 0)) /
           batch.size();
  };
  return all_sum(jit::value_and_grad(share_of_loss)(model), world);
}

}  // namespace classifier
