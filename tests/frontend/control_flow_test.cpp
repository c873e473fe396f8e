// Branches and loops as users call them.
#include "tests/frontend/control_flow_fixtures.h"
#include "tests/support/catch.h"

namespace tests::control_flow {
namespace {

using jit::index_error;
using jit::none;

TEST_CASE("cond takes any one number as its predicate", "[control flow]") {
  const auto f = [](X predicate, X x) { return jit::cond(predicate, negated, doubled, x); };
  const array x = make(int32, {1, 2});
  for (const array& yes : {make(bool_, {}, {1}), make(int64, {1, 1}, {0x1p32}), real(nan)})
    CHECK(always_gives(f, yes, x, make(int32, {-1, -2})));
  for (const array& no : {make(bool_, {}, {0}), make(int64, {1, 1}, {0}), real(-0.0)})
    CHECK(always_gives(f, no, x, make(int32, {2, 4})));
}

TEST_CASE("switch_case clamps its index", "[control flow]") {
  const auto f = [](X which, X x) {
    return jit::switch_case(which, {negated, unchanged, doubled}, x);
  };
  for (const auto& [type, which, expected] :
       std::vector<std::tuple<dtype, Number, Number>>{{int64, lowest(int64), -5},
                                                      {int64, -1, -5},
                                                      {int64, 1, 5},
                                                      {int64, 3, 10},
                                                      {int64, 0x1p32, 10},
                                                      {int8, -128, -5},
                                                      {uint64, highest(uint64), 10},
                                                      {bool_, 1, 5}}) {
    CAPTURE(type, which);
    CHECK(always_gives(f, make(type, {}, {which}), real(5), real(expected)));
  }
  CHECK(holds(jit::switch_case(4, {negated}, real(5)), float64, {}, {-5}));
}

TEST_CASE("branches take and give trees", "[control flow]") {
  const auto rest = [](const Body& b, X) { return b; };
  const auto push = [](const Body& b, X by) { return Body{b.position, b.speed + by}; };
  const auto swap = [](const Body& b, X) { return Body{b.speed, b.position}; };
  const std::vector<std::function<Body(const Body&, X)>> in_a_vector = {rest, push, swap};
  const jit::function f([&](X which, const Body& b) {
    return std::vector{jit::switch_case(which, std::tuple(rest, push, swap), b, real(10)),
                       jit::switch_case(which, in_a_vector, b, real(10)),
                       jit::cond(which == 1, push, swap, b, real(10))};
  });
  for (const Body& b : f(1, Body{real(1), real(2)}))
    CHECK(holds(jit::stack({b.position, b.speed}), float64, {2}, {1, 12}));
  for (const Body& b : f(2, Body{real(1), real(2)}))
    CHECK(holds(jit::stack({b.position, b.speed}), float64, {2}, {2, 1}));
}

TEST_CASE("a number takes the dtype of the other branch or of the step", "[control flow]") {
  const auto or_zero = [](X x) {
    return jit::cond(x < 0, [] { return array(0); }, [&] { return x; });
  };
  CHECK(always_gives(or_zero, make(float32, {}, {-3}), make(float32, {}, {0})));
  CHECK(always_gives([](X xs) { return jit::scan(running_sum, 0, xs).second; },
                     make(float32, {0.5, 1, 2}), make(float32, {0, 0.5, 1.5})));
  CHECK(always_gives([](X xs) { return jit::scan(running_sum, 0, xs).first; },
                     make(uint8, {200, 100}), make(uint8, {}, {44})));

  // The dtype reaches `first` only through `second`, a step later.
  const auto shifting = [](X x) {
    const auto step = [&](X, const std::pair<array, array>& s) {
      return std::pair(s.second, s.second + x);
    };
    return jit::fori_loop(0, 3, step, std::pair(array(0), array(0))).first;
  };
  CHECK(always_gives(shifting, make(float32, {}, {0.25}), make(float32, {}, {0.5})));
}

TEST_CASE("every loop carries a tree", "[control flow]") {
  const auto loops = [](const World& start, X steps) {
    const auto counted = [](X, const World& w) { return advanced(w); };
    const auto scanned = [](const World& w) { return std::pair(advanced(w), std::tuple()); };
    return std::vector{jit::while_loop([&](const World& w) { return w.counts.at("steps") < steps; },
                                       advanced, start),
                       jit::fori_loop(0, 3, counted, start),
                       jit::fori_loop(0, steps, counted, start),
                       jit::scan(scanned, start, none, 3).first};
  };
  for (const std::vector<World>& worlds :
       {loops(small_world(), 3), jit::function(loops)(small_world(), 3)}) {
    for (const World& world : worlds) {
      CHECK(holds(world.bodies[0].position, float64, {2}, {-3, 10}));
      CHECK(holds(world.bodies[0].speed, float64, {2}, {-5, -4}));
      CHECK(holds(world.bodies[1].position, float32, {1}, {-1}));
      CHECK(holds(world.counts.at("steps"), int8, {}, {3}));
      CHECK(world.gravity == 2);
    }
  }
}

TEST_CASE("scan and map read and stack trees", "[control flow]") {
  const Body rows{make(int32, {3, 2}, {1, 2, 3, 4, 5, 6}), make(float64, {10, 20, 30})};
  const auto step = [](X total, const Body& row) {
    return std::pair(total + row.speed, Body{row.position.max(), total});
  };
  const auto [last, ys] = jit::scan(step, 0, rows, jit::reverse);
  CHECK(holds(last, float64, {}, {60}));
  CHECK(holds(ys.position, int32, {3}, {2, 4, 6}));
  CHECK(holds(ys.speed, float64, {3}, {50, 30, 0}));

  const Body mapped =
      jit::map([](const Body& row) { return Body{row.speed, -row.position}; }, rows);
  CHECK(same(mapped.position, rows.speed));
  CHECK(same(mapped.speed, -rows.position));
}

TEST_CASE("nested loops and branches use the values of every level around them", "[control flow]") {
  const auto nested = [](X table, X limit) {
    const auto of_row = [&](X row) {
      const auto of_column = [&](X i, X total) {
        const auto grow = [&] {
          return jit::while_loop([&](X v) { return v < limit; }, [&](X v) { return v + row[i]; },
                                 total);
        };
        return jit::cond(row[i] > 0, grow, [&] { return total + row[i] * table.max(); });
      };
      return jit::fori_loop(0, 3, of_column, row[0]);
    };
    return jit::map(of_row, table);
  };
  CHECK(always_gives(nested, make(int64, {2, 3}, {3, -1, 4, -2, 7, 0}), whole(10),
                     make(int64, {13, 12})));
}

TEST_CASE("eager control flow sees new captured values and compiles once", "[control flow]") {
  const auto f = [](X scale) {
    const auto step = [&](X i, X v) {
      return jit::cond(i == 1, [&] { return v * scale; }, [&] { return v + scale; });
    };
    return jit::fori_loop(0, 3, step, scale);
  };
  CHECK(holds(f(make(float64, {1, 2})), float64, {2}, {3, 10}));
  const array other = make(float64, {3, 4});
  const std::int64_t compilations = executables_made();
  CHECK(holds(f(other), float64, {2}, {21, 36}));
  CHECK(executables_made() == compilations);
}

TEST_CASE("fori_loop counts between bounds of any kind", "[control flow]") {
  const auto f = [](X lower, X upper) {
    return jit::fori_loop(lower, upper, plus_index, whole(100));
  };
  CHECK(always_gives(f, whole(-3), whole(2), whole(95)));
  CHECK(always_gives(f, whole(4), whole(4), whole(100)));
  CHECK(always_gives(f, whole(4), whole(-4), whole(100)));
  CHECK(always_gives(f, make(int8, {}, {127}), make(uint8, {}, {129}), whole(355)));
  CHECK(always_gives(f, whole(0x1p40), whole(0x1p40 + 2), whole(0x1p41 + 101)));

  const jit::function compiled(f);
  CHECK(holds(compiled(0, 1), int64, {}, {100}));
  const std::int64_t compilations = executables_made();
  CHECK(holds(compiled(1, 1001), int64, {}, {500'600}));
  CHECK(executables_made() == compilations);
}

TEST_CASE("a loop of no steps gives its first carry and no rows", "[control flow]") {
  const array x = make(float64, {-0.0, nan});
  const array no_rows = jit::zeros({0, 2});
  CHECK(always_gives([](X a) { return jit::while_loop([](X v) { return v[0] > 0; }, negated, a); },
                     x, x));
  CHECK(always_gives([](X a, X xs) { return jit::scan(running_sum, a, xs).first; }, x, no_rows, x));
  CHECK(always_gives([](X a, X xs) { return jit::scan(running_sum, a, xs, jit::reverse).second; },
                     x, no_rows, no_rows));
  CHECK(always_gives([](X xs) { return jit::map([](X row) { return row.argmax(); }, xs); }, no_rows,
                     jit::zeros({0}, int64)));
  CHECK(always_gives([](X xs) { return jit::map([](X row) { return row.sum(); }, xs); },
                     jit::zeros({2, 0}), jit::zeros({2})));
}

TEST_CASE("an index is checked only in a branch or a step that runs", "[control flow]") {
  const array table = make(float64, {1, 2, 3});
  const auto guarded = [&](X i) {
    return jit::cond(i < 3, [&] { return table[i]; }, [] { return real(-1); });
  };
  CHECK(always_gives(guarded, whole(7), real(-1)));
  CHECK(throws<index_error>([&] { jit::function{guarded}(-4); }, {"index -4", "size 3"}));

  // No step changes this index, which tempts a compiler to check it before the loop.
  const auto repeated = [&](X i, X steps) {
    return jit::fori_loop(0, steps, [&](X, X total) { return total + table[i]; }, real(0));
  };
  CHECK(always_gives(repeated, whole(7), whole(0), real(0)));
  CHECK(throws<index_error>([&] { jit::function{repeated}(7, 1); }, {"index 7", "size 3"}));

  const auto endless = [&](X i) { return table[i].astype(int64); };
  const std::string line = fmt::format("{}:{}", __FILE__, __LINE__ - 1);
  CHECK(throws<index_error>([&] { jit::while_loop([](X i) { return i >= 0; }, endless, whole(0)); },
                            {"index 3", line}));
}

TEST_CASE("a step does not overwrite what is still to be read", "[control flow]") {
  using jit::slice;
  const auto shifted = [](X, array v) {
    v(slice(1, none)) = v(slice(none, -1));
    return v;
  };
  const auto flipped = [](X, array v) {
    v(slice()) = v(slice(none, none, -1));
    return v;
  };
  const auto fibonacci = [](X, const Body& b) { return Body{b.speed, b.position + b.speed}; };
  const auto swapped = [](X, const Body& b) { return Body{b.speed, b.position}; };
  for (const std::int64_t size : Sizes{4, 67, affordable(2'000'003)}) {
    CAPTURE(size);
    const array x = jit::arange(size);
    const auto equal = [](X a, X b) { return jit::all(a == b).item<bool>(); };
    CHECK(equal(jit::fori_loop(0, 3, shifted, x), jit::maximum(x - 3, 0)));
    CHECK(equal(jit::fori_loop(0, 3, flipped, x), size - 1 - x));
    CHECK(equal(jit::fori_loop(0, 4, fibonacci, Body{x, x}).speed, 8 * x));
    const Body exchanged = jit::fori_loop(0, 3, swapped, Body{x, -x});
    CHECK(equal(exchanged.position, -x));
    CHECK(equal(exchanged.speed, x));
    CHECK(equal(x, jit::arange(size)));
  }
}

TEST_CASE("writing to a carry leaves the array that it started from", "[control flow]") {
  const auto f = [](X x) {
    const auto step = [&](X i, array v) {
      v(i) = x(i - 1) + v(i - 1);
      return v;
    };
    const array chosen = jit::cond(x[0] < 0, [](X v) { return v.at(0).set(50); }, unchanged, x);
    return jit::stack({jit::fori_loop(1, 4, step, x), chosen, x});
  };
  CHECK(gives(f, {4}, {3, 4}, {-9, -18, -20, -15, 50, -2, 5, 12, -9, -2, 5, 12}));
}

TEST_CASE("a body is traced once however many steps there are", "[control flow]") {
  int calls = 0;
  const auto step = [&](X i, X total) {
    ++calls;
    return total + i;
  };
  CHECK(holds(jit::fori_loop(0, 1'000'000, step, whole(0)), int64, {}, {499'999'500'000}));
  CHECK(calls == 1);
}

}  // namespace
}  // namespace tests::control_flow
