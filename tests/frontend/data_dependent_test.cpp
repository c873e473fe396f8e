// Sizes that depend on data, inside compiled functions.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

using jit::shape_error;

/// Whether `f`, compiled for one shape and for any number of rows, gives what it does eagerly where
/// no element, some elements and all elements are positive.
Verdict agrees(const Unary& f) {
  const jit::function fixed(f);
  const jit::function dynamic(f, jit::signature{jit::spec(float64, {"n", 3})});
  for (const double middle : {-2, 0, 2}) {
    const array x = sample(float64, {7, 3}, 1, middle - 1, middle + 1);
    const Arrays actual{fixed(x), dynamic(x)};
    const jit::device_scope plainly(jit::cpu());
    for (const array& y : actual) {
      if (const Verdict verdict = near(y, f(x.to(jit::cpu()))); !verdict)
        return {fmt::format("around {}, {}", middle, verdict.problem)};
    }
  }
  return {};
}

array positives(X x) { return x(x > 0); }
array energy(X x) { return jit::sum(jit::sin(jit::cumsum(positives(x)))); }

TEST_CASE("a compiled function may select by a mask", "[data-dependent]") {
  CHECK(agrees(positives));
  CHECK(agrees([](X x) { return x(x(jit::slice(), 0) > 0).T(); }));
  CHECK(agrees([](X x) { return jit::stack(jit::nonzero(x > 0)); }));
  CHECK(agrees([](X x) { return jit::unique(jit::floor(2 * x)); }));
  CHECK(agrees([](X x) { return x * energy(x) + positives(x).dim(0); }));
  CHECK(agrees([](X x) { return positives(positives(x) - 0.5).astype(jit::complex128); }));
  CHECK(agrees([](X x) { return positives(x)(jit::slice(), jit::newaxis) * positives(-x + 0.2); }));
  CHECK(agrees([](array x) {
    x(x > 0) = jit::cumsum(x(x > 0));
    return x;
  }));
  const jit::function once(positives);
  CHECK(agrees([&](X x) { return jit::concatenate({once(x), once(-x)}); }));
}

TEST_CASE("a traced mask of rank 0 picks all or nothing", "[data-dependent]") {
  CHECK(agrees([](array x) {
    const array any = jit::any(x > 0);
    x(any, jit::slice(), 1) = x(any, jit::slice(), 2);
    return jit::concatenate({x, x(any, jit::all(x > 0), 0)});
  }));
}

TEST_CASE("results of their own sizes come back beside others", "[data-dependent]") {
  const jit::function f([](X x) { return std::tuple(x(x > 0), x + 1, x(x < 0), x(x > 0)); });
  const auto [above, plain, below, again] = f(make(float32, {1, -2, 3}));
  CHECK(holds(above, float32, {2}, {1, 3}));
  CHECK(holds(plain, float32, {3}, {2, -1, 4}));
  CHECK(holds(below, float32, {1}, {-2}));
  CHECK(same(again, above));
  CHECK(std::get<0>(f(jit::zeros(0, float32))).shape() == jit::shape{0});
}

TEST_CASE("derivatives go through sizes that depend on data", "[data-dependent]") {
  CHECK(agrees(jit::grad(energy)));
  CHECK(agrees(jit::hessian(energy)));
  CHECK(agrees(jit::jacrev(positives)));
  CHECK(agrees(jit::grad(jit::checkpoint(energy))));
  CHECK(agrees(gradient_of([](X x) { return jit::exp(jit::unique(x)); })));

  const array x = sample(float64, {7, 3});
  CHECK(near(jit::grad(jit::function(energy))(x), jit::grad(energy)(x)));
  CHECK(near(jit::jacfwd(jit::function(positives))(x), jit::jacfwd(positives)(x)));
}

TEST_CASE("a loop or a branch may measure sizes of its own", "[data-dependent]") {
  const Unary looping = [](X x) { return jit::map(energy, x); };
  const Unary branching = [](X x) {
    return jit::cond(x(0, 0) > -1, energy, [](X y) { return jit::sum(y); }, x);
  };
  const Unary around = [](X x) {
    return jit::fori_loop(0, 3, [](X, X y) { return jit::sin(y); }, positives(x));
  };
  for (const Unary& f : {looping, branching, around}) {
    CHECK(agrees(f));
    CHECK(agrees(gradient_of(f)));
  }
  const array x = sample(float64, {7, 3});
  Arrays each;
  for (int i = 0; i < 7; ++i) each.push_back(jit::grad(energy)(x(i)));
  CHECK(near(jit::function(gradient_of(looping))(x), jit::stack(each)));
  CHECK(throws_here<shape_error>([&] { jit::map(positives, x); }, {"map", "depends on data"}));
}

TEST_CASE("a ragged result under vmap is an error", "[data-dependent]") {
  const array x = sample(float64, {4, 3});
  CHECK(throws_here<shape_error>([&] { jit::vmap([](X row) { return row(row > 0); })(x); },
                                 {"ragged"}));
  CHECK(throws<shape_error>(
      [&] { jit::vmap([](X a) { return jit::map(energy, a(jit::newaxis)); })(x); }, {"ragged"}));
  CHECK(agrees([](X a) { return jit::vmap([&](X row) { return row(a(0) > 0); })(a); }));
  CHECK(agrees(jit::vmap([](array row) {
    row(row > 0) += 1;
    return row;
  })));
}

