// arrayjit's side of the benchmarks; compare.py runs it.
//
// usage: workloads WORKLOAD FOLDER [Google Benchmark's flags]
//
// FOLDER holds the inputs, as `in0.npy`, `in1.npy` and so on. Results go to `out0.npy` and so on,
// to be checked, and are then timed.
#include <cstdio>
#include <filesystem>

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

/// Times `write` on one element of an array of 1 GiB, and the reading back of that element.
template <class Write>
auto on_a_gibibyte(Write write) {
  return [write = std::move(write),
          x = std::make_shared<array>(jit::zeros({1 << 28}, jit::float32))](const array& value) {
    *x = write(std::move(*x), value);
    return std::as_const(*x)(12'345'678);
  };
}

array write_element(array x, const array& value) {
  x(12'345'678) = value;
  return x;
}

Arrays read_inputs(const fs::path& folder) {
  Arrays inputs;
  const auto next = [&] { return folder / fmt::format("in{}.npy", inputs.size()); };
  while (fs::exists(next())) inputs.push_back(jit::load(next()));
  return inputs;
}

template <class F, class... Arguments>
void measure(const fs::path& folder, const F& f, const Arguments&... arguments) {
  int number = 0;
  for (const array& result : jit::leaves(f(arguments...))) {
    jit::save(folder / fmt::format("out{}.npy", number++), result);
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
  } else if (workload == "eager_write") {
    measure(folder, on_a_gibibyte(write_element), in.at(0));
  } else if (workload == "write") {
    measure(folder, on_a_gibibyte(jit::function(write_element)), in.at(0));
  } else if (workload == "eager_mask") {
    measure(folder, [](const array& x) { return x(x > 0); }, in.at(0));
  } else if (workload == "cumsum") {
    measure(folder, jit::function([](const array& x) { return jit::cumsum(x, -1); }), in.at(0));
  } else if (workload == "sort") {
    measure(folder, jit::function([](const array& x) { return jit::sort(x); }), in.at(0));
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
