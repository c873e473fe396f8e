// Tapes: what they record, what they give, and where they can be used.
#include <map>
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::dtype_error;
using jit::gradient_tape;
using jit::shape_error;
using jit::trace_error;
using jit::variable;
using X = const array&;

struct Line {
  array slope;
  array offset;
};
JIT_TREE(Line, slope, offset);

/// The gradient of `f` by a tape.
Unary on_a_tape(const Unary& f) {
  return [f](X x) {
    gradient_tape tape;
    tape.watch(x);
    return tape.gradient(f(x), x);
  };
}

TEST_CASE("a tape can be asked again and about intermediate values", "[tapes]") {
  const auto f = [](X x) {
    gradient_tape tape;
    tape.watch(x);
    const array y = x * x;
    const array z = jit::sum(y * y);
    const Arrays both = tape.gradient(z, {x, y});
    return jit::stack({both[0], both[1], tape.gradient(y.sum(), x), tape.gradient(z, x)});
  };
  CHECK(always_gives(f, reals({1, 2}), make(float64, {4, 2}, {4, 32, 2, 8, 2, 4, 4, 32})));
}

TEST_CASE("sources are trees of arrays and variables", "[tapes]") {
  const Line line{real(2), make(float32, {1, 1})};
  const variable w(real(3));
  gradient_tape tape;
  tape.watch(line);
  const array loss = jit::sum(w.value() * line.slope * line.offset) + w.value();
  const auto [of_line, named] =
      tape.gradient(loss, std::pair(line, std::map<std::string, variable>{{"w", w}}));
  CHECK(same(of_line.slope, real(6)));
  CHECK(holds(of_line.offset, float32, {2}, {6, 6}));
  CHECK(same(named.at("w"), real(5)));
}

TEST_CASE("a source that is not connected gets zeros", "[tapes]") {
  const array unused = make(float32, {1, 2});
  const array unwatched = real(5);
  const array x = real(3);
  const variable unread(reals({1, 2, 3}));
  gradient_tape tape;
  tape.watch(std::pair(x, unused));
  const array y = x * unwatched;
  CHECK(holds(tape.gradient(y, unused), float32, {2}, {0, 0}));
  CHECK(same(tape.gradient(y, unwatched), real(0)));
  CHECK(same(tape.gradient(y, unread), reals({0, 0, 0})));
  CHECK(same(tape.gradient(unwatched, x), real(0)));
  CHECK(same(tape.jacobian(jit::stack({y, y, y}), unused), jit::zeros({3, 2}, float32)));
}

TEST_CASE("uses before watch and after stop do not count", "[tapes]") {
  const auto f = [](X x) {
    gradient_tape tape;
    const array early = x * x;
    tape.watch(x);
    const array y = early * x;
    tape.stop();
    return jit::stack({tape.gradient(y, x), tape.gradient(y * x, x)});
  };
  CHECK(always_gives(f, real(3), reals({9, 0})));
}

TEST_CASE("watch tells apart two leaves that are one array", "[tapes]") {
  const auto f = [](X x) {
    Line line{x, x};
    gradient_tape tape;
    tape.watch(line);
    tape.watch(line);
    const Line slopes = tape.gradient(5 * line.slope + line.offset, line);
    return jit::stack({slopes.slope, slopes.offset});
  };
  CHECK(always_gives(f, real(3), reals({5, 1})));
}

TEST_CASE("an operation that changes nothing still makes another array", "[tapes]") {
  for (const Unary& unchanged :
       {Unary([](X x) { return jit::copy(x); }), Unary([](X x) { return x.sum(); })}) {
    const auto f = [&](X x) {
      gradient_tape tape;
      tape.watch(x);
      const array y = unchanged(x);
      return jit::stack(tape.gradient(x * y * y, {x, y}));
    };
    CHECK(always_gives(f, real(3), reals({27, 18})));
  }
}

TEST_CASE("a tape gives Jacobians whole or row by row", "[tapes]") {
  const array w = make(float64, {2, 3}, {1, 2, 3, 4, 5, 6});
  const array x = make(float64, {2, 2}, {1, 2, 3, 4});
  const auto jacobian = [&](bool by_row) -> Unary {
    return [&w, by_row](X a) {
      gradient_tape tape;
      tape.watch(a);
      const array y = jit::matmul(a * a, w);
      return by_row ? tape.batch_jacobian(y, a) : tape.jacobian(y, a);
    };
  };
  CHECK(always_gives(jacobian(true), x,
                     make(float64, {2, 3, 2}, {2, 16, 4, 20, 6, 24, 6, 32, 12, 40, 18, 48})));
  CHECK(always_gives(jacobian(false), x,
                     make(float64, {2, 3, 2, 2}, {2, 16, 0, 0,  4, 20, 0,  0,  6, 24, 0,  0,
                                                  0, 0,  6, 32, 0, 0,  12, 40, 0, 0,  18, 48})));
}

