// Where arrays live and calls run. Tests tagged [.cuda] need a driver, and open no scope around
// them.
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::cpu, jit::cuda, jit::device_error;

array on_gpu(const Numbers& values) { return make(float32, values).to(cuda()); }

TEST_CASE("the devices are the CPU and then the GPUs", "[.cuda]") {
  const std::vector<jit::device> all = jit::devices();
  REQUIRE(all.size() >= 2);
  CHECK(fmt::format("{} {}", all[0], all[1]) == "cpu cuda:0");
  CHECK(all[1] == cuda(0));
  CHECK(throws<device_error>([] { (void)cuda(99); }, {"no GPU 99"}));
  CHECK(throws<device_error>([] { (void)cuda(-1); }, {"no GPU -1"}));
}

TEST_CASE("without a driver there is only the CPU, and an error says why", "[.no driver]") {
  CHECK(jit::devices() == std::vector{cpu()});
  CHECK(throws<device_error>([] { (void)cuda(); }, {"cuda: "}));
  jit::synchronize();
  CHECK(holds(make(int32, {1, 2}) + 1, int32, {2}, {2, 3}));
}

TEST_CASE("every dtype goes to a GPU and back", "[.cuda]") {
  Dtypes types = all_dtypes;
  types.insert(types.end(), {float16, bfloat16, complex64, complex128});
  for (const dtype type : types) {
    for (const Sizes& sizes : {Sizes{}, {0, 3}, {7, 5}}) {
      const array x = sample(float64, sizes).astype(type);
      const array there = x.to(cuda());
      CHECK(there.device() == cuda());
      CHECK(there.to(cpu()).device() == cpu());
      CHECK(same(there.to(cpu()), x));
      CHECK(fmt::format("{}", there) == fmt::format("{}", x));
    }
  }
}

TEST_CASE("results live where their inputs do", "[.cuda]") {
  const array x = on_gpu({3, 1, 2});
  for (const array& result : {x + 1, jit::sum(x), array(x(1)), jit::zeros_like(x), jit::sort(x),
                              array(x(x > 1)), jit::copy(x), x * make(float32, {}, {2})})
    CHECK(result.device() == cuda());
  CHECK(jit::zeros({3}).device() == cpu());
  CHECK(jit::sum(x).item<float>() == 6);
}

TEST_CASE("a result that needs none of its inputs' values still lives with them", "[.cuda]") {
  const array x = on_gpu({3, 1, 2, 4}).reshape(2, 2);
  const array empty = x(jit::slice(0, 0));
  for (const array& result : {jit::diagonal(x, 5), jit::trace(x, -2), jit::array_equal(x, empty),
                              jit::prod(empty.astype(complex64)), jit::median(empty, 0),
                              jit::append(x, 0.5), jit::append(empty, 0.5)})
    CHECK(result.device() == cuda());
}

TEST_CASE("inputs on two devices are an error", "[.cuda]") {
  const array x = on_gpu({1, 2});
  const array y = make(float32, {1, 2});
  const jit::function add([](const array& a, const array& b) { return a + b; });
  const Texts parts = {"cuda:0", "cpu", ".to(device)"};
  CHECK(throws_here<device_error>([&] { (void)(x + y); }, parts));
  CHECK(throws_here<device_error>([&] { (void)jit::concatenate({y, x}); }, parts));
  CHECK(throws<device_error>([&] { (void)add(x, y); }, parts));
}

TEST_CASE("a scope runs everything on its device", "[.cuda]") {
  const array x = make(float32, {1, 2});
  {
    const jit::device_scope outer(cuda());
    CHECK(jit::ones({2}).device() == cuda());
    CHECK(jit::random::randn({2}).device() == cuda());
    const array y = x + x;
    CHECK(y.device() == cuda());
    {
      const jit::device_scope inner(cpu());
      CHECK((y + x).device() == cpu());
    }
    CHECK((-x).device() == cuda());
    std::thread([&] { CHECK((-x).device() == cpu()); }).join();
  }
  CHECK(x.device() == cpu());
  CHECK((-x).device() == cpu());
}

