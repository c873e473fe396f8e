// State that lasts between calls: variables, and the hidden key of random numbers.
#include <set>
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::dtype_error;
using jit::index_error;
using jit::none;
using jit::shape_error;
using jit::trace_error;
using jit::variable;
using X = const array&;
using Pair = std::pair<array, array>;

array whole(Number value) { return make(int64, {}, {value}); }

/// `f` as it is, and compiled.

TEST_CASE("a variable is a handle and its value is a snapshot", "[variables]") {
  const array initial = make(float32, {1, 2});
  const variable v(initial);
  variable alias;
  alias = v;
  const array before = v.value();
  alias.assign_add(make(float32, {10, 20}));
  alias.at(0).assign(5);
  CHECK(holds(v.value(), float32, {2}, {5, 22}));
  CHECK(holds(before, float32, {2}, {1, 2}));
  CHECK(holds(initial, float32, {2}, {1, 2}));
  CHECK(alias == v);
  CHECK_FALSE(variable(initial) == v);
  CHECK(v.dtype() == float32);
  CHECK(v.shape() == initial.shape());
}

TEST_CASE("reads and writes happen in program order at every call", "[variables]") {
  const variable v(reals({0, 0, 0}));
  const auto f = [&](X x) {
    const array before = v.value();
    v.assign_add(x);
    v.at(0).assign(v.value()[2]);
    const array between = v.value();
    v.at(make(int64, {1, 1})).assign_add(10);
    v.at(jit::slice(1, none)).assign_sub(x[0]);
    v.assign_sub(1);
    return jit::stack({before, between});
  };
  for (const Unary& call : both_ways(f)) {
    v.assign(1);
    CHECK(holds(call(reals({1, 2, 3})), float64, {2, 3}, {1, 1, 1, 4, 3, 4}));
    CHECK(holds(call(reals({0, 0, 5})), float64, {2, 3}, {3, 21, 2, 7, 21, 7}));
    CHECK(same(v.value(), reals({6, 40, 6})));
  }
}

TEST_CASE("a function sees writes from outside without tracing again", "[variables]") {
  const variable scale(real(2));
  const jit::function f([&](X x) { return scale.value() * x; });
  CHECK(same(f(real(5)), real(10)));
  scale.assign(3);
  const std::int64_t traces = jit::counters().traces;
  CHECK(same(f(real(5)), real(15)));
  CHECK(jit::counters().traces == traces);
}

TEST_CASE("a write does not disturb what is still to be read", "[variables]") {
  const variable a(reals({1, 2, 3}));
  const variable b(reals({4, 5, 6}));
  const jit::function exchange([&](X x) {
    const array old = a.value();
    a.assign(jit::flip(b.value()));
    b.assign(old);
    return x + old;
  });
  CHECK(same(exchange(b.value()), reals({5, 7, 9})));
  CHECK(same(a.value(), reals({6, 5, 4})));
  CHECK(same(b.value(), reals({1, 2, 3})));
}

TEST_CASE("a variable that is an argument is told from another", "[variables]") {
  const variable a(real(1));
  const variable b(real(10));
  const jit::function add([](const variable& to, const variable& from) {
    to.assign_add(from.value());
    return from.value();
  });
  CHECK(same(add(a, b), real(10)));
  CHECK(same(add(b, a), real(11)));
  CHECK(same(add(a, a), real(22)));
  CHECK(same(b.value(), real(21)));
}

TEST_CASE("loops and branches write only as they run", "[variables]") {
  const variable digits(whole(0));
  const auto note = [&](X digit) {
    digits.assign(digits.value() * 10 + digit);
    return digit;
  };
  const jit::function inner(note);
  const auto f = [&](X n) {
    digits.assign(0);
    const auto step = [&](X i, X) {
      return jit::cond(i % 2 == 0, inner, [](X skipped) { return skipped; }, i);
    };
    jit::fori_loop(1, n, step, n);
    jit::switch_case(n - 4, {[&] { return note(whole(8)); }, [&] { return note(whole(9)); }});
    jit::scan([&](X c, X x) { return Pair(c, note(x)); }, n, make(int64, {1, 3}), jit::reverse);
    jit::map(note, make(int64, {5, 6}));
    jit::while_loop([&](X) { return digits.value() < 10'000'000; }, note, whole(7));
    return digits.value();
  };
  for (const Unary& call : both_ways(f)) {
    CHECK(same(call(whole(5)), whole(24'931'567)));
    CHECK(same(call(whole(0)), whole(83'156'777)));
  }
}

