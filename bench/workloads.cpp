// arrayjit's side of the benchmarks; compare.py runs it.
//
// usage: workloads WORKLOAD FOLDER [Google Benchmark's flags]
//
// FOLDER holds the inputs: `shapes`, with a line of sizes for each, and their float32 elements in
// `0.in`, `1.in` and so on. Results go to `0.out` and so on, to be checked, and are then timed.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include <benchmark/benchmark.h>
#include <jit/jit.h>

namespace {

using jit::array;
using Arrays = std::vector<array>;
namespace fs = std::filesystem;

struct Weights {
  array w1, b, w2;
};
JIT_TREE(Weights, w1, b, w2);

array sigmoid(const array& x) { return 1 / (1 + jit::exp(-x)); }

array predict(const Weights& p, const array& x) {
  return jit::matmul(jit::maximum(jit::matmul(x, p.w1) + p.b, 0), p.w2);
}

array squared_error(const Weights& p, const array& x, const array& y) {
  return jit::sum(jit::square(predict(p, x) - y));
}

Arrays read_inputs(const fs::path& folder) {
  Arrays inputs;
  std::ifstream shapes(folder / "shapes");
  for (std::string line; std::getline(shapes, line);) {
    std::istringstream words(line);
    const std::vector<std::int64_t> sizes(std::istream_iterator<std::int64_t>(words), {});
    const fs::path file = folder / fmt::format("{}.in", inputs.size());
    std::vector<float> elements(fs::file_size(file) / sizeof(float));
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(elements.data()), elements.size() * sizeof(float));
    inputs.push_back(jit::asarray(elements).reshape(sizes));
  }
  return inputs;
}

template <class F, class... Arguments>
void measure(const fs::path& folder, const F& f, const Arguments&... arguments) {
  int number = 0;
  for (const array& result : jit::leaves(f(arguments...))) {
    const auto bytes = std::as_bytes(result.span<float>());
    std::ofstream(folder / fmt::format("{}.out", number++), std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  benchmark::RegisterBenchmark("call",
                               [&](benchmark::State& state) {
                                 for ([[maybe_unused]] auto iteration : state)
                                   benchmark::DoNotOptimize(f(arguments...));
                               })
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();
}

void run(std::string_view workload, const fs::path& folder) {
  const Arrays in = read_inputs(folder);
  const auto weights = [&] { return Weights{in.at(0), in.at(1), in.at(2)}; };
  if (workload == "sigmoid") {
    measure(folder, jit::function(sigmoid), in.at(0));
  } else if (workload == "eager_sigmoid") {
    measure(folder, sigmoid, in.at(0));
  } else if (workload == "mlp_grad") {
    measure(folder, jit::function(jit::grad(squared_error)), weights(), in.at(3), in.at(4));
  } else if (workload == "per_example_grad") {
    measure(folder, jit::function(jit::vmap(jit::grad(squared_error), {jit::none, 0, 0})),
            weights(), in.at(3), in.at(4));
  } else if (workload == "batch_jacobian") {
    measure(folder, jit::function(jit::vmap(jit::jacrev<1>(predict), {jit::none, 0})), weights(),
            in.at(3));
  } else {
    throw std::invalid_argument(fmt::format("there is no workload named {}", workload));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc != 3)
    throw std::invalid_argument("usage: workloads WORKLOAD FOLDER [Google Benchmark's flags]");
  run(argv[1], argv[2]);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
