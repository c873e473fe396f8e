#pragma once

#include <functional>

#include "model.h"

namespace gpt2 {

struct Sampling {
  std::int64_t most_tokens = 40;
  double temperature = 0;  ///< 0 always takes the likeliest token
  std::uint64_t seed = 0;
};

/// Continues a prompt of at least one token, and hands each new token to `take` until that is
/// false.
void generate(const Model& model, const std::vector<std::int64_t>& prompt, const Sampling& sampling,
              const std::function<bool(std::int64_t)>& take);

}  // namespace gpt2
