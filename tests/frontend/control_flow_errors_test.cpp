#include "tests/frontend/control_flow_fixtures.h"
#include "tests/support/catch.h"

namespace tests::control_flow {
namespace {

using jit::dtype_error;
using jit::none;
using jit::shape_error;
using jit::trace_error;

/// A world in which the second body's speed has been through `change`.
std::function<World(World)> changing(const Unary& change) {
  return [=](World world) {
    world.bodies[1].speed = change(world.bodies[1].speed);
    return world;
  };
}

array longer(X x) { return jit::concatenate({x, x}); }
array wider(X x) { return x.astype(float64); }

template <class Error>
void check_loops_refuse(const std::function<World(World)>& step, const Texts& parts) {
  const World w = small_world();
  const auto always = [](const World&) { return array(true); };
  const auto counted = [&](X, const World& now) { return step(now); };
  const auto scanned = [&](const World& now) { return std::pair(step(now), real(0)); };
  const auto in = [&](const char* op) {
    Texts all = parts;
    all.emplace_back(op);
    return all;
  };
  CHECK(throws_here<Error>([&] { jit::while_loop(always, step, w); }, in("while_loop")));
  CHECK(throws_here<Error>([&] { jit::fori_loop(0, 2, counted, w); }, in("fori_loop")));
  CHECK(throws_here<Error>([&] { jit::scan(scanned, w, none, 2); }, in("scan")));
  const jit::function bounded([&](X n) { return jit::fori_loop(0, n, counted, w); });
  CHECK(throws<Error>([&] { bounded(2); }, in("fori_loop")));
}

World without_a_body(World world) {
  world.bodies.pop_back();
  return world;
}

World heavier(World world) {
  ++world.gravity;
  return world;
}

void check_changed_carries_are_named() {
  check_loops_refuse<shape_error>(
      changing(longer), {"carry.bodies.1.speed has shape (1,) before a step and (2,) after"});
  check_loops_refuse<dtype_error>(
      changing(wider), {"carry.bodies.1.speed holds float32 before a step and float64 after"});
  check_loops_refuse<shape_error>(without_a_body, {"differ in structure", "bodies.1.speed"});
  check_loops_refuse<trace_error>(heavier, {"a field that is not an array differs"});
  CHECK(throws_here<shape_error>([] { jit::scan(running_sum, 0, jit::ones({3, 2})); },
                                 {"carry has shape () before a step and (2,) after"}));
}

TEST_CASE("a carry that changes is named by its path", "[control flow]") {
  check_changed_carries_are_named();
}

TEST_CASE("a result on which branches disagree is named by its path", "[control flow]") {
  const World w = small_world();
  const auto keep = changing(unchanged);
  CHECK(throws_here<shape_error>(
      [&] { jit::cond(true, keep, changing(longer), w); },
      {"cond", "result.bodies.1.speed has shape (1,) in branch 0 and (2,) in branch 1"}));
  const std::vector branches = {keep, keep, changing(wider)};
  CHECK(throws<dtype_error>(
      [&] { jit::switch_case(0, branches, w); },
      {"switch_case", "result.bodies.1.speed holds float32 in branch 0 and float64 in branch 2"}));
  CHECK(throws_here<shape_error>([&] { jit::cond(true, keep, without_a_body, w); },
                                 {"cond", "differ in structure", "bodies.1.speed"}));
  CHECK(throws_here<trace_error>([&] { jit::cond(true, keep, heavier, w); },
                                 {"cond", "a field that is not an array differs"}));
}

TEST_CASE("grad names the integer or the array that it cannot take", "[control flow]") {
  const auto fallen = [](const World& w) {
    return jit::fori_loop(0, 2, [](X, const World& now) { return advanced(now); }, w).bodies[0];
  };
  const auto height = [&](const World& w) { return fallen(w).position.sum(); };
  CHECK(throws_here<dtype_error>([&] { jit::grad(height)(small_world()); },
                                 {"grad", "argument 0.counts.steps holds int8"}));

  const auto moved = [](X x) {
    return jit::fori_loop(0, 2, [](X, const Body& b) { return b; }, Body{x, x.sum()});
  };
  const auto count = [](X x) { return jit::fori_loop(0, x.argmax(), plus_index, whole(0)); };
  const array x = make(float64, {1, 2});
  CHECK(throws_here<shape_error>([&] { jit::value_and_grad(moved)(x); },
                                 {"result.position must be a scalar", "(2,)"}));
  CHECK(
      throws_here<dtype_error>([&] { jit::grad(count)(x); }, {"result must be a float", "int64"}));
}

TEST_CASE("selectors and bounds and rows that make no sense", "[control flow]") {
  const array x = make(float64, {1, 2});
  const Body uneven{x, jit::ones({3})};
  const auto speed = [](const Body& b) { return b.speed; };
  const auto stay = [](X v) { return std::pair(v, v); };
  CHECK(throws_here<shape_error>([&] { jit::cond(x > 0, negated, doubled, x); },
                                 {"cond", "one number", "(2,)", "jit::where"}));
  CHECK(throws_here<dtype_error>([&] { jit::switch_case(x[0], {negated, doubled}, x); },
                                 {"switch_case", "must be an integer", "float64"}));
  CHECK(throws_here<shape_error>([&] { jit::switch_case(0, std::vector<Unary>(), x); },
                                 {"switch_case", "at least one branch"}));
  CHECK(throws_here<shape_error>([&] { jit::while_loop(unchanged, negated, x); },
                                 {"while_loop", "condition must be one number", "(2,)"}));
  CHECK(throws_here<dtype_error>([&] { jit::fori_loop(0, 2.5, plus_index, x); },
                                 {"fori_loop", "bound must be an integer"}));
  CHECK(throws_here<shape_error>([&] { jit::fori_loop(jit::arange(2), 5, plus_index, x); },
                                 {"fori_loop", "bound must be one number", "(2,)"}));
  CHECK(throws_here<shape_error>([&] { jit::scan(stay, x, none, -1); }, {"scan", "cannot be -1"}));
  CHECK(throws_here<shape_error>([&] { jit::map(speed, Body{x, real(1)}); },
                                 {"map", "xs.speed is a scalar"}));
  CHECK(throws_here<shape_error>([&] { jit::map(speed, uneven); },
                                 {"map", "xs.position is 2", "xs.speed is 3"}));
}

TEST_CASE("with JIT_DISABLE a carry that changes gives the same error", "[.][disabled]") {
  check_changed_carries_are_named();
}

}  // namespace
}  // namespace tests::control_flow