TEST_CASE("sizes that turn out not to fit stop the call", "[data-dependent]") {
  const jit::function pairing([](X x) { return x(x > 0) + x(x < 0); });
  CHECK(holds(pairing(make(float64, {1, -4, 2, -8})), float64, {2}, {-3, -6}));
  CHECK(throws<shape_error>([&] { pairing(make(float64, {1, 4, 2, -8})); }, {"is 3", "is 1"}));
  const jit::function first([](X x) { return x(x > 0)(0); });
  CHECK(throws<jit::index_error>([&] { first(make(float64, {-1, -2})); }, {"index 0", "is 0"}));
}

TEST_CASE("writes to variables stand around a size that depends on data", "[data-dependent][cpu]") {
  jit::variable calls(jit::zeros(2));
  const jit::function f([&](X x, X i) {
    calls.assign_add(1);
    const array kept = positives(x);
    calls.assign_add(jit::sum(kept));
    const array total = jit::sum(kept * x(i));
    calls.assign_add(100);
    return total + x(i + 1);
  });
  const array x = make(float64, {5, -1});
  CHECK(throws<jit::index_error>([&] { f(x, 2); }, {"index 2"}));
  CHECK(holds(calls.value(), float64, {2}, {6, 6}));
  CHECK(throws<jit::index_error>([&] { f(x, 1); }, {"index 2"}));
  CHECK(holds(calls.value(), float64, {2}, {112, 112}));
}

TEST_CASE("a write stands if a later requirement of such a size fails", "[data-dependent][cpu]") {
  jit::variable calls(jit::zeros(2));
  const jit::function f([&](X x) {
    const array kept = positives(x);
    calls.assign_add(1);
    const array most = jit::max(kept);
    calls.assign_add(most);
    const array second = jit::max(kept(jit::slice(1, jit::none)));
    calls.assign_add(100);
    return second;
  });
  CHECK(throws<shape_error>([&] { f(make(float64, {-1, -1})); }, {"max"}));
  CHECK(holds(calls.value(), float64, {2}, {1, 1}));
  CHECK(throws<shape_error>([&] { f(make(float64, {5, -1})); }, {"max"}));
  CHECK(holds(calls.value(), float64, {2}, {7, 7}));
  CHECK(holds(f(make(float64, {3, 2})), float64, {}, {2}));
  CHECK(holds(calls.value(), float64, {2}, {111, 111}));
}

TEST_CASE("a while loop with a mask in its body has a gradient", "[data-dependent]") {
  const auto f = [](X x) {
    return jit::sum(jit::while_loop([](X c) { return jit::sum(c) < 1000; },
                                    [](X c) { return c + jit::sum(jit::square(positives(c))); },
                                    x));
  };
  const array x = make(float64, {3, -1});
  CHECK(holds(jit::grad(f)(x), float64, {2}, {472301, 28801}));
  CHECK(holds(jit::function(jit::grad(f))(x), float64, {2}, {472301, 28801}));
}

TEST_CASE("each use of a custom rule measures its own sizes", "[data-dependent]") {
  const array x = make(float64, {3, -1, 2});
  const auto forward =
      jit::custom_jvp([](X u) { return u * 1; },
                      [](X u, X t) { return std::pair(u * 1, t * jit::sum(positives(u))); });
  const auto tangents = [&](X u) {
    const auto both = [&](X v) { return jit::stack({forward(v), forward(-v)}); };
    return jit::jvp(both, std::make_tuple(u), std::make_tuple(jit::ones(3))).second;
  };
  CHECK(holds(tangents(x), float64, {2, 3}, {5, 5, 5, -1, -1, -1}));
  CHECK(holds(jit::function(tangents)(x), float64, {2, 3}, {5, 5, 5, -1, -1, -1}));

  const auto backward =
      jit::custom_vjp([](X u) { return u * 1; }, [](X u) { return std::pair(u * 1, u); },
                      [](X, X g) { return std::tuple(g * jit::sum(positives(g))); });
  const auto gradient =
      jit::grad([&](X u) { return jit::sum(x * backward(u) - x * backward(u * 2)); });
  CHECK(holds(gradient(x), float64, {3}, {9, -3, 6}));
  CHECK(holds(jit::function(gradient)(x), float64, {3}, {9, -3, 6}));
}

TEST_CASE("a product of sizes cannot overflow", "[data-dependent][cpu]") {
  const auto cube = [](X v) {
    const jit::dim n = v.dim(0);
    return jit::sum(jit::cumsum(jit::ones({n, n, n})));
  };
  const jit::signature any{jit::spec(float64, {"n"})};
  const jit::function named(cube, any);
  const jit::function measured([&](X v) { return cube(positives(v)); });
  const jit::function volume([](X v) { return jit::asarray(v.dim(0) * v.dim(0) * v.dim(0)); }, any);
  const array many = jit::ones(1 << 22);
  CHECK(holds(named(jit::ones(2)), float64, {}, {36}));
  CHECK(holds(measured(jit::ones(2)), float64, {}, {36}));
  CHECK(holds(volume(jit::ones(1 << 16)), int64, {}, {0x1p48}));
  CHECK(throws<jit::limit_error>([&] { named(many); }, {"more than 2^48"}));
  CHECK(throws<jit::limit_error>([&] { measured(many); }, {"more than 2^48"}));
  CHECK(throws<jit::limit_error>([&] { volume(many); }, {"more than 2^48"}));
}

TEST_CASE("too many sizes in use at once are refused", "[data-dependent][cpu]") {
  const jit::function f([](array x, int count) {
    for (int i = 0; i < count; ++i) x = positives(x);
    return x;
  });
  CHECK(holds(f(make(float64, {1, -1, 2}), 32), float64, {2}, {1, 2}));
  CHECK(throws<jit::limit_error>([&] { f(jit::ones(2), 33); }, {"more than 32 sizes"}));
}

}  // namespace
}  // namespace tests
