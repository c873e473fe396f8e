// Random numbers as pure functions of a key, on JAX's threefry streams. The same key gives the same
// numbers, eagerly and compiled and at any thread count; split a key to get fresh ones.
#pragma once

#include <array>

#include <jit/array.h>

namespace jit::random {

/// The key for an integer seed: two uint32 words.
array key(const operand& seed);

/// `count` independent keys, as the rows of one array.
array split(const operand& key, std::int64_t count = 2);

/// `Count` independent keys: `auto [a, b] = split<2>(key);`
template <std::size_t Count>
std::array<array, Count> split(const operand& key) {
  const array rows = split(key, Count);
  std::array<array, Count> keys;
  for (std::size_t i = 0; i < Count; ++i) keys[i] = rows[i];
  return keys;
}

/// A new key that depends on `key` and on an integer, such as a step number.
array fold_in(const operand& key, const operand& data);

/// Uniformly random bits, in an unsigned type.
array bits(const operand& key, const shape& sizes = {}, dtype type = uint64);

/// Floats drawn uniformly from [low, high).
array uniform(const operand& key, const shape& sizes = {}, dtype type = float64,
              const operand& low = 0.0, const operand& high = 1.0);

/// Floats from the standard normal distribution.
array normal(const operand& key, const shape& sizes = {}, dtype type = float64);

/// Integers drawn uniformly from [low, high), as int32 or int64.
array randint(const operand& key, const shape& sizes, const operand& low, const operand& high,
              dtype type = int64);

/// Bools that are true with probability `p`. The shape is `p`'s unless given.
array bernoulli(const operand& key, const operand& p, const shape& sizes);
array bernoulli(const operand& key, const operand& p = 0.5);

}  // namespace jit::random
