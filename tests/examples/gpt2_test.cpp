#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

#include <nlohmann/json.hpp>

#include "examples/gpt2/checkpoint.h"
#include "examples/gpt2/download.h"
#include "examples/gpt2/generate.h"
#include "examples/gpt2/tokenizer.h"
#include "tests/support/catch.h"

namespace {

namespace fs = std::filesystem;
using namespace gpt2;
using Named = std::map<std::string, array>;
using Tokens = std::vector<std::int64_t>;
using Vector = std::vector<double>;

constexpr std::int64_t vocabulary = 37, longest = 16, width = 12, heads = 3, blocks = 2;

/// A folder with a tiny random model, in the files of the real one.
struct Checkpoint {
  Checkpoint() {
    fs::create_directories(folder);
    const auto add = [&](const std::string& name, const jit::shape& sizes) {
      named[name] = 0.4F * jit::random::normal(jit::random::key(named.size()), sizes, jit::float32);
    };
    const auto affine = [&](const std::string& name, const jit::shape& sizes) {
      add(name + ".weight", sizes);
      add(name + ".bias", sizes.back());
    };
    add("wte.weight", {vocabulary, width});
    add("wpe.weight", {longest, width});
    affine("ln_f", width);
    for (const std::string block : {"h.0.", "h.1."}) {
      affine(block + "ln_1", width);
      affine(block + "ln_2", width);
      affine(block + "attn.c_attn", {width, 3 * width});
      affine(block + "attn.c_proj", {width, width});
      affine(block + "mlp.c_fc", {width, 4 * width});
      affine(block + "mlp.c_proj", {4 * width, width});
    }
  }
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint() { fs::remove_all(folder); }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(folder / name) << text;
  }

  [[nodiscard]] Model load() const {
    write("config.json", config.dump());
    jit::save_named(folder / "model.safetensors", named);
    return load_model(folder);
  }

  fs::path folder = fs::temp_directory_path() / fmt::format("gpt2-test-{}", getpid());
  Named named;
  nlohmann::json config = {{"vocab_size", vocabulary}, {"n_positions", longest},
                           {"n_embd", width},          {"n_head", heads},
                           {"n_layer", blocks},        {"n_inner", nullptr}};
};

/// The model in plain loops over doubles, a token at a time.
class Reference {
 public:
  explicit Reference(const Named& named) {
    for (const auto& [name, values] : named) w_[name] = values.to_vector<double>();
  }

  Vector next(std::int64_t token) {
    Vector x(width);
    for (int i = 0; i < width; ++i)
      x[i] = w_["wte.weight"][(token * width) + i] +
             w_["wpe.weight"][(std::ssize(seen_["h.0."]) * width) + i];
    const auto add = [&](const Vector& more) {
      std::ranges::transform(x, more, x.begin(), std::plus());
    };
    for (const std::string block : {"h.0.", "h.1."}) {
      seen_[block].push_back(dense(block + "attn.c_attn", norm(block + "ln_1", x)));
      add(dense(block + "attn.c_proj", attend(seen_[block])));
      Vector hidden = dense(block + "mlp.c_fc", norm(block + "ln_2", x));
      for (double& h : hidden)
        h *= (1 + std::tanh(0.7978845608028654 * (h + (0.044715 * h * h * h)))) / 2;
      add(dense(block + "mlp.c_proj", hidden));
    }
    x = norm("ln_f", x);
    Vector result(vocabulary);
    for (int i = 0; i < vocabulary; ++i)
      result[i] = std::inner_product(x.begin(), x.end(), &w_["wte.weight"][i * width], 0.0);
    return result;
  }

 private:
  Vector dense(const std::string& name, const Vector& x) {
    Vector y = w_[name + ".bias"];
    for (std::size_t i = 0; i < x.size() * y.size(); ++i)
      y[i % y.size()] += x[i / y.size()] * w_[name + ".weight"][i];
    return y;
  }

