// A classifier of 28 x 28 images: two convolutions with pools, and two dense layers.
#pragma once

#include <jit/jit.h>

namespace conv_net {

using jit::array;

struct Model {
  array filters1, bias1, filters2, bias2, weights3, bias3, weights4, bias4;
};
JIT_TREE(Model, filters1, bias1, filters2, bias2, weights3, bias3, weights4, bias4);

struct Training {
  Model model, velocity;
};
JIT_TREE(Training, model, velocity);

inline array block(const array& x, const array& filters, const array& bias) {
  const array y = jit::conv2d(x, filters, {.padding = "same", .channels_last = true}) + bias;
  return jit::maximum(jit::max_pool2d(y, 2, {.channels_last = true}), 0);
}

/// `images` is [batch, 28, 28, 1].
inline array logits(const Model& model, const array& images) {
  const array features =
      block(block(images, model.filters1, model.bias1), model.filters2, model.bias2);
  const array hidden =
      jit::matmul(features.reshape(images.dim(0), -1), model.weights3) + model.bias3;
  return jit::matmul(jit::maximum(hidden, 0), model.weights4) + model.bias4;
}

inline array loss(const Model& model, const array& images, const array& labels) {
  const array is_label = jit::expand_dims(labels, 1) == jit::arange(10);
  return -jit::sum(jit::where(is_label, jit::log_softmax(logits(model, images)), 0)) /
         labels.size();
}

/// Gradient descent with momentum.
inline Training step(const Training& now, const array& images, const array& labels,
                     const array& rate) {
  const Model velocity = jit::tree_map([](const array& v, const array& g) { return 0.9 * v + g; },
                                       now.velocity, jit::grad(loss)(now.model, images, labels));
  return {jit::tree_map([&](const array& w, const array& v) { return w - rate * v; }, now.model,
                        velocity),
          velocity};
}

}  // namespace conv_net
