// Runs one workload for compare.py or compare_on_gpu.py.
//
// usage: PROGRAM cpu|cuda WORKLOAD FOLDER [OPTION | Google Benchmark's flags]
//
// FOLDER holds the inputs, as `in0.npy`, `in1.npy` and so on. Without an option, results go to
// `out0.npy` and so on, to be checked, and later calls are timed. An option prints one thing:
//
//     --first_call     the first call's microseconds
//     --first_result   those from the start of `main` to the end of that call
//     --workspace      the bytes of temporary memory, or nothing for eager code
//     --ptx TARGET     the code for a GPU such as sm_90
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "workload.h"

namespace {

namespace fs = std::filesystem;

Arrays read_inputs(const fs::path& folder) {
  Arrays inputs;
  const auto next = [&] { return folder / fmt::format("in{}.npy", inputs.size()); };
  while (fs::exists(next())) inputs.push_back(jit::load(next()));
  return inputs;
}

Call prepare(const std::string& name, const fs::path& folder) {
  for (const Workloads& family : families()) {
    if (family.contains(name)) return family.at(name)(read_inputs(folder));
  }
  throw std::invalid_argument(fmt::format("there is no workload named {}", name));
}

void print_time_since(std::chrono::steady_clock::time_point began) {
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - began;
  fmt::print("{}\n", took.count());
}

void time_first_call(const Call& call) {
  // JAX's compiler has started up by the time that it is measured, so this starts ours.
  jit::function([](const jit::array& x) { return x + 1; })(jit::zeros({2}));
  const auto began = std::chrono::steady_clock::now();
  call.once();
  print_time_since(began);
}

void save_and_time(const Call& call, const fs::path& folder) {
  int number = 0;
  for (const jit::array& result : call.once()) {
    jit::save(folder / fmt::format("out{}.npy", number++), result);
  }
  benchmark::RegisterBenchmark("call", call.repeat)->UseRealTime()->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) try {
  const auto began = std::chrono::steady_clock::now();
  benchmark::Initialize(&argc, argv);
  std::optional<jit::device_scope> on_gpu;
  if (argc > 1 && std::string_view(argv[1]) == "cuda") on_gpu.emplace(jit::cuda());
  if (argc == 4) {
    save_and_time(prepare(argv[2], argv[3]), argv[3]);
  } else if (argc == 5 && std::string_view(argv[4]) == "--first_call") {
    time_first_call(prepare(argv[2], argv[3]));
  } else if (argc == 5 && std::string_view(argv[4]) == "--first_result") {
    prepare(argv[2], argv[3]).once();
    print_time_since(began);
  } else if (argc == 5 && std::string_view(argv[4]) == "--workspace") {
    if (const Call call = prepare(argv[2], argv[3]); call.lower_for)
      fmt::print("{}\n", call.lower_for(jit::target::cpu()).workspace_bytes());
  } else if (argc == 6 && std::string_view(argv[4]) == "--ptx") {
    const jit::lowered code = prepare(argv[2], argv[3]).lower_for(jit::target::cuda(argv[5]));
    fmt::print("{}", code.text(jit::stage::assembly));
  } else {
    throw std::invalid_argument(
        "usage: PROGRAM cpu|cuda WORKLOAD FOLDER [--first_call | --first_result | --workspace | "
        "--ptx TARGET | Google Benchmark's flags]");
  }
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