  Vector norm(const std::string& name, Vector x) {
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / width;
    for (double& each : x) each -= mean;
    const double deviation =
        std::sqrt((std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / width) + 1e-5);
    for (int i = 0; i < width; ++i)
      x[i] = (x[i] / deviation * w_[name + ".weight"][i]) + w_[name + ".bias"][i];
    return x;
  }

  /// Each of `seen` is a query, a key and a value.
  static Vector attend(const std::vector<Vector>& seen) {
    constexpr std::int64_t size = width / heads;
    Vector mixed(width);
    for (std::int64_t first = 0; first < width; first += size) {
      const double* query = &seen.back()[first];
      double total = 0;
      for (const Vector& past : seen) {
        const double weight = std::exp(
            std::inner_product(query, query + size, &past[width + first], 0.0) / std::sqrt(size));
        total += weight;
        for (std::int64_t i = first; i < first + size; ++i)
          mixed[i] += weight * past[(2 * width) + i];
      }
      for (std::int64_t i = first; i < first + size; ++i) mixed[i] /= total;
    }
    return mixed;
  }

  std::map<std::string, Vector> w_;
  std::map<std::string, std::vector<Vector>> seen_;
};

double distance(const array& x, const Vector& expected) {
  return jit::abs(x - jit::asarray(expected)).max().item<double>();
}

template <class Action>
bool fails_with(const Action& action, std::string_view cause) try {
  action();
  return false;
} catch (const std::exception& problem) {
  return std::string_view(problem.what()).find(cause) != std::string_view::npos;
}

Tokens text() { return {5, 36, 0, 17, 17, 2, 30, 8, 21}; }

Tokens generated(const Model& model, const Sampling& sampling) {
  Tokens tokens;
  generate(model, text(), sampling, [&](std::int64_t token) {
    tokens.push_back(token);
    return true;
  });
  return tokens;
}

}  // namespace

TEST_CASE(
    "GPT-2's logits are those of plain loops, at once or through a cache that stays in place") {
  const Checkpoint checkpoint;
  const Model model = checkpoint.load();
  const array tokens = jit::asarray(text());
  const array at_once = jit::function(logits)(model, tokens);
  Reference reference(checkpoint.named);
  std::vector<Vector> expected;
  for (const std::int64_t token : text()) expected.push_back(reference.next(token));
  for (int i = 0; i < tokens.size(); ++i) CHECK(distance(at_once(i), expected[i]) < 1e-5);

  const jit::function step(advance);
  Cache cache = empty_cache(model, 11);
  const float* keys = cache.back().keys.span<float>().data();
  for (int start = 0, end = 4; end <= tokens.size(); start = end++) {
    array next;
    std::tie(next, cache) =
        step(model, std::exchange(cache, {}), tokens(jit::slice(start, end)), start);
    CHECK(distance(next, expected[end - 1]) < 1e-5);
    CHECK(cache.back().keys.span<float>().data() == keys);
  }
}

TEST_CASE("GPT-2 continues with the likeliest tokens, or draws them by a seed") {
  const Checkpoint checkpoint;
  const Model model = checkpoint.load();
  Reference reference(checkpoint.named);
  Vector next;
  for (const std::int64_t token : text()) next = reference.next(token);
  const Tokens greedy = generated(model, {7});
  REQUIRE(greedy.size() == 7);
  for (const std::int64_t token : greedy) {
    CHECK(token == std::ranges::max_element(next) - next.begin());
    next = reference.next(token);
  }
  CHECK(generated(model, {7, 1e-9, 3}) == greedy);
  CHECK(generated(model, {7, 5, 1}) == generated(model, {7, 5, 1}));
  CHECK(generated(model, {7, 5, 1}) != generated(model, {7, 5, 2}));
  CHECK(fails_with([&] { generated(model, {8}); },
                   "9 tokens and 8 more pass the model's limit of 16"));
}