TEST_CASE("tapes nest with each other and with transforms", "[tapes]") {
  const Unary fourth = [](X x) { return x * x * x * x; };
  CHECK(always_gives(on_a_tape(on_a_tape(on_a_tape(fourth))), real(2), real(48)));
  CHECK(always_gives(on_a_tape(jit::grad(fourth)), real(3), real(108)));
  CHECK(always_gives(jit::grad(on_a_tape(fourth)), real(3), real(108)));
  CHECK(always_gives(jit::jacfwd(on_a_tape(fourth)), real(3), real(108)));
}

TEST_CASE("an outer tape counts the uses that an inner one watched too late for", "[tapes]") {
  const auto f = [](X x) {
    gradient_tape outer;
    outer.watch(x);
    gradient_tape inner;
    const array early = x * x;
    inner.watch(x);
    const array slope = inner.gradient(early * x * x, x);  // 2 early x
    return jit::stack({slope, outer.gradient(slope, x)});
  };
  CHECK(always_gives(f, real(5), reals({250, 150})));

  // Here the inner tape has to go through the operation that used `b` early.
  const auto g = [](X a, X b) {
    gradient_tape outer;
    outer.watch(b);
    gradient_tape inner;
    inner.watch(a);
    const array early = a * b;
    inner.watch(b);
    const Arrays slopes = inner.gradient(early * b, {a, b});  // b^2 and a b
    return jit::stack({slopes[0], slopes[1], outer.gradient(slopes[0], b)});
  };
  CHECK(always_gives(g, real(2), real(3), reals({9, 6, 6})));
}

TEST_CASE("a tape goes through functions and loops and branches", "[tapes]") {
  const jit::function square([](X v) { return v * v; });
  const auto f = [&](X x) {
    const auto step = [&](X v) {
      return jit::cond(v < 5, [&] { return square(v); }, [&] { return v * x; });
    };
    return square(jit::while_loop([](X v) { return v < 20; }, step, x));  // x^10 near 2
  };
  CHECK(always_gives(on_a_tape(f), real(2), real(5120)));
}

TEST_CASE("a tape inside vectorized_map gives each example's gradient", "[tapes]") {
  const variable w(reals({1, 1}));
  const auto of_row = [&](X x) {
    gradient_tape tape;
    tape.watch(x);
    const array loss = jit::square(jit::dot(w.value(), x));
    return jit::concatenate({tape.gradient(loss, w), tape.gradient(loss, x)});
  };
  const array xs = make(float64, {2, 2}, {1, 2, 3, 4});
  const array expected = make(float64, {2, 4}, {6, 12, 6, 6, 42, 56, 14, 14});
  CHECK(always_gives([&](X a) { return jit::vectorized_map(of_row, a); }, xs, expected));
  CHECK(always_gives([&](X a) { return jit::map(of_row, a); }, xs, expected));
}

TEST_CASE("eager derivatives allow a host if", "[tapes]") {
  const auto folded = [](X x) { return x > 0 ? x * x : -x; };
  for (const Unary& slope : {on_a_tape(folded), Unary(jit::grad(folded))}) {
    CHECK(same(slope(real(3)), real(6)));
    CHECK(same(slope(real(-3)), real(-1)));
    CHECK(same(slope(real(4)), real(8)));
    CHECK(throws<trace_error>([&] { jit::function{slope}(real(3)); }, {"traced", "cond"}));
  }
}

TEST_CASE("a training loop compiles in its first iteration only", "[tapes]") {
  const variable w(real(0));
  const auto loss = [](X weight, X x) { return jit::square(weight * x - 1).sum(); };
  const auto by_tape = [&](X x) {
    gradient_tape tape;
    return tape.gradient(loss(w.value(), x), w);
  };
  const auto by_grad = [&](X x) { return jit::grad(loss)(w.value(), x); };
  for (const Unary& slope : {Unary(by_tape), Unary(by_grad), Unary(jit::function(by_tape))}) {
    w.assign(0);
    double expected = 0;
    std::int64_t compilations = 0;
    for (int i = 1; i <= 4; ++i) {
      const double rate = 0.1 / i;
      w.assign_sub(rate * slope(reals({1, static_cast<Number>(i)})));
      expected -= rate * 2 * ((expected - 1) + (((expected * i) - 1) * i));
      if (i == 1) compilations = executables_made();
    }
    CHECK(executables_made() == compilations);
    CHECK(near(w.value(), real(expected)));
  }
}