TEST_CASE("a variable is updated in its own memory unless an array refers to it", "[variables]") {
  const variable table(jit::zeros({1000, 8}));
  const auto address = [&] { return address_of(table.value()); };
  const auto f = [&](X row) {
    table.assign_add(1);
    table.at(row).assign_add(10);
    return jit::fori_loop(
        0, 3,
        [&](X i, X carry) {
          table.at(i).assign_sub(2);
          return carry;
        },
        row);
  };
  for (const Unary& call : both_ways(f)) {
    table.assign(0);
    call(whole(2));
    const void* home = address();
    call(whole(3));
    CHECK(address() == home);

    const array held = table.value();
    call(whole(4));
    CHECK(same(held(jit::slice(1, 6), 0), reals({-2, 8, 12, 2, 2})));
    CHECK(same(table.value()(jit::slice(1, 6), 0), reals({-3, 7, 13, 13, 3})));
  }
}

TEST_CASE("a failed check keeps earlier writes and stops later ones", "[variables][cpu]") {
  const variable counts(reals({0, 0, 0}));
  const auto f = [&](X i) {
    counts.at(0).assign_add(1);
    counts.at(i).assign_add(10);
    counts.at(2).assign_add(100);
    return i;
  };
  for (const Unary& call : both_ways(f)) {
    counts.assign(0);
    CHECK(throws<index_error>([&] { call(whole(3)); }, {"index 3", "size 3"}));
    CHECK(same(counts.value(), reals({1, 0, 0})));
    call(whole(1));
    CHECK(same(counts.value(), reals({2, 10, 100})));
  }
}

TEST_CASE("threads that share variables take turns", "[variables][threads]") {
  const variable a(whole(0));
  const variable b(whole(0));
  const jit::function count([](const variable& first, const variable& second) {
    first.assign_add(1);
    second.assign(second.value() + 1);
    return first.value();
  });
  {
    const std::jthread other([&] {
      for (int i = 0; i < 500; ++i) count(b, a);
    });
    for (int i = 0; i < 500; ++i) {
      count(a, b);
      a.assign_add(1);
    }
  }
  CHECK(same(a.value(), whole(1500)));
  CHECK(same(b.value(), whole(1000)));
}

TEST_CASE("a function creates variables in its first call only", "[variables]") {
  std::optional<variable> total;
  const jit::function add([&](X x) {
    if (!total) total.emplace(100 * x);
    total->assign_add(x);
    return total->value();
  });
  CHECK(same(add(real(1)), real(101)));
  CHECK(same(add(real(2)), real(103)));

  const jit::function always([](X x) { return variable(x).value(); });
  CHECK(throws<trace_error>([&] { always(1.0); }, {"creates a variable after its first call"}));
}

TEST_CASE("a body may keep a variable to itself", "[variables]") {
  variable leaked;
  const auto tripled = [](X x) {
    const variable own(x);
    own.assign_add(2 * x);
    return own.value();
  };
  const auto leaking = [&](X x) { return (leaked = variable(x)).value(); };
  const array x = reals({1, 2});
  CHECK(same(jit::map(tripled, x), reals({3, 6})));
  CHECK(same(jit::vmap(tripled)(x), reals({3, 6})));
  CHECK(throws_here<trace_error>([&] { jit::map(leaking, x); }, {"map", "outlives it"}));
  CHECK(throws_here<trace_error>([&] { jit::vmap(leaking)(x); }, {"vmap", "outlives it"}));
}

TEST_CASE("under vmap a variable can be read and not written", "[variables]") {
  const variable v(real(3));
  const array x = reals({1, 2});
  CHECK(always_gives(jit::vmap([&](X a) { return a * v.value(); }), x, reals({3, 6})));

  const Unary write = [&](X a) {
    v.assign_add(a);
    return a;
  };
  const Unary in_a_branch = [&](X a) { return jit::cond(a > 1, write, write, a); };
  for (const Unary& f : {write, in_a_branch, Unary(jit::function(write))}) {
    CHECK(throws<trace_error>([&] { jit::vmap(f)(x); },
                              {"every element would write to the same variable", "jit::map"}));
  }
  CHECK(same(v.value(), real(3)));
}

