#include "checkpoint.h"

#include "files.h"

namespace gpt2 {
namespace {

struct Settings {
  std::int64_t vocabulary, positions, width, hidden;
  int blocks, heads;
  double epsilon;
};

Settings read_settings(std::istream& file) {
  const nlohmann::json config = nlohmann::json::parse(file);
  // A model that differs in one of these would load, and then give other answers.
  const nlohmann::json required = {{"model_type", "gpt2"},
                                   {"activation_function", "gelu_new"},
                                   {"scale_attn_weights", true},
                                   {"scale_attn_by_inverse_layer_idx", false},
                                   {"tie_word_embeddings", true}};
  for (const auto& [key, value] : required.items()) {
    if (config.value(key, value) != value)
      throw std::runtime_error(
          fmt::format("{} must be {}, not {}", key, value.dump(), config[key].dump()));
  }
  const auto count = [&](const char* key) {
    const int value = config.at(key);
    if (value < 1) throw std::runtime_error(fmt::format("{} must be positive, not {}", key, value));
    return value;
  };
  const std::int64_t width = count("n_embd");
  if (width % count("n_head") != 0) throw std::runtime_error("n_head must divide n_embd");
  const bool has_hidden = config.contains("n_inner") && !config["n_inner"].is_null();
  return {count("vocab_size"),
          count("n_positions"),
          width,
          has_hidden ? count("n_inner") : 4 * width,
          count("n_layer"),
          count("n_head"),
          config.value("layer_norm_epsilon", 1e-5)};
}

}  // namespace

Model load_model(const std::filesystem::path& folder) {
  const auto [vocabulary, positions, width, hidden, blocks, heads, epsilon] =
      read_file(folder / "config.json", read_settings);
  const std::filesystem::path path = folder / "model.safetensors";
  const std::map<std::string, array> named = jit::load_named(path);
  // The original has none, and a model that `transformers` saved has this one.
  const std::string prefix = named.contains("wte.weight") ? "" : "transformer.";

  const auto take = [&](const std::string& name, const jit::shape& sizes) {
    const auto found = named.find(prefix + name);
    if (found == named.end())
      throw std::runtime_error(fmt::format("{} has no {}", path.string(), name));
    if (found->second.shape() != sizes) {
      throw std::runtime_error(fmt::format("{} in {} has shape {}, but config.json implies {}",
                                           name, path.string(), found->second.shape(), sizes));
    }
    return found->second.astype(jit::float32);
  };
  const auto affine = [&](const std::string& name, const jit::shape& sizes) -> Affine {
    return {take(name + ".weight", sizes), take(name + ".bias", sizes.back())};
  };

  Model model{take("wte.weight", {vocabulary, width}),
              take("wpe.weight", {positions, width}),
              {},
              affine("ln_f", width),
              heads,
              epsilon};
  for (int i = 0; i < blocks; ++i) {
    const std::string block = fmt::format("h.{}.", i);
    model.blocks.push_back(
        {affine(block + "ln_1", width), affine(block + "attn.c_attn", {width, 3 * width}),
         affine(block + "attn.c_proj", {width, width}), affine(block + "ln_2", width),
         affine(block + "mlp.c_fc", {width, hidden}),
         affine(block + "mlp.c_proj", {hidden, width})});
  }
  return model;
}

}  // namespace gpt2