TEST_CASE("a training step of GPT-2 lowers the loss by the rate times the squared gradient") {
  const Model before = Checkpoint().load();
  const array tokens = jit::asarray(text());
  constexpr double rate = 1e-3;
  Trainer trainer(before);
  const auto first = trainer.step(tokens, rate).item<double>();
  const auto moved =
      jit::tree_map([](const array& a, const array& b) { return jit::square(a - b).sum(); }, before,
                    trainer.model());
  const double predicted = jit::stack(jit::leaves(moved)).sum().item<double>() / rate;
  CHECK(std::abs(((first - trainer.step(tokens, rate).item<double>()) / predicted) - 1) < 0.02);
}

TEST_CASE("a checkpoint may have a prefix and 16-bit weights, and its faults are named") {
  Checkpoint checkpoint;
  const Named plain = std::exchange(checkpoint.named, {});
  for (const auto& [name, values] : plain)
    checkpoint.named["transformer." + name] = values.astype(jit::float16);
  CHECK(jit::array_equal(checkpoint.load().tokens,
                         plain.at("wte.weight").astype(jit::float16).astype(jit::float32))
            .item<bool>());

  const auto load = [&] { static_cast<void>(checkpoint.load()); };
  checkpoint.config["n_layer"] = 3;
  CHECK(fails_with(load, "has no h.2.ln_1.weight"));
  checkpoint.config["vocab_size"] = 40;
  CHECK(fails_with(load, "config.json implies (40, 12)"));
  checkpoint.config["n_head"] = 5;
  CHECK(fails_with(load, "n_head must divide n_embd"));
  checkpoint.config["activation_function"] = "relu";
  CHECK(fails_with(load, R"(activation_function must be "gelu_new")"));
  CHECK(fails_with([&] { load_model(checkpoint.folder / "absent"); }, "config.json: No such file"));
}

TEST_CASE("the tokenizer merges by rank within words, however its files were saved") {
  const Checkpoint checkpoint;
  for (const auto& [mark, end] : {std::pair("", "\n"), {"\xef\xbb\xbf", "\r\n"}}) {
    checkpoint.write(
        "vocab.json",
        mark + std::string(R"({"a": 0, "b": 1, "Ġ": 2, "ab": 3, "bb": 4, "Ġa": 5, "'": 6, "s": 7,
        "'s": 8, "Ã": 9, "©": 10, "Ã©": 11, "Ċ": 12, "aĠ": 13, "<|endoftext|>": 14})"));
    checkpoint.write(
        "merges.txt",
        fmt::format("{0}#version: 0.2{1}a Ġ{1}b b{1}a b{1}Ġ a{1}' s{1}Ã ©{1}", mark, end));
    const Tokenizer tokenizer(checkpoint.folder);
    const std::string sample = "abbb ab's  aé\n";
    const Tokens tokens = tokenizer.encode(sample);
    CHECK(tokens == Tokens{0, 4, 1, 2, 3, 8, 2, 5, 11, 12});
    std::string again;
    for (const std::int64_t token : tokens) again += tokenizer.decode(token);
    CHECK(again == sample);
    CHECK(tokenizer.end_of_text() == 14);
    CHECK(tokenizer.encode("a a") == Tokens{0, 5});
    CHECK(fails_with([&] { return tokenizer.encode("a\xff"); }, "UTF-8"));
    CHECK(fails_with([&] { return tokenizer.encode("c"); }, R"(no token for "c")"));
  }
}

TEST_CASE("a download that fails leaves no file, and goes on from there") {
  const Checkpoint checkpoint;
  const std::string served = "openai-community/gpt2/resolve/main/";
  fs::create_directories(checkpoint.folder / served);
  for (const char* name : {"config.json", "vocab.json", "merges.txt"})
    checkpoint.write(served + name, name);
  const fs::path into = checkpoint.folder / "copy";
  const auto fetch = [&] { download("file://" + checkpoint.folder.string(), into); };
  CHECK(fails_with(fetch, "model.safetensors"));
  CHECK(std::distance(fs::directory_iterator(into), {}) == 3);

  checkpoint.write(served + "model.safetensors", "weights");
  fs::remove(checkpoint.folder / served / "config.json");
  fetch();
  CHECK(fs::file_size(into / "model.safetensors") == 7);
}
