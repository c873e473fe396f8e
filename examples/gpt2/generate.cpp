#include "generate.h"

namespace gpt2 {

void generate(const Model& model, const std::vector<std::int64_t>& prompt, const Sampling& sampling,
              const std::function<bool(std::int64_t)>& take) {
  const std::int64_t longest = model.positions.shape()[0];
  if (sampling.most_tokens > longest - std::ssize(prompt)) {
    throw std::length_error(
        fmt::format("a prompt of {} tokens and {} more pass the model's limit of {}; shorten one",
                    prompt.size(), sampling.most_tokens, longest));
  }
  const std::int64_t end = std::ssize(prompt) + sampling.most_tokens;
  const jit::function step(advance);  // compiles twice: for the prompt, and for one token
  const array key = jit::random::key(sampling.seed);
  Cache cache = empty_cache(model, end);
  array tokens = jit::asarray(prompt);
  for (std::int64_t position = std::ssize(prompt); position < end; ++position) {
    array next;
    std::tie(next, cache) = step(model, std::exchange(cache, {}), tokens, position - tokens.size());
    if (sampling.temperature > 0) {
      const array scaled = (next - next.max()).astype(jit::float64) / sampling.temperature;
      tokens = jit::random::categorical(jit::random::fold_in(key, position), scaled).reshape({1});
    } else {
      tokens = jit::argmax(next).reshape({1});
    }
    if (!take(tokens.item<std::int64_t>())) return;
  }
}

}  // namespace gpt2
