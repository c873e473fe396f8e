#include "model.h"

#include <cmath>
#include <numbers>

namespace gpt2 {
namespace {

using jit::keepdims, jit::newaxis, jit::none, jit::slice;

array dense(const Affine& layer, const array& x) {
  return jit::matmul(x, layer.weight) + layer.bias;
}

array normalized(const Affine& norm, const array& x, double epsilon) {
  const array centred = x - jit::mean(x, -1, keepdims);
  const array variance = jit::mean(centred * centred, -1, keepdims);
  return centred / jit::sqrt(variance + epsilon) * norm.weight + norm.bias;
}

array gelu(const array& x) {
  return 0.5 * x * (1 + jit::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

/// Without a memory, the tokens attend only to one another.
array attention(const Block& block, int heads, const array& x, const array& start, Memory* memory) {
  const std::int64_t length = x.shape()[0];
  const std::int64_t size = x.shape()[1] / heads;
  const auto by_head = [&](const array& part) {
    return part.reshape({length, heads, size}).transpose({1, 0, 2});
  };
  const auto [q, k, v] = jit::split<3>(dense(block.query_key_value, x), -1);
  Memory seen{by_head(k), by_head(v)};
  if (memory != nullptr) {
    memory->keys = jit::dynamic_update_slice(std::move(memory->keys), seen.keys, {0, start, 0});
    memory->values =
        jit::dynamic_update_slice(std::move(memory->values), seen.values, {0, start, 0});
    seen = *memory;
  }
  const array scores = jit::matmul(by_head(q), seen.keys.mT()) / std::sqrt(size);
  const array is_past =
      jit::arange(scores.shape()[2]) <= start + jit::arange(length)(slice(), newaxis);
  const array mixed =
      jit::matmul(jit::softmax(jit::where(is_past, scores, -jit::inf), -1), seen.values);
  return dense(block.attention_output, mixed.transpose({1, 0, 2}).reshape(x.shape()));
}

array states(const Model& model, const array& tokens, const array& start, Cache* cache) {
  array x = model.tokens(tokens) + model.positions(start + jit::arange(tokens.size()));
  for (std::size_t i = 0; i < model.blocks.size(); ++i) {
    const Block& block = model.blocks[i];
    x = x + attention(block, model.heads, normalized(block.attention_norm, x, model.epsilon), start,
                      cache != nullptr ? &cache->at(i) : nullptr);
    x = x + dense(block.contraction,
                  gelu(dense(block.expansion, normalized(block.mlp_norm, x, model.epsilon))));
  }
  return x;
}

array logits_of(const Model& model, const array& state) {
  return jit::matmul(normalized(model.final_norm, state, model.epsilon), model.tokens.T());
}

Model filled_in(const Model& outline, const std::vector<jit::variable>& weights) {
  auto next = weights.begin();
  return jit::tree_map([&](const array&) { return (next++)->value(); }, outline);
}

}  // namespace

array logits(const Model& model, const array& tokens) {
  return logits_of(model, states(model, tokens, 0, nullptr));
}

array loss(const Model& model, const array& tokens) {
  const array predicted = logits(model, tokens(slice(none, -1)));
  const array is_next = tokens(slice(1, none), newaxis) == jit::arange(predicted.shape()[1]);
  return -jit::where(is_next, jit::log_softmax(predicted, -1), 0).sum(-1).mean();
}

Cache empty_cache(const Model& model, std::int64_t capacity) {
  const jit::shape sizes{model.heads, capacity, model.tokens.shape()[1] / model.heads};
  Cache cache(model.blocks.size());
  for (Memory& memory : cache)
    memory = {jit::zeros(sizes, jit::float32), jit::zeros(sizes, jit::float32)};
  return cache;
}

std::pair<array, Cache> advance(const Model& model, Cache cache, const array& tokens,
                                const array& start) {
  const array all = states(model, tokens, start, &cache);
  return {logits_of(model, all(-1)), std::move(cache)};
}

Trainer::Trainer(Model model) {
  for (const array& weight : jit::leaves(model)) weights_.emplace_back(weight);
  outline_ = jit::tree_map([](const array&) { return array(0); }, std::exchange(model, {}));
  step_ = [outline = outline_, weights = weights_](const array& tokens, const array& rate) mutable {
    const auto [value, gradient] = jit::value_and_grad(loss)(filled_in(outline, weights), tokens);
    auto weight = weights.begin();
    for (const array& slope : jit::leaves(gradient)) (weight++)->assign_sub(rate * slope);
    return value;
  };
}

Model Trainer::model() const { return filled_in(outline_, weights_); }

}  // namespace gpt2
