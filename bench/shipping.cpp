// What it costs to ship code. The network is that of examples/aot/, whose gradient is mlp_grad.
//
// usage: shipping ahead|dynamic|start
//
//   ahead    the library made ahead of time, against the JIT with the same dynamic batch
//   dynamic  the JIT with a dynamic batch, against code specialised to each size
//   start    the time inside main until the first result
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "examples/aot/network.h"
#include "kernels.h"

// As in model.h, which does not exist until the build has run.
extern "C" {
std::size_t model_predict_workspace(std::int64_t n);
std::size_t model_gradient_workspace(std::int64_t n);
int model_predict(std::int64_t n, const float* w1, const float* b, const float* w2, const float* x,
                  float* y, void* workspace);
int model_gradient(std::int64_t n, const float* w1, const float* b, const float* w2, const float* x,
                   const float* y, float* loss, float* d_w1, float* d_b, float* d_w2,
                   void* workspace);
}

namespace {

using jit::array;
using Arrays = std::vector<array>;
using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

constexpr std::array<std::int64_t, 4> batches{16, 509, 512, 8192};
constexpr int passes = 40;  // the two sides take turns, and each keeps its best pass
constexpr Microseconds pass_time{5000};

/// Made without an array operation, so that nothing is compiled for it.
array sample(const jit::shape& sizes) {
  std::size_t count = 1;
  for (const std::int64_t size : sizes) count *= size;
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = std::sin(static_cast<float>(i + count));
  return jit::asarray(values).reshape(sizes);
}

struct Inputs {
  explicit Inputs(std::int64_t n) : x(sample({n, 32})), y(sample({n, 2})) {}

  network::Weights p{sample({32, 64}), sample({64}), sample({64, 2})};
  array x;
  array y;
};

double time_of(const auto& call) {
  const Clock::time_point began = Clock::now();
  int calls = 0;
  for (; Clock::now() - began < pass_time; calls += 4) {
    for (int i = 0; i < 4; ++i) call();
  }
  return Microseconds(Clock::now() - began).count() / calls;
}

void print_heading(std::string_view ours, std::string_view reference) {
  const char* threads = std::getenv("JIT_NUM_THREADS");
  fmt::print("{:<36}{:>14}{:>14}{:>8}\n",
             fmt::format("Microseconds, threads: {}", threads != nullptr ? threads : "all"), ours,
             reference, "ratio");
}

void print_row(std::string_view name, std::int64_t n, const auto& ours, const auto& reference) {
  std::array best{HUGE_VAL, HUGE_VAL};
  for (int pass = 0; pass < passes; ++pass)
    best = {std::min(best[0], time_of(ours)), std::min(best[1], time_of(reference))};
  fmt::print("{:<36}{:>14.2f}{:>14.2f}{:>8.2f}\n", fmt::format("{}, batch {}", name, n), best[0],
             best[1], best[0] / best[1]);
}

void require_close(const Arrays& actual, const Arrays& expected, double tolerance) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const array error = jit::max(jit::abs(actual[i].ravel() - expected[i].ravel()));
    if (!(error <= tolerance * jit::max(jit::abs(expected[i]))).item<bool>())
      throw std::runtime_error(fmt::format("result {} differs by {}", i, error));
  }
}

/// Memory that is aligned as the JIT's results are.
class Outputs {
 public:
  float* add(std::size_t count) {
    counts_.push_back(static_cast<std::int64_t>(count));
    return blocks_.emplace_back((count / 16) + 1).front().values.data();
  }

  [[nodiscard]] Arrays arrays() const {
    Arrays copies;
    for (const std::vector<Line>& block : blocks_)
      copies.push_back(
          jit::asarray(std::span(block.front().values.data(), counts_[copies.size()])));
    return copies;
  }

 private:
  struct alignas(64) Line {
    std::array<float, 16> values;
  };
  std::vector<std::vector<Line>> blocks_;
  std::vector<std::int64_t> counts_;
};

