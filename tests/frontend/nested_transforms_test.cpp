// Every stack of function, grad, jvp and vmap, up to three deep, over each kind of control flow.
// The expected values owe nothing to the library: they are C++ loops, and finite differences of
// those in a precision that leaves digits enough for a third derivative.
#include <array>
#include <valarray>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using Point = std::valarray<Number>;
using Plain = std::function<Point(const Point&)>;

/// A function from two numbers to two numbers, on arrays and in plain C++.
struct Twins {
  Unary traced;
  Plain plain;
};

array array_at(const Point& x) { return make(float64, {x[0], x[1]}); }

// Each vmap pairs a point with the one a shift away. First coordinates are therefore 0.25, 0.75,
// 1.25 and 1.75: each in the middle of a `zone` of its own, which decides its branch and its steps.
const Point start = {0.25, 0.6875};
const Point shift = {0.5, -0.375};
const Point weights = {0.5, -1};

array zone(const array& x) { return (2 * x[0]).astype(int64); }
int zone(const Point& x) { return static_cast<int>(2 * x[0]); }

/// The derivative of `f` at `x` in a direction, by a difference of the fourth order.
Point slope(const Plain& f, const Point& x, const Point& direction) {
  constexpr Number h = 1.0L / 1024;
  const auto rise = [&](Number step) -> Point {
    return f(x + step * direction) - f(x - step * direction);
  };
  return (8 * rise(h) - rise(2 * h)) / (12 * h);
}

Twins under_function(const Twins& f) { return {jit::function(f.traced), f.plain}; }

Twins under_grad(const Twins& f) {
  return {jit::grad([f](const array& x) { return jit::sum(f.traced(x) * array_at(weights)); }),
          [f](const Point& x) -> Point {
            return {(slope(f.plain, x, {1, 0}) * weights).sum(),
                    (slope(f.plain, x, {0, 1}) * weights).sum()};
          }};
}

Twins under_jvp(const Twins& f) {
  return {[f](const array& x) { return jit::jvp(f.traced, std::tuple(x), std::tuple(x)).second; },
          [f](const Point& x) { return slope(f.plain, x, x); }};
}

Twins under_vmap(const Twins& f) {
  return {[f](const array& x) {
            const array both = jit::vmap(f.traced)(jit::stack({x, x + array_at(shift)}));
            return both[0] - 0.5 * both[1];
          },
          [f](const Point& x) -> Point { return f.plain(x) - 0.5 * f.plain(x + shift); }};
}

void check_stacks(const Twins& below, const std::string& name, int depth = 3) {
  for (const auto& [transform, under] :
       {std::pair("function", &under_function), std::pair("grad", &under_grad),
        std::pair("jvp", &under_jvp), std::pair("vmap", &under_vmap)}) {
    const Twins f = under(below);
    const std::string stack = fmt::format("{} of {}", transform, name);
    {
      CAPTURE(stack);
      CHECK(near(f.traced(array_at(start)), array_at(f.plain(start)), 1e-8));
    }
    if (depth > 1) check_stacks(f, stack, depth - 1);
  }
}

/// A step that is not linear, and that mixes the two coordinates.
array mix(const array& v, const array& x) { return 0.25 * v * v[0] * x + x[1]; }
Point mix(const Point& v, const Point& x) { return 0.25 * v * v[0] * x + x[1]; }

TEST_CASE("transforms nest in every order over cond", "[nested transforms]") {
  const auto traced = [](const array& x) {
    return jit::cond(
        zone(x) % 2 == 0, [&](const array& v) { return mix(v, x); },
        [&](const array& v) { return v / (2 + x[1]); }, x * x);
  };
  const auto plain = [](const Point& x) -> Point {
    if (zone(x) % 2 == 0) return mix(x * x, x);
    return x * x / (2 + x[1]);
  };
  check_stacks({traced, plain}, "cond");
}

