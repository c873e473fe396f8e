// Functions that are compiled once for every size.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::none;
using jit::shape_error;
using jit::signature;
using jit::slice;
using jit::spec;
using jit::trace_error;

const spec rows(float64, {"n", 3});
const spec vector_n(float64, {"n"});
const spec vector_m(float64, {"m"});

/// Whether one executable gives what `f` does when it is compiled for each number of rows.
Verdict serves(const Unary& f, const Sizes& lengths = {0, 1, 2, 37}) {
  const jit::function dynamic(f, signature{rows});
  dynamic(sample(float64, {6, 3}));
  for (const std::int64_t n : lengths) {
    const array x = sample(float64, {n, 3}, n);
    const jit::counter_values before = jit::counters();
    const array actual = dynamic(x);
    if (jit::counters().traces != before.traces || executables_made() != executables_made(before))
      return {fmt::format("{} rows compile again", n)};
    const jit::device_scope plainly(jit::cpu());
    if (const Verdict verdict = near(actual, f(x.to(jit::cpu()))); !verdict)
      return {fmt::format("with {} rows, {}", n, verdict.problem)};
  }
  return {};
}

array layer(X x) { return jit::tanh(jit::matmul(x, sample(float64, {3, 4})) + 1); }

TEST_CASE("a signature compiles once for every size", "[signature]") {
  CHECK(serves([](X x) { return jit::softmax(layer(x)) * jit::sum(x); }, {0, 1, 2, 37, 1000}));
  CHECK(serves([](X x) { return x; }));
  CHECK(serves([](X x) { return jit::matmul(x, x.T()).reshape(-1); }));
  CHECK(serves([](X x) { return jit::function(layer)(x) + jit::function(layer)(x * 2); }));
}

TEST_CASE("a symbolic size serves in shapes and arithmetic", "[signature]") {
  CHECK(serves([](X x) {
    const jit::dim n = x.dim(0);
    return jit::ones({2 * n + 1, x.shape()[1]}) * n + n * 0.5 + jit::sum(jit::zeros(x.shape()));
  }));
  CHECK(serves([](X x) {
    const jit::dim n = x.dim(-2);
    return x.reshape(3, n) / jit::maximum(n, 1) + jit::arange(n) + jit::arange(n, 0, -1) + n % 4;
  }));
  CHECK(serves([](X x) { return x.reshape(-1, 6); }, {0, 2, 10}));
  CHECK(serves([](X x) { return x.reshape(x.dim(0), -1) + x(x.dim(0) / 2); }, {1, 2, 7}));
  const jit::function weak([](X x) { return x / x.dim(0); }, signature{spec(float32, {"n"})});
  CHECK(holds(weak(make(float32, {2, 4})), float32, {2}, {1, 2}));
}

TEST_CASE("slices of a symbolic axis are NumPy's", "[signature]") {
  using Bound = std::optional<std::int64_t>;
  const auto every_slice = [](X x) {
    Arrays parts;
    for (const Bound start : {Bound(), Bound(2), Bound(-3)}) {
      for (const Bound stop : {Bound(), Bound(0), Bound(4), Bound(-2)}) {
        for (const int step : {1, -2}) parts.push_back(x(slice(start, stop, step), 1));
      }
    }
    parts.push_back(x(slice(x.dim(0) - 4, x.dim(0) / 2 + 3), 0));
    return jit::concatenate(parts);
  };
  CHECK(serves(every_slice, {0, 1, 2, 3, 4, 5, 9}));
  CHECK(serves([](X x) { return x(slice(1, none)) - x(slice(-1)); }));
  CHECK(serves([](X x) { return x - x(slice(-1, none)); }));
  CHECK(serves([](array x) {
    x(slice(none, none, 2)) = 7;
    x(slice(1, none), 0) += x(slice(-1), 1);
    x(slice(-2, none), jit::asarray({2, 0})) = -1;
    return x;
  }));
}

TEST_CASE("transforms go through symbolic sizes", "[signature]") {
  const auto loss = [](X x) { return jit::sum(layer(x) * layer(x(slice(none, none, -1)))); };
  CHECK(serves(jit::grad(loss)));
  CHECK(serves(jit::vmap(jit::grad([](X row) { return jit::sum(layer(row)); }))));
  CHECK(serves(jit::vmap([](X column) { return column * jit::sum(column); }, {1}, 1)));
  CHECK(serves(jit::hessian(loss), {1, 4}));

  const jit::function dynamic(loss, signature{rows});
  for (const std::int64_t n : {1, 4}) {
    const array x = sample(float64, {n, 3});
    CHECK(near(jit::grad(dynamic)(x), jit::grad(loss)(x)));
    CHECK(near(jit::function(jit::grad(dynamic))(x), jit::grad(loss)(x)));
  }
  const array batch = sample(float64, {2, 4, 3});
  CHECK(near(jit::vmap(dynamic)(batch), jit::vmap(loss)(batch)));
}

TEST_CASE("control flow goes through symbolic sizes", "[signature]") {
  const Unary scanning = [](X x) {
    const auto step = [](X carry, X row) { return std::pair(jit::sin(carry + row), carry * row); };
    return jit::scan(step, jit::ones(3), x).second;
  };
  const Unary counting = [](X x) {
    return jit::fori_loop(1, x.dim(0), [](X i, X y) { return jit::sin(y) + i; }, x);
  };
  const Unary halving = [](X x) {
    return jit::while_loop([](X y) { return jit::sum(y * y) > 1; }, [](X y) { return y / 2; }, x);
  };
  for (const Unary& f : {scanning, counting, halving}) {
    CHECK(serves(f));
    CHECK(serves(gradient_of(f), {0, 1, 6}));
  }
  CHECK(serves(gradient_of([](X x) {
    return jit::cond(jit::asarray(x.dim(0)) > 1, [&] { return x * x; }, [&] { return -x; });
  })));
}

