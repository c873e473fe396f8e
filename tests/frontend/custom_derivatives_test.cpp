// Derivatives beyond grad: forward Jacobians, Hessians, auxiliary outputs, custom rules and
// checkpoints.
#include "tests/support/behaviour.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::dtype_error;
using jit::none;
using jit::shape_error;
using jit::trace_error;
using X = const array&;
using Pair = std::pair<array, array>;

struct Line {
  array slope;
  array offset;
};
JIT_TREE(Line, slope, offset);

array unchanged(X x) { return x; }
array squared(X x) { return x * x; }

Unary gradient_of_sum(const Unary& f) {
  return jit::grad([f](X x) { return f(x).sum(); });
}

Unary forward_slope(const Unary& f) {
  return [f](X x) { return jit::jvp(f, std::tuple(x), std::tuple(jit::ones_like(x))).second; };
}

TEST_CASE("jacfwd has the output's axes and then the input's", "[custom derivatives]") {
  const auto f = [](X x) { return jit::stack({x[0] * x[1], x[1] * x[1], 3 * x[0]}); };
  CHECK(always_gives(jit::jacfwd(f), reals({2, 5}), make(float64, {3, 2}, {5, 2, 0, 10, 3, 0})));

  const auto [in_a, in_b] = jit::jacfwd<0, 1>([](X a, X b) { return a * b; })(reals({2, 5}), 3.0);
  CHECK(holds(in_a, float64, {2, 2}, {3, 0, 0, 3}));
  CHECK(same(in_b, reals({2, 5})));
  CHECK(throws_here<dtype_error>([] { jit::jacfwd(squared)(jit::arange(2)); },
                                 {"jacfwd", "argument 0 holds int64"}));
}

TEST_CASE("a Hessian goes through a loop and has a block for each pair", "[custom derivatives]") {
  const auto f = [](X x) {  // a^3 b
    return jit::fori_loop(0, 3, [&](X, X v) { return v * x[0]; }, x[1]);
  };
  CHECK(always_gives(jit::hessian(f), reals({2, 5}), make(float64, {2, 2}, {60, 12, 12, 0})));

  const auto loss = [](const Line& p) { return jit::sum(p.slope * p.slope * p.offset); };
  const auto blocks = jit::hessian(loss)(Line{reals({1, 2}), real(3)});
  CHECK(holds(blocks.of(&Line::slope).slope, float64, {2, 2}, {6, 0, 0, 6}));
  CHECK(same(blocks.of(&Line::slope).offset, reals({2, 4})));
  CHECK(same(blocks.of(&Line::offset).slope, reals({2, 4})));
  CHECK(near(blocks.of(&Line::offset).offset, real(0)));
}

TEST_CASE("stop_gradient holds in both modes and inside a loop", "[custom derivatives]") {
  const auto f = [](X x) {
    return jit::fori_loop(0, 2, [&](X, X v) { return v * jit::stop_gradient(x); }, x * x);
  };
  CHECK(always_gives(f, real(3), real(81)));
  CHECK(always_gives(jit::grad(f), real(3), real(54)));
  CHECK(always_gives(jit::jacfwd(f), real(3), real(54)));
  CHECK(always_gives(jit::hessian(f), real(3), real(18)));
}

TEST_CASE("auxiliary outputs are passed on and not differentiated", "[custom derivatives]") {
  const auto f = [](X x) { return std::pair(jit::sum(x * x), Line{10 * x, x.argmax()}); };
  const auto both = jit::value_and_grad(f);
  const array x = reals({1, 2});
  for (const auto& [result, gradient] : {both(x), jit::function(both)(x)}) {
    CHECK(same(result.first, real(5)));
    CHECK(same(result.second.slope, reals({10, 20})));
    CHECK(holds(result.second.offset, int64, {}, {1}));
    CHECK(same(gradient, reals({2, 4})));
  }
  // An outer derivative does go through them.
  CHECK(always_gives(gradient_of_sum([&](X a) { return both(a).first.second.slope; }), x,
                     reals({10, 10})));
  CHECK(throws_here<shape_error>([] { jit::grad([](X a) { return Pair(a, a); })(1.0); },
                                 {"grad", "returns 2 arrays", "value_and_grad"}));
}

/// Squares, by a rule of each kind that says the slope is 10 x.
std::vector<Unary> steep_squares() {
  return {jit::custom_jvp(squared, [](X x, X dx) { return Pair(x * x, 10 * x * dx); }),
          jit::custom_vjp(
              squared, [](X x) { return Pair(x * x, 10 * x); },
              [](X saved, X dy) { return std::tuple(saved * dy); })};
}