void compare_ahead_of_time() {
  const jit::function predict(network::predict, network::predict_signature());
  const jit::function gradient(jit::value_and_grad(network::squared_error),
                               network::error_signature());
  print_heading("ahead of time", "JIT");
  for (const std::int64_t n : batches) {
    const Inputs in(n);
    const auto elements = [](const array& values) { return values.span<float>().data(); };
    const std::array a{elements(in.p.w1), elements(in.p.b), elements(in.p.w2), elements(in.x),
                       elements(in.y)};
    std::vector<char> workspace(std::max(model_predict_workspace(n), model_gradient_workspace(n)));
    const auto compare = [&](const char* name, const Outputs& outputs, const auto& in_c,
                             const auto& by_jit) {
      if (in_c() != 0) throw std::runtime_error("the library refused a call");
      require_close(outputs.arrays(), jit::leaves(by_jit()), 0);
      print_row(name, n, in_c, by_jit);
    };

    Outputs predicted;
    float* y = predicted.add(n * 2);
    compare(
        "mlp", predicted,
        [&] { return model_predict(n, a[0], a[1], a[2], a[3], y, workspace.data()); },
        [&] { return predict(in.p, in.x); });

    Outputs slopes;
    const std::array d{slopes.add(1), slopes.add(32 * 64), slopes.add(64), slopes.add(64 * 2)};
    compare(
        "mlp_grad and its loss", slopes,
        [&] {
          return model_gradient(n, a[0], a[1], a[2], a[3], a[4], d[0], d[1], d[2], d[3],
                                workspace.data());
        },
        [&] { return gradient(in.p, in.x, in.y); });
  }
}

/// Leaves open the first axis of each array where that is the batch, `n`.
template <class F, class... Arguments>
void compare_dynamic(std::string_view name, std::int64_t n, const F& f,
                     const Arguments&... arguments) {
  std::vector<jit::spec> specs;
  for (const array& leaf : jit::leaves(std::tuple(arguments...))) {
    jit::spec& shape = specs.emplace_back(leaf.dtype(), leaf.shape());
    if (leaf.dim(0) == n) shape.sizes[0] = "n";
  }
  const jit::function dynamic(f, jit::signature(specs));
  const jit::function specialised(f);
  require_close(jit::leaves(dynamic(arguments...)), jit::leaves(specialised(arguments...)), 1e-4);
  print_row(
      name, n, [&] { return dynamic(arguments...); }, [&] { return specialised(arguments...); });
}

/// The rows of docs/performance.md that have a batch, at their sizes there.
void compare_dynamic_batches() {
  using namespace kernels;
  using jit::none, network::predict, network::squared_error;
  print_heading("dynamic", "specialised");
  for (const std::int64_t n : {1, 32, 1024, 32768, 1048576})
    compare_dynamic("sigmoid", n, sigmoid, sample({n}));
  const Inputs few(16);
  const Inputs some(128);
  const auto [p, x, y] = Inputs(512);
  compare_dynamic("mlp", 512, predict, p, x);
  compare_dynamic("mlp_grad", 512, jit::grad(squared_error), p, x, y);
  compare_dynamic("per_example_grad", 128, jit::vmap(jit::grad(squared_error), {none, 0, 0}), p,
                  some.x, some.y);
  compare_dynamic("batch_jacobian", 16, jit::vmap(jit::jacrev<1>(predict), {none, 0}), p, few.x);

  const array rows = sample({2048, 768});
  const array positive = (sample({262144}) + 1.5).astype(jit::float64);
  const array heads = sample({8, 512, 64});
  compare_dynamic("layernorm_grad", 2048, jit::grad<0, 1, 2>(weighted_layernorm), rows, rows[1],
                  rows[2], jit::cos(rows));
  compare_dynamic("option_greeks", 262144, jit::grad<0, 1, 2>(call_prices), positive, 3 - positive,
                  positive / 2);
  compare_dynamic("softmax", 2048, softmax, sample({2048, 1024}));
  compare_dynamic("nbody", 1024, nbody, sample({1024, 3}), sample({1024}) + 2);
  compare_dynamic("attention", 8, attention, heads, heads / 2, heads + 1);
}

void time_start(Clock::time_point began) {
  const auto [p, x, y] = Inputs(512);
  const network::Weights d = jit::function(jit::grad(network::squared_error))(p, x, y);
  const float first = d.b.span<float>()[0];
  fmt::print("{:8.2f} ms, {} compiled, {} from the disk, result {}\n",
             Microseconds(Clock::now() - began).count() / 1000, jit::counters().compilations,
             jit::counters().disk_hits, first);
}

}  // namespace

int main(int argc, char** argv) try {
  const Clock::time_point began = Clock::now();
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode == "ahead") {
    compare_ahead_of_time();
  } else if (mode == "dynamic") {
    compare_dynamic_batches();
  } else if (mode == "start") {
    time_start(began);
  } else {
    throw std::invalid_argument("usage: shipping ahead|dynamic|start");
  }
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