TEST_CASE("transforms nest in every order over switch_case", "[nested transforms]") {
  // vmap runs a branch with a matmul only if it is taken, and the other two regardless.
  const auto traced = [](const array& x) {
    return jit::switch_case(zone(x),
                            {[&](const array& v) { return mix(v, x); },
                             [&](const array& v) { return v * jit::matmul(v, x); },
                             [](const array&) { return array_at(weights); }},
                            x * x);
  };
  const auto plain = [](const Point& x) -> Point {
    switch (zone(x)) {
      case 0: return mix(x * x, x);
      case 1: return x * x * (x * x * x).sum();
      default: return weights;
    }
  };
  check_stacks({traced, plain}, "switch_case");
}

TEST_CASE("transforms nest in every order over while_loop", "[nested transforms]") {
  using State = std::pair<array, array>;
  const auto traced = [](const array& x) {
    const auto [time, v] = jit::while_loop(
        [](const State& s) { return s.first < 1.5; },
        [&](const State& s) { return State(s.first + 0.5, mix(s.second, x)); }, State(x[0], x));
    return time * v;
  };
  const auto plain = [](const Point& x) -> Point {
    Number time = x[0];
    Point v = x;
    while (time < 1.5) {
      time += 0.5;
      v = mix(v, x);
    }
    return time * v;
  };
  check_stacks({traced, plain}, "while_loop");
}

array counted(const jit::operand& lower, const array& x) {
  return jit::fori_loop(
      lower, 3, [&](const array& i, const array& v) { return mix(v, x) - 0.25 * i; }, x);
}

Point counted(int lower, const Point& x) {
  Point v = x;
  for (int i = lower; i < 3; ++i) v = mix(v, x) - 0.25 * i;
  return v;
}

TEST_CASE("transforms nest in every order over fori_loop", "[nested transforms]") {
  check_stacks(
      {[](const array& x) { return counted(1, x); }, [](const Point& x) { return counted(1, x); }},
      "fori_loop");
}

TEST_CASE("transforms nest in every order over fori_loop with a traced bound",
          "[nested transforms]") {
  check_stacks({[](const array& x) { return counted(zone(x), x); },
                [](const Point& x) { return counted(zone(x), x); }},
               "fori_loop");
}

/// Three rows, which are `x` times 1, 2 and 3.
array rows_of(const array& x) { return make(float64, {3, 1}, {1, 2, 3}) * x; }

/// A sum of three rows that tells their order.
array weighed(const array& rows) { return jit::sum(make(float64, {3, 1}, {-1, 0.5, 2}) * rows, 0); }
Point weighed(const std::array<Point, 3>& rows) { return 0.5 * rows[1] + 2 * rows[2] - rows[0]; }

Twins scanning(bool backwards) {
  const auto traced = [=](const array& x) {
    const auto step = [&](const array& v, const array& row) {
      return std::pair(mix(v, row), v * x);
    };
    const auto [last, ys] = jit::scan(step, x, rows_of(x), backwards);
    return last + weighed(ys);
  };
  const auto plain = [=](const Point& x) -> Point {
    Point v = x;
    std::array<Point, 3> ys;
    for (int n = 0; n < 3; ++n) {
      const int i = backwards ? 2 - n : n;
      ys[i] = v * x;
      v = mix(v, (i + 1) * x);
    }
    return v + weighed(ys);
  };
  return {traced, plain};
}

TEST_CASE("transforms nest in every order over scan", "[nested transforms]") {
  check_stacks(scanning(false), "scan");
}

TEST_CASE("transforms nest in every order over a reversed scan", "[nested transforms]") {
  check_stacks(scanning(jit::reverse), "reversed scan");
}

TEST_CASE("transforms nest in every order over map", "[nested transforms]") {
  const auto traced = [](const array& x) {
    return weighed(jit::map([&](const array& row) { return mix(row, x); }, rows_of(x)));
  };
  const auto plain = [](const Point& x) {
    return weighed(std::array{mix(x, x), mix(2 * x, x), mix(3 * x, x)});
  };
  check_stacks({traced, plain}, "map");
}

}  // namespace
}  // namespace tests
