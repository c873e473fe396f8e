// Continues a text with GPT-2. docs/gpt2.md describes it.
#include <cstdio>
#include <cstdlib>

#include <CLI/CLI.hpp>

#include "checkpoint.h"
#include "download.h"
#include "generate.h"
#include "tokenizer.h"

namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

fs::path public_model() {
  fs::path folder =
      fs::path(variable("XDG_CACHE_HOME", variable("HOME", ".") + "/.cache")) / "arrayjit-gpt2";
  gpt2::download(variable("HF_ENDPOINT", "https://huggingface.co"), folder);
  return folder;
}

}  // namespace

int main(int argc, char** argv) try {
  std::string prompt;
  std::string folder;
  gpt2::Sampling sampling;
  CLI::App app("Continues a text with GPT-2.");
  app.option_defaults()->always_capture_default();
  app.add_option("prompt", prompt, "the text to continue")->required();
  app.add_option("--model", folder, "a folder with a model; by default the 124M one is downloaded")
      ->check(CLI::ExistingDirectory);
  app.add_option("--tokens", sampling.most_tokens, "the most tokens to add")
      ->check(CLI::Range(0, 1 << 30));
  app.add_option("--temperature", sampling.temperature, "0 always takes the likeliest token")
      ->check(CLI::Range(0.0, 100.0));
  app.add_option("--seed", sampling.seed, "for a temperature above 0");
  CLI11_PARSE(app, argc, argv);

  const fs::path source = folder.empty() ? public_model() : fs::path(folder);
  const gpt2::Tokenizer tokenizer(source);
  std::vector<std::int64_t> tokens = tokenizer.encode(prompt);
  if (tokens.empty()) tokens = {tokenizer.end_of_text()};

  // The prompt is shown with the first token, so that a refusal prints nothing.
  gpt2::generate(gpt2::load_model(source), tokens, sampling, [&](std::int64_t token) {
    if (token == tokenizer.end_of_text()) return false;
    fmt::print("{}{}", std::exchange(prompt, {}), tokenizer.decode(token));
    std::fflush(stdout);
    return true;
  });
  fmt::print("{}\n", prompt);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "gpt2: %s\n", problem.what());
  return 1;
}