TEST_CASE("watching a value that was read from a variable changes nothing", "[tapes]") {
  const variable w(real(3));
  const auto f = [&](X) {
    gradient_tape tape;
    array v = w.value();
    tape.watch(v);
    const array y = v * v;
    return jit::stack({tape.gradient(y, w), tape.gradient(y, v)});
  };
  CHECK(always_gives(f, real(0), reals({6, 6})));
}

TEST_CASE("a variable's gradient sums over its readings", "[tapes]") {
  const variable w(real(0));
  const jit::function cubed([&] { return w.value() * w.value() * w.value(); });
  const auto f = [&](X x) {
    w.assign(x);
    gradient_tape tape;
    const array first = w.value() * w.value();
    w.assign(5);
    return tape.gradient(first + cubed(), w);
  };
  CHECK(always_gives(f, real(2), real(79)));
}

TEST_CASE("a variable's gradient does not depend on which others are asked for", "[tapes]") {
  const variable a(real(3));
  const variable b(real(0));
  const auto f = [&](X) {
    gradient_tape tape;
    b.assign(2 * a.value());
    const array y = jit::square(b.value());
    const Arrays together = tape.gradient(y, {a, b});
    return jit::stack({tape.gradient(y, a), tape.gradient(y, b), together[0], together[1]});
  };
  CHECK(always_gives(f, real(0), reals({24, 12, 24, 12})));
}

TEST_CASE("a function that was warmed up passes gradients to what it captures", "[tapes]") {
  array w = real(1);
  const jit::function f([&](X x) { return w * w * x; });
  CHECK(same(f(real(10)), real(10)));
  for (int i = 1; i <= 4; ++i) {
    CAPTURE(i);
    gradient_tape tape;
    tape.watch(w);
    const array y = f(real(10));
    CHECK(same(y, real(10 * i * i)));
    CHECK(same(tape.gradient(y, w), real(20 * i)));
    tape.stop();
    w = w + 1;
  }
}

TEST_CASE("targets and sources that have no derivative", "[tapes]") {
  const array x = reals({1, 2});
  const Line mixed{x, make(int32, {1})};
  const Line twins{x, x};
  const variable count(make(int64, {}, {0}));
  gradient_tape tape;
  CHECK(throws_here<dtype_error>([&] { tape.watch(mixed); },
                                 {"watch", "source.offset holds int32", "astype"}));
  CHECK(throws_here<trace_error>([&] { tape.watch(twins); },
                                 {"source.slope and source.offset are copies of one array"}));
  CHECK(throws_here<shape_error>([&] { (void)tape.gradient(x, x); },
                                 {"gradient", "the target must be a scalar", "(2,)"}));
  CHECK(throws_here<dtype_error>([&] { (void)tape.gradient(x.argmax(), x); },
                                 {"the target must be a float", "int64"}));
  CHECK(throws_here<dtype_error>([&] { (void)tape.jacobian(x, std::pair(x, count)); },
                                 {"jacobian", "source.", "holds int64"}));
  CHECK(throws_here<shape_error>([&] { (void)tape.batch_jacobian(jit::ones({3}), x); },
                                 {"batch_jacobian", "(3,)", "(2,)", "must share a first axis"}));
}

TEST_CASE("a tape is used where it was made and until it stops", "[tapes]") {
  const array x = real(1);
  gradient_tape tape;
  tape.watch(x);
  const Texts elsewhere = {"another thread, or in another traced function", "make a tape here"};
  const jit::function inside([&](X y) { return tape.gradient(y, x); });
  CHECK(throws<trace_error>([&] { inside(x); }, elsewhere));
  Verdict on_a_thread;
  std::thread([&] { on_a_thread = throws<trace_error>([&] { tape.watch(x); }, elsewhere); }).join();
  CHECK(on_a_thread);
  tape.stop();
  CHECK(throws_here<trace_error>([&] { tape.watch(x); }, {"watch", "the tape has stopped"}));
}

}  // namespace
}  // namespace tests