TEST_CASE("a function compiles once for each device, and its constants go along", "[.cuda]") {
  const array weights = make(float32, {10, 20});
  const jit::function f([&](const array& x) { return x * weights; });
  const array here = make(float32, {1, 2});
  const array there = here.to(cuda());
  const std::int64_t before = executables_made();
  for (const array& x : {here, there, here, there}) {
    CHECK(f(x).device() == x.device());
    CHECK(holds(f(x), float32, {2}, {10, 40}));
  }
  CHECK(executables_made() == before + 2);
}

TEST_CASE("a function on a GPU sees changes to borrowed memory that it captured", "[.cuda]") {
  std::vector<float> memory(2, 1);
  const array weights = jit::borrow(memory);
  const jit::function f([&](const array& x) { return x * weights; });
  CHECK(holds(f(on_gpu({1, 2})), float32, {2}, {1, 2}));
  memory[1] = 5;
  CHECK(holds(f(on_gpu({1, 2})), float32, {2}, {1, 10}));
}

TEST_CASE("on a GPU an eager op compiles once for each class of size", "[.cuda]") {
  const jit::device_scope scope(cuda());
  const auto exercise = [](std::int64_t size) {
    CHECK(jit::sort(jit::arange(size, 0, -1))[0].item<int>() == 1);
  };
  for (const std::int64_t size : {5, 500, 10'000}) exercise(size);
  const std::int64_t before = executables_made();
  for (const std::int64_t size : {2, 32, 33, 8192, 8193, 17'000}) exercise(size);
  CHECK(executables_made() == before);
}

TEST_CASE("a traced function cannot change device", "[.cuda]") {
  const jit::function f([](const array& x) { return x.to(cpu()); });
  CHECK(throws<jit::trace_error>([&] { (void)f(on_gpu({1})); }, {"one device", "cpu"}));
}

TEST_CASE("a gradient comes back to its source's device", "[.cuda]") {
  const auto loss = [](const array& x) { return jit::sum(jit::square(x.to(cuda()))); };
  const array gradient = jit::grad(loss)(make(float32, {1, 2}));
  CHECK(gradient.device() == cpu());
  CHECK(holds(gradient, float32, {2}, {2, 4}));
}

TEST_CASE("a variable stays on its device", "[.cuda]") {
  jit::variable total(on_gpu({1, 2}));
  const jit::function add([&](const array& x) { total.assign_add(x); });
  add(on_gpu({10, 10}));
  CHECK(holds(total.value(), float32, {2}, {11, 12}));
  total.assign(make(float32, {5, 6}));
  CHECK(total.value().device() == cuda());
}

TEST_CASE("no write on a GPU shows through a copy", "[.cuda]") {
  array x = on_gpu({1, 2, 3});
  const array shared = x;
  const array copied = jit::copy(x);
  x(1) = 9;
  x += 1;
  CHECK(holds(x, float32, {3}, {2, 10, 4}));
  CHECK(holds(shared, float32, {3}, {1, 2, 3}));
  CHECK(holds(copied, float32, {3}, {1, 2, 3}));
}

TEST_CASE("a GPU's memory is read by copying it", "[.cuda]") {
  const array x = on_gpu({1, 2});
  CHECK(x.to_vector<double>() == std::vector{1.0, 2.0});
  CHECK(throws<device_error>([&] { (void)x.span<float>(); }, {"cuda:0", ".to("}));
}

TEST_CASE("two GPUs are two devices", "[.stand-in]") {
  const array x = on_gpu({1, 2});
  const array y = x.to(cuda(1)) * 2;
  CHECK(y.device() == cuda(1));
  CHECK(throws<device_error>([&] { (void)(x + y); }, {"cuda:0", "cuda:1"}));
  CHECK(holds(x + y.to(cuda(0)), float32, {2}, {3, 6}));
}

TEST_CASE("threads share a GPU", "[.cuda]") {
  const jit::function f([](const array& x) { return jit::cumsum(x - x.mean()).max() + x.sum(); });
  std::vector<double> totals(4);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      threads.emplace_back([&, i] {
        const jit::device_scope scope(cuda());
        for (int call = 0; call < 20; ++call)
          totals[i] += f(jit::full({256}, 1.0 * i)).item<double>();
      });
    }
  }
  CHECK(totals == std::vector<double>{0, 5120, 10240, 15360});
}

}  // namespace
}  // namespace tests