TEST_CASE("a custom rule serves both modes and survives vmap", "[custom derivatives]") {
  const array x = reals({1, 2, 3});
  const array slopes = reals({10, 20, 30});
  for (const Unary& f : steep_squares()) {
    CHECK(always_gives(f, x, reals({1, 4, 9})));
    CHECK(always_gives(gradient_of_sum(f), x, slopes));
    CHECK(always_gives(forward_slope(f), x, slopes));
    CHECK(always_gives(jit::vmap(jit::grad(f)), x, slopes));
    CHECK(always_gives(gradient_of_sum(jit::vmap(f)), x, slopes));
    CHECK(always_gives(forward_slope(jit::vmap(f)), x, slopes));
    CHECK(always_gives(jit::hessian(f), real(3), real(10)));
  }
}

TEST_CASE("a custom rule holds in functions and loops and on a tape", "[custom derivatives]") {
  for (const Unary& f : steep_squares()) {
    const auto twice = [&](X x) {
      const auto step = [&](X v) { return jit::cond(v > 0, f, unchanged, v); };
      return jit::while_loop([](X v) { return v < 10; }, step, x);
    };
    CHECK(always_gives(gradient_of_sum(jit::vmap(twice)), reals({2, 4, 11}), reals({800, 40, 1})));
    CHECK(always_gives(jit::grad(jit::checkpoint(f)), real(3), real(30)));

    const jit::function compiled(f);
    const array x = real(3);
    CHECK(same(compiled(x), real(9)));
    jit::gradient_tape tape;
    tape.watch(x);
    CHECK(same(tape.gradient(f(x) + compiled(x), x), real(60)));
  }
}

TEST_CASE("custom rules take trees and arguments that vmap shares", "[custom derivatives]") {
  const auto apply = [](const Line& p, X x) { return p.slope * x + p.offset; };
  using Both = std::tuple<Line, array>;
  const auto by_jvp = jit::custom_jvp(apply, [&](const Both& primals, const Both& tangents) {
    const auto& [p, x] = primals;
    const Line& dp = std::get<0>(tangents);
    return Pair(apply(p, x), 2 * x * dp.slope + 3 * dp.offset);
  });
  const auto by_vjp = jit::custom_vjp(
      apply, [&](const Line& p, X x) { return Pair(apply(p, x), x); },
      [](X x, X dy) { return Both(Line{2 * x * dy, 3 * dy}, 0); });
  using Apply = std::function<array(const Line&, X)>;
  for (const Apply& f : {Apply(by_jvp), Apply(by_vjp)}) {
    const auto total = [&](const Line& p, X xs) { return jit::vmap(f, {none, 0})(p, xs).sum(); };
    const auto [dp, dxs] = jit::grad<0, 1>(total)(Line{real(5), real(7)}, reals({1, 4}));
    CHECK(same(dp.slope, real(10)));
    CHECK(same(dp.offset, real(6)));
    CHECK(same(dxs, reals({0, 0})));
  }
}

TEST_CASE("a backward pass that is not linear serves reverse mode only", "[custom derivatives]") {
  const Unary clipped = jit::custom_vjp(
      unchanged, [](X x) { return std::pair(x, std::tuple()); },
      [](std::tuple<>, X dy) { return std::tuple(jit::clip(dy, -2, 2)); });
  const auto f = [&](X x) { return squared(clipped(x)); };
  const array x = reals({-5, 0.5, 5});
  CHECK(always_gives(jit::vmap(jit::grad(f)), x, reals({-2, 1, 2})));
  CHECK(always_gives(gradient_of_sum(jit::vmap(f)), x, reals({-2, 1, 2})));
  CHECK(throws<trace_error>([&] { forward_slope(f)(x); }, {"custom rule is not linear"}));

  const Unary curved = jit::custom_jvp(squared, [](X a, X da) { return Pair(a * a, da * da); });
  CHECK(throws<trace_error>([&] { jit::grad(curved)(1.0); }, {"custom rule is not linear"}));
}

TEST_CASE("a rule may call its own function up to the fourth order", "[custom derivatives]") {
  Unary growth;
  growth = jit::custom_jvp([](X x) { return jit::exp(2 * x); },
                           [&](X x, X dx) {
                             const array y = growth(x);
                             return Pair(y, 2 * y * dx);
                           });
  Unary derivative = growth;
  for (const Number expected : {2, 4, 8, 16}) {
    derivative = jit::grad(derivative);
    CHECK(near(derivative(real(0)), real(expected)));
    CHECK(near(jit::function(derivative)(real(0)), real(expected)));
  }
  CHECK(throws<jit::limit_error>([&] { jit::function(jit::grad(derivative))(real(0)); },
                                 {"custom_jvp", "so high an order"}));
}