TEST_CASE("a derivative flows through a write that happens once", "[variables]") {
  const variable v(real(0));
  const Unary f = [&](X x) {
    const auto step = [&](X, X carry) {
      v.assign(v.value() * x);
      return carry;
    };
    v.assign_add(x);
    jit::fori_loop(0, 2, step, x);
    return v.value();  // (v + x) x^2
  };
  const Unary forward = [&](X x) { return jit::jvp(f, std::tuple(x), std::tuple(1.0)).second; };
  for (const Unary& slope : {Unary(jit::grad(f)), Unary(jit::grad(jit::checkpoint(f))), forward}) {
    for (const Unary& call : both_ways(slope)) {
      v.assign(1);
      CHECK(same(call(real(3)), real(33)));
      CHECK(same(v.value(), real(36)));
    }
  }
}

TEST_CASE("values that do not fit in a variable", "[variables]") {
  const variable v(make(int32, {1, 2}));
  const variable flag(make(bool_, {}, {1}));
  CHECK(throws_here<shape_error>([&] { v.assign(make(int32, {1, 2, 3})); },
                                 {"assign", "shape (3,)", "variable of shape (2,)"}));
  CHECK(throws_here<dtype_error>([&] { v.assign_add(0.5); }, {"assign_add", "int32", "astype"}));
  CHECK(throws_here<dtype_error>([&] { flag.assign_sub(true); }, {"assign_sub", "no arithmetic"}));
  CHECK(throws_here<index_error>([&] { v.at(2).assign(0); }, {"index 2", "size 2"}));
  CHECK(throws_here<jit::error>([] { variable().assign(1); }, {"refers to nothing"}));
  CHECK(holds(v.value(), int32, {2}, {1, 2}));
}

TEST_CASE("each step and branch of each call draws fresh numbers", "[variables][random]") {
  const auto draw = [](X zero) { return zero + jit::random::rand(); };
  const auto of_row = [&](X row) {
    const auto step = [&](X i, X v) { return v.at(i).set(jit::cond(i == 0, draw, draw, row[i])); };
    return jit::concatenate({jit::fori_loop(0, row.argmax() + 3, step, row), jit::map(draw, row)});
  };
  const auto f = [&](X x) { return jit::stack({jit::map(of_row, x), jit::vmap(of_row)(x)}); };
  const array zeros = jit::zeros({2, 3});
  for (const Unary& call : both_ways(f)) {
    jit::random::seed(1);
    const array first = call(zeros);
    const std::int64_t compilations = executables_made();
    const array second = call(zeros);
    CHECK(executables_made() == compilations);
    const Numbers all = data_of(jit::stack({first, second})).values;
    CHECK(std::set(all.begin(), all.end()).size() == 48);
    jit::random::seed(1);
    CHECK(same(call(zeros), first));
  }
  CHECK(throws<trace_error>([] { jit::function([] { jit::random::seed(1); })(); },
                            {"seed", "would act only once"}));
}

TEST_CASE("steps that are computed again draw the same numbers", "[variables][random]") {
  const auto noisy = [](X v) { return v * (1 + jit::random::rand()); };
  const auto f = [&](X x) {
    return jit::checkpoint(noisy)(jit::while_loop([](X v) { return v < 100; }, noisy, x));
  };
  const auto both = jit::value_and_grad(f);
  for (const auto& [value, slope] : {both(real(2)), jit::function(both)(real(2))})
    CHECK(near(2 * slope, value));
}

TEST_CASE("a random initial value is drawn once", "[variables][random]") {
  std::optional<variable> weights;
  const jit::function f([&] {
    if (!weights) weights.emplace(jit::random::randn({2}));
    return weights->value();
  });
  const array first = f();
  CHECK(same(f(), first));
  CHECK_FALSE(same(first[0], first[1]));
}

}  // namespace
}  // namespace tests
