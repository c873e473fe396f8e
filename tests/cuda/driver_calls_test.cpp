// What a call asks of the driver.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

template <class F>
std::int64_t launches_of(const F& body, const array& x) {
  const jit::function f(body);
  const array there = x.to(jit::cuda());
  return growth_of("launches", [&] { (void)f(there); });
}

array orbit(const array& start) {
  const auto step = [](const array& /*i*/, const array& s) {
    return s + 0.01 * jit::stack({s[1], -jit::sin(s[0])});
  };
  return jit::fori_loop(0, 50, step, start);
}

array shrunk(const array& start) {
  return jit::while_loop([](const array& s) { return jit::sum(s * s) > 0.01; },
                         [](const array& s) { return s / 2; }, start);
}

TEST_CASE("a loop over small state runs inside one kernel", "[.stand-in]") {
  // One or two more launches set up the carry and the first condition.
  CHECK(launches_of(orbit, sample(float64, {2})) <= 2);
  CHECK(launches_of(jit::vmap(orbit), sample(float64, {2000, 2})) <= 2);
  CHECK(launches_of(shrunk, sample(float64, {2})) <= 3);
  CHECK(launches_of(jit::vmap(shrunk), sample(float64, {2000, 2})) <= 3);
  CHECK(launches_of(shrunk, sample(float64, {5000})) <= 3);
}

TEST_CASE("a row's stages share one kernel", "[.stand-in]") {
  const array x = sample(float32, {40, 256});
  CHECK(launches_of([](const array& a) { return jit::softmax(a, -1); }, x) == 1);
  CHECK(launches_of([](const array& a) { return a / jit::std(a, -1, jit::keepdims); }, x) == 1);
}

TEST_CASE("small kernels and checks share a launch", "[.stand-in]") {
  const auto picked = [](const array& x) { return x(jit::argmax(x, 0) - 1, 0) + jit::sum(x); };
  CHECK(launches_of(picked, sample(float32, {8, 3})) == 1);
}

TEST_CASE("what follows a large product fuses with its readers", "[.stand-in]") {
  const auto scores = [](const array& x) { return jit::softmax(jit::matmul(x, x) / 8, -1); };
  CHECK(launches_of(scores, sample(float32, {256, 256})) == 1);
  CHECK(launches_of([](const array& x) { return jit::matmul(x, x); },
                    sample(float16, {256, 256})) == 0);
}

TEST_CASE("only large products go to cuBLAS", "[.stand-in]") {
  const auto layer = [](const array& x) { return jit::tanh(jit::matmul(x, x) + 1); };
  CHECK(growth_of("matmuls", [&] { CHECK(launches_of(layer, sample(float32, {16, 16})) == 1); }) ==
        0);
  CHECK(growth_of("matmuls", [&] { launches_of(layer, sample(float32, {256, 256})); }) == 1);
}

TEST_CASE("work waits for the GPU only when a value is read", "[.stand-in]") {
  const jit::device_scope scope(jit::cuda());
  const array positions = jit::arange(8);
  array x = jit::ones({8});
  const auto work = [&] {
    for (int i = 0; i < 5; ++i) x = jit::cumsum(x(positions)) / 8;
  };
  CHECK(growth_of("synchronizations", work) == 0);
  CHECK(growth_of("synchronizations", [&] { (void)x.to_vector<double>(); }) > 0);
}

TEST_CASE("a function of many small kernels is replayed as a graph", "[.stand-in]") {
  const jit::function f([](array x) {
    for (int i = 0; i < 6; ++i) x = jit::cumsum(x - x.mean());
    return x;
  });
  const array x = sample(float32, {3000}).to(jit::cuda());
  const auto ten_calls = [&] {
    for (int i = 0; i < 10; ++i) (void)f(x);
  };
  ten_calls();
  CHECK(growth_of("graph launches", ten_calls) == 10);
}

TEST_CASE("a GPU's memory goes back to the pool", "[.stand-in]") {
  const jit::device_scope scope(jit::cuda());
  const jit::function f([](const array& x) { return jit::sort(x * 2); });
  const auto work = [&] { (void)(f(jit::ones({300})) + 1).sum().item<double>(); };
  work();
  CHECK(growth_of("live bytes", work) == 0);
}

}  // namespace
}  // namespace tests
