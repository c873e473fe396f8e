// Printing from compiled code, and stopping at the first NaN.
#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/output.h"

namespace tests {
namespace {

using jit::nan_error;
using jit::debug::nan_check_scope;
using jit::debug::print;
using X = const array&;

/// `f` as it is, and compiled.

std::string printed(const std::function<void()>& action) { return written_to(stdout, action); }

std::string printed(const Unary& f, X x) {
  return printed([&] { f(x); });
}

TEST_CASE("an array of symbolic shape prints whole", "[debug]") {
  const jit::function f(
      [](X x) {
        print("{} of {}, {:02}", x(x > 1), x, x.dim(0));
        return x;
      },
      jit::signature{jit::spec(float64, {"n"})});
  CHECK(printed(f, reals({1, 2, 3})) == "[2. 3.] of [1. 2. 3.], 03\n");
  CHECK(printed(f, reals({0})) == "[] of [0.], 01\n");
}

array shown(X x) {
  print("{:g}", x);
  return x;
}

TEST_CASE("print formats arrays and plain values at every call", "[debug]") {
  const auto f = [](X x) {
    print("{} has {{mean}} {:.2f}", x, x.mean());
    print("{1:>3} {0} {2} {3:03d}", "of", 7, x[0] > 1, x.argmax());
    print("done");
    return x;
  };
  for (const Unary& call : both_ways(f)) {
    CHECK(printed(call, reals({1, 2})) == "[1. 2.] has {mean} 1.50\n  7 of False 001\ndone\n");
    CHECK(printed(call, reals({5, 3})) == "[5. 3.] has {mean} 4.00\n  7 of True 000\ndone\n");
  }
}

TEST_CASE("tracing prints nothing", "[debug]") {
  CHECK(printed([] { (void)jit::function(shown).lower(real(1)).kernel_count(); }).empty());
}

TEST_CASE("loops and branches print in program order and only as they run", "[debug]") {
  const jit::variable total(real(0));
  const auto f = [&](X x) {
    total.assign(0);
    const auto step = [&](X v) {
      jit::cond(v > 1, shown, [](X quiet) { return quiet; }, v);
      total.assign_add(v);
      print("total {:g}", total.value());
      return v - 1;
    };
    jit::while_loop([](X v) { return v > 0; }, step, x);
    return shown(-x);
  };
  for (const Unary& call : both_ways(f)) {
    CHECK(printed(call, real(3)) == "3\ntotal 3\n2\ntotal 5\ntotal 6\n-3\n");
    CHECK(printed(call, real(-1)) == "1\n");
  }
}

TEST_CASE("under vmap each element prints what it reaches", "[debug]") {
  const auto branching = [](X x) { return jit::cond(x > 1, shown, [](X v) { return v; }, x); };
  const auto counting = [](X x) {
    return jit::while_loop([](X v) { return v > 0; }, [](X v) { return shown(v) - 1; }, x);
  };
  const array x = reals({2, 0, 3});
  for (const auto& [f, expected] :
       std::vector<std::pair<Unary, std::string>>{{shown, "2\n0\n3\n"},
                                                  {[](X v) { return v + shown(real(7)); }, "7\n"},
                                                  {branching, "2\n3\n"},
                                                  {counting, "2\n1\n3\n2\n1\n"}}) {
    for (const Unary& call : both_ways(jit::vmap(f))) CHECK(printed(call, x) == expected);
  }
}

TEST_CASE("a loop prints and writes once under every derivative", "[debug]") {
  const jit::variable steps(real(0));
  const Unary f = [&](X x) {  // a^2 b
    const auto step = [&](X v) {
      steps.assign_add(1);
      return shown(v) * x[0];
    };
    const array once = jit::fori_loop(0, 1, [&](X, X v) { return step(v); }, x[1]);
    return jit::while_loop([](X v) { return v < 15; }, step, once);
  };
  const Unary taped = [&](X x) {
    jit::gradient_tape tape;
    tape.watch(x);
    const array y = f(x);
    return tape.gradient(y, x) + tape.jacobian(y, x);
  };
  const array slopes = reals({20, 4});
  for (const auto& [name, derivative, expected] :
       std::vector<std::tuple<std::string, Unary, array>>{
           {"grad", jit::grad(f), slopes},
           {"checkpoint", jit::grad(jit::checkpoint(f)), slopes},
           {"tape", taped, 2 * slopes},
           {"jacrev", jit::jacrev(f), slopes},
           {"jacfwd", jit::jacfwd(f), slopes},
           {"hessian", jit::hessian(f), make(float64, {2, 2}, {10, 4, 4, 0})}}) {
    CAPTURE(name);
    for (const Unary& call : both_ways(derivative)) {
      steps.assign(0);
      array result;
      CHECK(printed([&] { result = call(reals({2, 5})); }) == "5\n10\n");
      CHECK(near(result, expected));
      CHECK(same(steps.value(), real(2)));
    }
  }
}

TEST_CASE("a failed check keeps earlier lines and stops later ones", "[debug]") {
  const jit::function f([](X i) {
    print("before");
    const array element = reals({1, 2})[i];
    print("after");
    return element;
  });
  Verdict failed;
  CHECK(printed([&] { failed = throws<jit::index_error>([&] { f(2); }, {"index 2"}); }) ==
        "before\n");
  CHECK(failed);
}

TEST_CASE("a format that does not suit its arguments", "[debug]") {
  const array x = reals({1, 2});
  CHECK(throws_here<jit::error>([&] { print("{} {}", x); },
                                {"debug::print", "\"{} {}\" does not suit its arguments"}));
  CHECK(throws_here<jit::error>([&] { print("{:.2f}", x); }, {"only an array of one real number"}));
  const jit::function as_integer([](X v) { print("{:d}", v); });
  CHECK(throws<jit::error>([&] { (void)as_integer.lower(real(1)); }, {"does not suit"}));
}

/// Makes a NaN by `log` below 0, by `sqrt` below 1, and by `divide` at 1.
array fragile(X x) {
  const array logarithm = jit::log(x);
  const array root = jit::sqrt(logarithm);
  return root / logarithm;
}
constexpr int line_of_log = __LINE__ - 4;

Texts blames(const std::string& op, int lines_after_log) {
  return {op, "made a NaN", fmt::format("{}:{}", __FILE__, line_of_log + lines_after_log)};
}

TEST_CASE("the NaN mode names the first operation to make one and its line", "[debug]") {
  const nan_check_scope checking;
  const Unary in_a_loop = [](X x) {
    return jit::map([](X v) { return jit::cond(v < 9, fragile, fragile, v); }, x);
  };
  for (const Unary& f : {Unary(fragile), Unary(jit::vmap(fragile)), in_a_loop}) {
    for (const Unary& call : both_ways(f)) {
      CHECK(throws<nan_error>([&] { call(reals({2, -1})); }, blames("log", 0)));
      CHECK(throws<nan_error>([&] { call(reals({2, 0.5})); }, blames("sqrt", 1)));
      CHECK(throws<nan_error>([&] { call(reals({2, 1})); }, blames("divide", 2)));
      CHECK(near(call(jit::exp(reals({1, 4}))), reals({1, 0.5})));
    }
  }
}

TEST_CASE("the NaN mode can be on from the start", "[.nans from the start]") {
  CHECK(throws<nan_error>([] { fragile(reals({2, -1})); }, blames("log", 0)));
}

TEST_CASE("the NaN mode sees reductions and products and backward passes", "[debug]") {
  const nan_check_scope checking;
  const array x = reals({inf, -inf});
  CHECK(throws_here<nan_error>([&] { (void)jit::sum(x); }, {"sum", "made a NaN"}));
  CHECK(throws_here<nan_error>([&] { (void)jit::matmul(x, reals({1, 1})); }, {"made a NaN"}));

  // The value is 0, and its slope is the difference of two infinities.
  const auto f = [](X v) { return jit::sqrt(v) - jit::sqrt(2 * v); };
  CHECK(same(f(real(0)), real(0)));
  for (const Unary& slope : both_ways(jit::grad(f)))
    CHECK(throws<nan_error>([&] { slope(real(0)); }, {"made a NaN", __FILE__}));
}

TEST_CASE("the NaN mode passes a NaN that was given or that no element reaches", "[debug]") {
  const nan_check_scope checking;
  CHECK(always_gives(fragile, real(nan), real(nan)));
  CHECK(always_gives([](X x) { return 1 / x; }, real(0), real(inf)));
  const auto guarded = [](X x) {
    return jit::cond(x > 0, [&] { return jit::sqrt(x); }, [&] { return x; });
  };
  CHECK(always_gives(jit::vmap(guarded), reals({4, -1}), reals({2, -1})));
}

TEST_CASE("the NaN mode lasts for its scope", "[debug]") {
  for (const Unary& call : both_ways(fragile)) {
    CHECK(same(call(real(-1)), real(nan)));
    {
      const nan_check_scope checking;
      {
        const nan_check_scope paused(false);
        CHECK(same(call(real(-1)), real(nan)));
      }
      CHECK(throws<nan_error>([&] { call(real(-1)); }, blames("log", 0)));
    }
    CHECK(same(call(real(-1)), real(nan)));
  }
  CHECK(throws_here<jit::trace_error>([] { jit::function([] { const nan_check_scope on; })(); },
                                      {"nan_check_scope", "open it outside the traced function"}));
}

}  // namespace
}  // namespace tests