TEST_CASE("sizes that must be equal are compared at each call", "[signature]") {
  const signature apart{vector_n, vector_m};
  const array two = make(float64, {1, 2});
  const array three = make(float64, {1, 2, 3});
  const auto scanning = [](X a, X b) {
    return jit::map([](const std::pair<array, array>& x) { return x.first * x.second; },
                    std::pair(a, b));
  };
  const Binary product = [](X a, X b) { return a * b; };
  for (const Binary& f : {product, Binary(jit::vmap(product)), Binary(scanning),
                          Binary([](X a, X b) { return jit::matmul(a, b); })}) {
    const jit::function dynamic(f, apart);
    CHECK(
        throws<shape_error>([&] { dynamic(two, three); }, {"n is 2", "m is 3", "signature_test"}));
    CHECK(same(dynamic(three, three), f(three, three)));
  }

  const jit::function second([](X x) { return x(1); }, signature{vector_n});
  CHECK(throws<jit::index_error>([&] { second(make(float64, {1})); }, {"index 1", "n is 1"}));
  const jit::function picking([](X x) { return x(jit::asarray({0})); }, signature{rows});
  CHECK(throws<jit::index_error>([&] { picking(jit::zeros({0, 3})); }, {"size 0"}));
  const jit::function shorter([](X x) { return jit::ones(x.dim(0) - 3); }, signature{vector_n});
  CHECK(throws<shape_error>([&] { shorter(two); }, {"negative", "n is 2"}));
  CHECK(shorter(three).size() == 0);
}

struct Layer {
  array w, b;
};
JIT_TREE(Layer, w, b);

TEST_CASE("arguments that contradict a signature are named", "[signature]") {
  const auto apply = [](const Layer& p, X x, int, X rate) { return (x * p.w + p.b) * rate; };
  const jit::function f(apply, signature{vector_n, vector_n, vector_n, spec(float32, {})});
  const array two = make(float64, {1, 2});
  const array three = make(float64, {1, 2, 3});
  CHECK(holds(f({two, two}, two, 0, 2), float64, {2}, {4, 12}));
  CHECK(throws_here<shape_error>([&] { f({two, three}, two, 0, 2); },
                                 {"argument 0.b has shape (3,)", "argument 0.w makes n = 2"}));
  CHECK(
      throws<shape_error>([&] { f({two, two}, jit::ones({2, 1}), 0, 2); }, {"argument 1", "(n,)"}));
  CHECK(throws<jit::dtype_error>([&] { f({two, two}, two, 0, jit::asarray(2.0)); },
                                 {"argument 3 holds float64", "float32"}));
  CHECK(throws<shape_error>([&] { jit::function(layer, signature{rows})(jit::ones({2, 4})); },
                            {"argument 0 has shape (2, 4)", "(n, 3)"}));
  CHECK(throws<shape_error>([&] { jit::function(layer, signature{rows, rows})(two); },
                            {"2 entries"}));
  CHECK(throws_here<shape_error>([] { jit::function(layer, signature{spec(float64, {"a b"})}); },
                                 {"\"a b\" cannot name"}));
  CHECK(throws<shape_error>([] { jit::function(layer, signature{spec(float64, {-1})}); },
                            {"a name"}));

  const jit::function partly(apply, signature{none, rows, none, none});
  const std::int64_t before = jit::counters().traces;
  for (const int n : {1, 2, 5})
    CHECK(partly({three, three}, jit::ones({n, 3}), 0, 1).shape()[0] == n);
  CHECK(jit::counters().traces == before + 1);
}

TEST_CASE("a symbolic size is never taken for a number", "[signature]") {
  const auto tracing = [](const Unary& f) {
    return [f] { jit::function(f, signature{rows})(jit::ones({2, 3})); };
  };
  CHECK(throws<trace_error>(tracing([](X x) { return x / x.shape()[0]; }), {"size n", "x.dim"}));
  CHECK(throws<trace_error>(tracing([](X x) { return x / x.size(); }), {"3*n", "element_count"}));
  CHECK(throws<trace_error>(tracing([](X x) { return x.dim(0) > 1 ? x : -x; }), {"jit::cond"}));
  CHECK(throws<trace_error>(tracing([](X x) { return x.shape() == jit::shape{2, 3} ? x : -x; }),
                            {"(n, 3) and (2, 3)"}));
  CHECK(throws<shape_error>(tracing([](X x) { return jit::variable(x).value(); }), {"symbolic"}));

  jit::dim kept = 0;
  tracing([&](X x) {
    kept = x.dim(0);
    return x;
  })();
  CHECK(throws<trace_error>(tracing([&](X) { return jit::ones(kept); }), {"outside its trace"}));
}

TEST_CASE("a lowered signature has its sizes' names and this call's workspace",
          "[signature][cpu]") {
  const jit::function f(
      [](X x) { return jit::sum(jit::matmul(x, x.T()) * jit::cumsum(x(slice(), 0))); },
      signature{rows});
  CHECK(mentions(f.lower(jit::ones({2, 3})).text(jit::stage::graph), {"float64[n, 3]"}));
  CHECK(f.lower(jit::ones({1000, 3})).workspace_bytes() >= 8000);
  CHECK(f.lower(jit::ones({2, 3})).workspace_bytes() < 8000);
}

}  // namespace
}  // namespace tests
