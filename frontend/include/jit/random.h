// Random numbers as pure functions of a key, on JAX's threefry streams. The same key gives the same
// numbers, eagerly and compiled and at any thread count; split a key to get fresh ones. The
// functions at the end take no key, as NumPy's do, and split one that the process keeps.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>

#include <jit/array.h>
#include <jit/settings.h>

namespace jit::random {

/// The key for an integer seed: two uint32 words.
array key(const operand& seed);

/// `count` independent keys, as the rows of one array.
array split(const operand& key, const dim& count = 2);

/// `Count` independent keys: `auto [a, b] = split<2>(key);`
template <std::size_t Count>
std::array<array, Count> split(const operand& key) {
  const array rows = random::split(key, Count);
  std::array<array, Count> keys;
  for (std::size_t i = 0; i < Count; ++i) keys[i] = rows[i];
  return keys;
}

/// A new key that depends on `key` and on an integer, such as a step number.
array fold_in(const operand& key, const operand& data);

/// Uniformly random bits, in an unsigned type.
array bits(const operand& key, const shape& sizes = {}, dtype type = uint64);

/// Floats drawn uniformly from [low, high).
array uniform(const operand& key, const shape& sizes = {}, dtype type = default_float(),
              const operand& low = 0.0, const operand& high = 1.0);

/// Real or complex numbers from the normal distribution with mean 0 and variance 1.
array normal(const operand& key, const shape& sizes = {}, dtype type = default_float());

/// Floats from the exponential distribution with mean 1.
array exponential(const operand& key, const shape& sizes = {}, dtype type = default_float());

/// Floats from the standard Gumbel distribution.
array gumbel(const operand& key, const shape& sizes = {}, dtype type = default_float());

/// Integers drawn uniformly from the part of [low, high) that `type` can hold.
array randint(const operand& key, const shape& sizes, const operand& low, const operand& high,
              dtype type = int64);

/// Bools that are true with probability `p`. The shape is `p`'s unless given.
array bernoulli(const operand& key, const operand& p, const shape& sizes);
array bernoulli(const operand& key, const operand& p = 0.5);

/// Positions along `axis`, drawn with the probabilities `softmax(logits, axis)`. The shape is that
/// of the other axes, or a given one that they broadcast to.
array categorical(const operand& key, const operand& logits, int axis, const shape& sizes);
array categorical(const operand& key, const operand& logits, int axis = -1);

/// `x` shuffled along `axis`, or `arange(x)` shuffled if `x` is an integer.
array permutation(const operand& key, const operand& x, int axis = 0);

/// Entries of `x` along `axis`, or of `arange(x)`, drawn evenly or in proportion to `p`.
array choice(const operand& key, const operand& x, const shape& sizes = {}, bool replace = true,
             const std::optional<array>& p = none, int axis = 0);

// Without a key. Each call draws fresh numbers, and so does each run of a function that makes one.

/// Restarts the numbers that are drawn without a key, for every thread.
void seed(std::int64_t number, detail::here where = detail::here::current());

/// Fresh floats drawn uniformly from [0, 1).
array rand(const shape& sizes = {}, dtype type = default_float(),
           detail::here where = detail::here::current());

/// Fresh real or complex numbers from the normal distribution with mean 0 and variance 1.
array randn(const shape& sizes = {}, dtype type = default_float(),
            detail::here where = detail::here::current());

/// Fresh floats drawn uniformly from [low, high).
array uniform(const operand& low, const operand& high, const shape& sizes);

/// Fresh floats from the normal distribution with this mean and standard deviation.
array normal(const operand& mean, const operand& deviation, const shape& sizes);

/// Fresh int64 integers drawn uniformly from [low, high).
array randint(const operand& low, const operand& high, const shape& sizes);

/// `x` freshly shuffled along its first axis, or `arange(x)` if `x` is an integer.
array permutation(const operand& x);

// Without these two, the `{}` in `normal(0, 1, {})` would pass for the dtype of a call with a key.

/// Fresh floats drawn uniformly from [low, high).
inline array uniform(const operand& low, const operand& high, std::initializer_list<dim> sizes) {
  return uniform(low, high, shape(sizes));
}

/// Fresh floats from the normal distribution with this mean and standard deviation.
inline array normal(const operand& mean, const operand& deviation,
                    std::initializer_list<dim> sizes) {
  return normal(mean, deviation, shape(sizes));
}

}  // namespace jit::random
