// How many kernels the benchmarks' programs become, and how much temporary memory they take.
#include "bench/kernels.h"
#include "examples/aot/network.h"
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using Plan = std::pair<int, std::int64_t>;  // kernels, and bytes of workspace

template <class F, class... Arguments>
Plan plan_of(const F& f, const Arguments&... arguments) {
  const jit::lowered code = jit::function(f).lower_for(jit::target::cpu("x86-64-v3"), arguments...);
  return {code.kernel_count(), code.workspace_bytes()};
}

array floats(const jit::shape& sizes) { return jit::zeros(sizes, float32); }

TEST_CASE("work along rows is one kernel that stores no intermediate", "[lowering]") {
  const array heads = floats({8, 512, 64});
  const array options = jit::zeros({1 << 18}, float64);
  CHECK(plan_of(kernels::sigmoid, floats({1 << 20})) == Plan{1, 0});
  CHECK(plan_of(kernels::softmax, floats({2048, 1024})) == Plan{1, 0});
  CHECK(plan_of(kernels::product, floats({1024, 1024}), floats({1024, 1024})) == Plan{1, 0});
  CHECK(plan_of(kernels::attention, heads, heads, heads) == Plan{1, 0});
  const array long_text = floats({4096, 128});
  CHECK(plan_of(kernels::attention, long_text, long_text, long_text) == Plan{1, 0});
  CHECK(plan_of(kernels::nbody, floats({1024, 3}), floats({1024})) == Plan{1, 0});
  CHECK(plan_of(jit::grad<0, 1, 2>(kernels::call_prices), options, options, options) == Plan{1, 0});
  CHECK(plan_of([](const array& x) { return jit::sort(x); }, floats({256, 1000})) == Plan{1, 0});
}

TEST_CASE("a result is made in the memory of what it is the last to read", "[lowering]") {
  CHECK(plan_of(kernels::softmax, floats({2, 1 << 20})).second < 4096);
}

TEST_CASE("the gradient of a weight is summed as its rows go by", "[lowering]") {
  const array rows = floats({2048, 768});
  const array gain = floats({768});
  CHECK(plan_of(jit::grad<0, 1, 2>(kernels::weighted_layernorm), rows, gain, gain, rows) ==
        Plan{2, 32 * 2 * 768 * 4});

  const network::Weights p{floats({32, 64}), floats({64}), floats({64, 2})};
  const auto gradient = jit::grad(network::squared_error);
  CHECK(plan_of(gradient, p, floats({512, 32}), floats({512, 2})) ==
        Plan{2, 8 * (2048 + 64 + 128) * 4});
  CHECK(plan_of(jit::vmap(gradient, {jit::none, 0, 0}), p, floats({128, 32}), floats({128, 2})) ==
        Plan{1, 0});
  CHECK(plan_of(jit::vmap(jit::jacrev<1>(network::predict), {jit::none, 0}), p, floats({16, 32})) ==
        Plan{3, 8704});
}

TEST_CASE("a stencil takes one spare grid, and copies only the edges", "[lowering]") {
  const array grid = jit::zeros({512, 512}, float64);
  CHECK(plan_of(kernels::heat, grid, 50) == Plan{2, 512 * 512 * 8});
  const jit::lowered code =
      jit::function(kernels::heat).lower_for(jit::target::cpu("x86-64-v3"), grid, 50);
  CHECK(mentions(code.text(jit::stage::fused), {"< 512 lanes"}));
}

}  // namespace
}  // namespace tests
