// GPT-2, as in Radford et al., "Language Models are Unsupervised Multitask Learners" (2019).
#pragma once

#include <vector>

#include <jit/jit.h>

namespace gpt2 {

using jit::array;

/// The parameters of a dense layer, or of a layer norm.
struct Affine {
  array weight, bias;
};
JIT_TREE(Affine, weight, bias);

struct Block {
  Affine attention_norm, query_key_value, attention_output, mlp_norm, expansion, contraction;
};
JIT_TREE(Block, attention_norm, query_key_value, attention_output, mlp_norm, expansion,
         contraction);

struct Model {
  array tokens;     ///< vocabulary by width; it also turns the last state into logits
  array positions;  ///< longest text by width
  std::vector<Block> blocks;
  Affine final_norm;
  int heads = 1;
  double epsilon = 1e-5;
};
JIT_TREE(Model, tokens, positions, blocks, final_norm, heads, epsilon);

/// What one block has seen so far. Both are heads by capacity by the size of a head.
struct Memory {
  array keys, values;
};
JIT_TREE(Memory, keys, values);

using Cache = std::vector<Memory>;

/// After each of a text's tokens, the logits of the next.
array logits(const Model& model, const array& tokens);

/// The mean cross-entropy of each token but the first, given those before it.
array loss(const Model& model, const array& tokens);

Cache empty_cache(const Model& model, std::int64_t capacity);

/// Reads `tokens`, which stand at `start` and after, into the cache. Gives the logits that follow
/// the last of them. Compiled, it writes into a cache that is moved in.
std::pair<array, Cache> advance(const Model& model, Cache cache, const array& tokens,
                                const array& start);

/// Gradient descent on a model's weights, in place.
class Trainer {
 public:
  explicit Trainer(Model model);

  /// Returns the loss before the step.
  array step(const array& tokens, double rate) { return step_(tokens, rate); }
  [[nodiscard]] Model model() const;

 private:
  Model outline_;  ///< with a zero for each weight
  std::vector<jit::variable> weights_;
  jit::function<array(const array&, const array&)> step_;
};

}  // namespace gpt2
