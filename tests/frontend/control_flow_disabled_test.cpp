// Branches and loops as the host runs them.
#include "tests/frontend/control_flow_fixtures.h"
#include "tests/support/catch.h"

namespace tests::control_flow {
namespace {

TEST_CASE("with JIT_DISABLE only the branch that is taken runs", "[.][disabled]") {
  std::vector<int> seen;
  const auto noting = [&](int sign) -> Unary {
    return [&seen, sign](X v) {
      seen.push_back(sign * v.item<int>());
      return sign * v;
    };
  };
  CHECK(holds(jit::cond(false, noting(1), noting(-1), whole(3)), int64, {}, {-3}));
  CHECK(holds(jit::switch_case(9, {noting(1), noting(2), noting(3)}, whole(4)), int64, {}, {12}));
  CHECK(seen == std::vector{-3, 12});
}

TEST_CASE("with JIT_DISABLE each step of a loop runs on the host", "[.][disabled]") {
  std::vector<int> seen;
  const auto noted = [&](X v) {
    seen.push_back(v.item<int>());
    return v;
  };
  const auto counted = [&](X i, X total) { return total + noted(i); };
  const auto scanned = [&](X total, X x) { return running_sum(total, noted(x)); };
  const auto twice = [&](X v) { return 2 * noted(v); };
  const array xs = make(int64, {7, 8, 9});

  CHECK(holds(jit::while_loop([](X v) { return v < 5; }, twice, whole(1)), int64, {}, {8}));
  CHECK(std::exchange(seen, {}) == std::vector{1, 2, 4});
  const jit::function up_to([&](X n) { return jit::fori_loop(2, n, counted, whole(0)); });
  CHECK(holds(up_to(5), int64, {}, {9}));
  CHECK(std::exchange(seen, {}) == std::vector{2, 3, 4});
  CHECK(holds(jit::scan(scanned, whole(0), xs, jit::reverse).second, int64, {3}, {17, 9, 0}));
  CHECK(std::exchange(seen, {}) == std::vector{9, 8, 7});
  CHECK(holds(jit::map(twice, xs), int64, {3}, {14, 16, 18}));
  CHECK(std::exchange(seen, {}) == std::vector{7, 8, 9});
  CHECK(holds(jit::map(doubled, jit::zeros({0, 2})), float64, {0, 2}, {}));
}

TEST_CASE("with JIT_DISABLE transforms still go through loops", "[.][disabled]") {
  const auto past_100 = [](X start) {
    return jit::while_loop([](X v) { return v < 100; }, [](X v) { return v * v; }, start);
  };
  CHECK(holds(jit::grad(past_100)(real(4)), float64, {}, {256}));
  CHECK(holds(jit::vmap(past_100)(make(float64, {4, 20})), float64, {2}, {256, 400}));
}

TEST_CASE("with JIT_DISABLE a number still takes the dtype of the step", "[.][disabled]") {
  CHECK(holds(jit::scan(running_sum, 0, make(float32, {0.5, 1, 2})).second, float32, {3},
              {0, 0.5, 1.5}));
}

}  // namespace
}  // namespace tests::control_flow