TEST_CASE("rules that do not fit their function", "[custom derivatives]") {
  const array x = reals({1, 2});
  const auto with_jvp = [&](const std::function<Pair(X, X)>& rule) {
    return [&x, rule] { gradient_of_sum(jit::custom_jvp(squared, rule))(x); };
  };
  CHECK(throws<shape_error>(with_jvp([](X a, X da) { return Pair(a.sum(), da); }),
                            {"custom_jvp", "the rule's result has shape ()", "(2,)"}));
  CHECK(throws<shape_error>(with_jvp([](X a, X da) { return Pair(a, da.sum()); }),
                            {"the tangent of result has shape ()", "(2,)"}));
  CHECK(throws<dtype_error>(with_jvp([](X a, X da) { return Pair(a, da.astype(float32)); }),
                            {"the tangent of result holds float32", "float64"}));

  const auto with_vjp = [&](const Unary& forward, const std::function<Arrays(X, X)>& backward) {
    const auto saving = [forward](X a) { return Pair(forward(a), a); };
    return [=] { gradient_of_sum(jit::custom_vjp(squared, saving, backward))(x); };
  };
  CHECK(throws<shape_error>(with_vjp(squared, [](X, X dy) { return Arrays{dy, dy}; }),
                            {"custom_vjp", "backward gives 2 arrays, where 1"}));
  CHECK(throws<shape_error>(with_vjp(squared, [](X, X dy) { return Arrays{dy.sum()}; }),
                            {"the cotangent of argument 0 has shape ()", "(2,)"}));
  CHECK(throws<dtype_error>(
      with_vjp([](X a) { return a.astype(float32); }, [](X, X dy) { return Arrays{dy}; }),
      {"forward's result holds float32", "float64"}));
}

TEST_CASE("a custom function has no derivative in a capture and no writes",
          "[custom derivatives]") {
  const auto with_rule = [](const Unary& f) -> Unary {
    return jit::custom_jvp(f, [f](X x, X dx) { return Pair(f(x), 10 * f(dx)); });
  };
  const auto scaled = [&](X x, X scale) { return with_rule([&](X a) { return a * scale; })(x); };
  CHECK(always_gives(Binary(jit::grad(scaled)), real(2), real(3), real(30)));
  const Binary in_scale = jit::grad<1>(scaled);
  for (const Binary& f : {in_scale, Binary(jit::function(in_scale))}) {
    CHECK(throws<trace_error>([&] { f(real(2), real(3)); },
                              {"custom_jvp", "a value that it captures", "as an argument"}));
  }

  const jit::variable latest(real(0));
  const Unary writing = with_rule([&](X x) {
    latest.assign(x);
    return x;
  });
  CHECK(throws<trace_error>([&] { jit::grad(writing)(1.0); }, {"writes to a variable"}));
}

TEST_CASE("a checkpoint changes no value and no derivative", "[custom derivatives]") {
  const auto f = [](X x) {  // x^5, in part through a capture
    const Unary inner = jit::checkpoint(squared);
    const Unary outer = jit::checkpoint([&](X v) { return inner(v) * x; });
    return outer(inner(x));
  };
  CHECK(gives(f, {3}, {3}, {-59049, -32, 3125}));
  CHECK(always_gives(forward_slope(f), real(2), real(80)));
  CHECK(always_gives(jit::vmap(jit::grad(f)), reals({1, 2}), reals({5, 80})));
  CHECK(always_gives(jit::grad(jit::grad(f)), real(2), real(160)));
  CHECK(always_gives(jit::hessian(f), real(2), real(160)));
}

TEST_CASE("a checkpoint around a step keeps one carry for each step", "[custom derivatives]") {
  constexpr std::int64_t steps = 100;
  constexpr std::int64_t size = 200;
  constexpr std::int64_t carries_bytes = steps * size * sizeof(double);
  const Unary step = [](X v) {
    const array wide = jit::sin(jit::outer(v, jit::linspace(0.5, 1.5, 8)));
    return jit::tanh(jit::matmul(wide, jit::ones({8, 8}) / 8)).mean(1) + v / 2;
  };
  const auto gradient_with = [](const Unary& body) {
    return jit::function(gradient_of_sum(
        [body](X x) { return jit::fori_loop(0, steps, [&](X, X v) { return body(v); }, x); }));
  };
  const auto keeping = gradient_with(step);
  const auto recomputing = gradient_with(jit::checkpoint(step));
  const array x = sample(float64, {size});
  CHECK(keeping.lower(x).workspace_bytes() > 8 * carries_bytes);
  CHECK(recomputing.lower(x).workspace_bytes() < 2 * carries_bytes);
  CHECK(near(recomputing(x) / keeping(x), jit::ones({size}), 1e-9));
}

}  // namespace
}  // namespace tests
