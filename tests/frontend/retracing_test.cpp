// What is said about compilations, and what is kept of them.
#include <thread>

#include "runtime/cache.h"
#include "tests/support/catch.h"
#include "tests/support/output.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

struct Model {
  array w;
};
JIT_TREE(Model, w);

TEST_CASE("the log names the argument behind each compilation", "[.][compile log]") {
  const jit::function f([](const Model& model, X x, int times) { return model.w + x * times; });
  const array one = jit::ones(1);
  const array three = jit::ones(3);
  const array single = jit::ones(3, float32);
  const auto said = [&](X w, X x, int times) {
    return written_to(stderr, [&] { f({w}, x, times); });
  };
  CHECK(mentions(said(one, one, 2), {"first call", "retracing_test.cpp"}));
  CHECK(said(one, one, 2).empty());
  CHECK(mentions(said(one, three, 2), {"argument 1 changed from float64[1] to float64[3]"}));
  CHECK(mentions(said(single, three, 2), {"argument 0.w changed from float64[1] to float32[3]"}));
  CHECK(mentions(said(single, three, 5), {"argument 2 changed from 2 to 5"}));
  CHECK(mentions(written_to(stderr, [&] { jit::cbrt(one); }), {"cbrt: compiled"}));
}

TEST_CASE("a function that keeps retracing warns once", "[retracing][cpu]") {
  const jit::function by_shape([](X x) { return x; });
  const std::string text = written_to(stderr, [&] {
    for (int n = 1; n < 22; ++n) by_shape(jit::ones(n));
  });
  CHECK(mentions(text, {"warning", "argument 0", "jit::signature"}));
  CHECK(std::ranges::count(text, '\n') == 1);

  const jit::function by_value([](X x, double) { return x; });
  const auto calls = [&](int first, int end) {
    return written_to(stderr, [&] {
      for (int i = first; i < end; ++i) by_value(1, i);
    });
  };
  CHECK(calls(0, 9).empty());
  CHECK(mentions(calls(9, 10), {"argument 1 changed from 8 to 9", "jit::array"}));
}

TEST_CASE("a function lets go of signatures that it no longer meets", "[retracing][cpu]") {
  const auto token = std::make_shared<int>();
  const jit::function f([](X x, int, const std::shared_ptr<int>&) { return x; });
  const std::int64_t before = jit::counters().traces;
  for (int i = 1; i <= 600; ++i) {
    static_cast<void>(f.lower(1, i, token));
    static_cast<void>(f.lower(1, 0, token));
  }
  CHECK(token.use_count() == 1 + 256);
  CHECK(jit::counters().traces == before + 601);
}

TEST_CASE("an entry is evicted only while no thread uses it", "[retracing][cpu][threads]") {
  jit::runtime::Cache<std::shared_ptr<int>> cache(4);
  const auto entry = [&](int number) {
    jit::detail::key key;
    key.add(number);
    return cache.get(key, [&] { return std::make_shared<int>(number); });
  };
  const auto pinned = entry(-1);
  const std::weak_ptr<int> held = *pinned;
  const std::weak_ptr<int> idle = *entry(-2);
  std::atomic<int> wrong = 0;
  const auto churn = [&] {
    for (int i = 0; i < 50'000; ++i) {
      const int number = (i % 11) * (i % 11) % 11;
      wrong += **entry(number) != number ? 1 : 0;
    }
  };
  std::thread other(churn);
  churn();
  other.join();
  CHECK(wrong == 0);
  CHECK(!held.expired());
  CHECK(idle.expired());
}

}  // namespace
}  // namespace tests
