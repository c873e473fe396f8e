// The GPT-2 example, on the model in the folder that GPT2_MODEL names.
#include "examples/gpt2/checkpoint.h"
#include "workload.h"

namespace {

using namespace gpt2;

constexpr std::int64_t capacity = 160;
constexpr double rate = 1e-4;

Model model() {
  const char* folder = std::getenv("GPT2_MODEL");
  if (folder == nullptr) throw std::runtime_error("GPT2_MODEL names no folder");
  return load_model(folder);
}

/// A model that keeps its cache from call to call.
struct Reader {
  Model weights = model();
  Cache cache = empty_cache(weights, capacity);
  decltype(jit::function(advance)) step = advance;

  array read(const array& tokens, std::int64_t start) {
    array next;
    std::tie(next, cache) = step(weights, std::move(cache), tokens, start);
    return next;
  }
};

Call prompt(const Arrays& in) {
  return Call([reader = std::make_shared<Reader>()](
                  const array& tokens) { return reader->read(tokens, 0); },
              in.at(0));
}

/// The tokens after the prompt are given, so that a near tie cannot send contenders apart.
Call decode(const Arrays& in) {
  const auto reader = std::make_shared<Reader>();
  reader->read(in.at(0), 0);
  const auto one_by_one = [reader, start = in.at(0).size()](const array& tokens) {
    Arrays all;
    for (std::int64_t i = 0; i < tokens.size(); ++i)
      all.push_back(reader->read(tokens(jit::slice(i, i + 1)), start + i));
    return all;
  };
  return Call(one_by_one, in.at(1));
}

/// Its results are the loss and a bias of the first block, whose gradient passes through all.
Call train(const Arrays& in) {
  const auto trainer = std::make_shared<Trainer>(model());
  const auto step = [trainer](const array& tokens) {
    const array value = trainer->step(tokens, rate);
    return Arrays{value, trainer->model().blocks.front().attention_norm.bias};
  };
  return Call(step, in.at(0));
}

}  // namespace

std::vector<Workloads> families() {
  return {{{"gpt2_prompt", prompt}, {"gpt2_decode", decode}, {"gpt2_train", train}}};
}
