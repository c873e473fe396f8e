// What a loop costs, read from its lowered text: the size of its code, the work of a step, where
// its state lives, and which products are left until after it.
#include <algorithm>
#include <sstream>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::none;
using jit::stage;
using X = const array&;
using Pair = std::pair<array, array>;

/// The lines of `text` that have all of `parts` in them, and a margin of `margin` or more.
Texts lines_with(const std::string& text, const Texts& parts, std::size_t margin = 0) {
  Texts found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.find_first_not_of(' ') >= margin && mentions(line, parts)) found.push_back(line);
  }
  return found;
}

/// The lines of the fused text that are inside a scan or a while loop.
std::string steps_of(const jit::lowered& lowered) {
  std::string steps;
  std::string closing;  // the line that ends the outermost open loop
  for (const std::string& line : lines_with(lowered.text(stage::fused), {})) {
    const std::size_t margin = std::min(line.find_first_not_of(' '), line.size());
    const std::string content = line.substr(margin);
    if (line == closing) closing.clear();
    if (!closing.empty()) {
      steps += line + '\n';
    } else if (content.starts_with("scan ") || content.starts_with("while ")) {
      closing = std::string(margin, ' ') + '}';
    }
  }
  return steps;
}

/// The loops of every kernel that a step runs, with their extents.
Texts work_of_steps(const jit::lowered& lowered) { return lines_with(steps_of(lowered), {" < "}); }

array swing(X v) { return v + 0.01 * jit::sin(v); }

TEST_CASE("the size of the code does not depend on the number of steps", "[loops]") {
  using Loop = std::function<array(X, std::int64_t)>;
  const std::vector<std::pair<std::string, Loop>> loops = {
      {"fori_loop",
       [](X x, std::int64_t steps) {
         return jit::fori_loop(0, steps, [](X i, X v) { return swing(v) + i; }, x);
       }},
      {"while_loop",
       [](X x, std::int64_t steps) {
         return jit::while_loop([&](X v) { return v < steps; }, swing, x);
       }},
      {"scan", [](X x, std::int64_t steps) {
         return jit::scan([](X v) { return Pair(swing(v), v); }, x, none, steps).first;
       }}};
  const array x = make(float64, {}, {1});
  for (const auto& [name, loop] : loops) {
    for (const Loop& f : {loop, Loop(jit::grad(loop))}) {
      const jit::lowered few = jit::function(f).lower(x, 10'000);
      const jit::lowered many = jit::function(f).lower(x, 10'000'000);
      CAPTURE(name, few.text(stage::fused), many.text(stage::fused));
      for (const stage which : {stage::graph, stage::optimized, stage::fused, stage::llvm})
        CHECK(lines_with(many.text(which), {}).size() == lines_with(few.text(which), {}).size());
    }
  }
}

constexpr std::int64_t width = 48;

/// Makes row `i` from the row before it.
array with_row(X i, array table) {
  table(i) = table(i - 1) * table(i - 1) * 0.25 + table(i);
  return table;
}

std::vector<std::pair<std::string, Unary>> row_writers() {
  return {{"fori_loop", [](X x) { return jit::fori_loop(1, x.shape()[0], with_row, x); }},
          {"while_loop",
           [](X x) {
             return jit::while_loop([&](const Pair& s) { return s.first < x.shape()[0]; },
                                    [](const Pair& s) {
                                      return Pair(s.first + 1, with_row(s.first, s.second));
                                    },
                                    Pair(1, x))
                 .second;
           }},
          {"cond in fori_loop", [](X x) {
             const auto step = [](X i, X table) {
               return jit::cond(i > 0, with_row, [](X, X same) { return same; }, i, table);
             };
             return jit::fori_loop(0, x.shape()[0], step, x);
           }}};
}

Unary gradient_of_sum(const Unary& f) {
  return jit::grad([f](X x) { return f(x).sum(); });
}

jit::lowered for_rows(const Unary& f, std::int64_t rows) {
  return jit::function(f).lower(jit::zeros({rows, width}));
}

TEST_CASE("a step that writes one row costs one row and so does its gradient", "[loops]") {
  constexpr std::int64_t rows = 4000;
  constexpr std::int64_t table_bytes = rows * width * sizeof(double);
  for (const auto& [name, f] : row_writers()) {
    const jit::lowered forward = for_rows(f, rows);
    const jit::lowered backward = for_rows(gradient_of_sum(f), rows);
    CAPTURE(name, forward.text(stage::fused), backward.text(stage::fused));
    CHECK_FALSE(work_of_steps(forward).empty());
    CHECK_FALSE(work_of_steps(backward).empty());
    CHECK(work_of_steps(forward) == work_of_steps(for_rows(f, rows / 4)));
    CHECK(work_of_steps(backward) == work_of_steps(for_rows(gradient_of_sum(f), rows / 4)));
    // Nor does a step make a second table, to be copied over the first.
    for (const jit::lowered& lowered : {forward, backward})
      CHECK(
          lines_with(steps_of(lowered), {fmt::format("[{}] at workspace", rows * width)}).empty());
    CHECK(forward.workspace_bytes() < table_bytes);
    CHECK(backward.workspace_bytes() < 4 * table_bytes);
  }

  // By the same measure, a step that touches every row does grow.
  const auto every_row = [](X x) { return jit::fori_loop(0, 9, [](X, X v) { return v * v; }, x); };
  CHECK(work_of_steps(for_rows(every_row, rows)) != work_of_steps(for_rows(every_row, rows / 4)));
}

TEST_CASE("a step that reads one element of the table that it writes costs one row", "[loops]") {
  const auto step = [](X i, array m) {
    m(i) = m(i - 1) + m(i, 0);
    return m;
  };
  const Unary f = [&](X x) { return jit::fori_loop(1, x.shape()[0], step, x); };
  const jit::lowered lowered = for_rows(f, 4000);
  CAPTURE(lowered.text(stage::fused));
  CHECK_FALSE(work_of_steps(lowered).empty());
  CHECK(work_of_steps(lowered) == work_of_steps(for_rows(f, 1000)));
  CHECK(always_gives(f, make(float64, {3, 2}, {1, 2, 3, 4, 5, 6}),
                     make(float64, {3, 2}, {1, 2, 4, 5, 9, 10})));
}

TEST_CASE("rows written in place have the values and gradients of a plain loop", "[loops]") {
  constexpr std::int64_t rows = 50;
  const array x = sample(float64, {rows, width}, 0, -1, 1);
  Data table = data_of(x);
  Data slopes(float64, {rows, width}, Numbers(rows * width, 1));
  for (std::int64_t k = width; k < rows * width; ++k)
    table.values[k] += table.values[k - width] * table.values[k - width] / 4;
  for (std::int64_t k = (rows - 1) * width; k-- > 0;)
    slopes.values[k] += slopes.values[k + width] * table.values[k] / 2;
  for (const auto& [name, f] : row_writers()) {
    CAPTURE(name);
    CHECK(near(jit::function(f)(x), array_of(table)));
    CHECK(near(jit::function(gradient_of_sum(f))(x), array_of(slopes)));
  }
}

array lorenz_step(X, X v) {
  const array x = v[0];
  const array y = v[1];
  const array z = v[2];
  return v + 0.01 * jit::stack({10 * (y - x), x * (28 - z) - y, x * y - 2.5 * z});
}

TEST_CASE("small state stays in registers", "[loops]") {
  const jit::function f([](X v) { return jit::fori_loop(0, 100, lorenz_step, v); });
  const array start = make(float64, {1, 2, 3});
  const jit::lowered lowered = f.lower(start);
  const std::string code = lowered.text(stage::llvm);
  CAPTURE(lowered.text(stage::fused), code);
  CHECK(lowered.workspace_bytes() == 0);
  // The three numbers are loaded before the loop and stored after it, and a step calls no kernel.
  CHECK(lines_with(code, {"phi double"}).size() == 3);
  CHECK(lines_with(code, {"load double"}).size() == 3);
  CHECK(lines_with(code, {"store "}).size() == 3);
  CHECK(lines_with(code, {"define "}).size() == 1);
  CHECK_FALSE(mentions(code, {"alloca"}));

  array expected = start;
  for (int i = 0; i < 100; ++i) expected = lorenz_step(i, expected);
  CHECK(near(f(start), expected));
}

TEST_CASE("a step's temporary is in registers up to 256 bytes", "[loops][cpu]") {
  // The product is read backwards, and so has to be stored.
  const auto step = [](X w, X v) {
    const array y = jit::matmul(w, v);
    return y - jit::flip(y) * 0.5;
  };
  const jit::function f([&](X w, X start) {
    return jit::fori_loop(0, 3, [&](X, X v) { return step(w, v); }, start);
  });
  for (const auto& [size, home] : {std::pair(32, "registers"), std::pair(33, "workspace")}) {
    const array w = sample(float64, {size, size}, 1, -0.3, 0.3);
    const array v = sample(float64, {size}, 2);
    CHECK(mentions(steps_of(f.lower(w, v)), {fmt::format("float64[{}] at {}", size, home)}));
    CHECK(near(f(w, v), step(w, step(w, step(w, v)))));
  }
}

// In the optimized text, the nodes of a body have a margin of 6 or more.
constexpr std::size_t in_a_subgraph = 6;

/// Whether a loop still computes a float64 matrix of this size at each step.
bool steps_make_matrix(const jit::lowered& lowered, std::int64_t rows, std::int64_t columns) {
  const std::string type = fmt::format(": float64[{}, {}] = ", rows, columns);
  return !lines_with(lowered.text(stage::optimized), {type}, in_a_subgraph).empty();
}

array recurrent_step(X w, X state, X x) { return jit::tanh(jit::matmul(state, w) + x); }

array recurrent_loss(X w, X xs, bool backwards) {
  const auto step = [&](X state, X x) { return Pair(recurrent_step(w, state, x), state.sum()); };
  const auto [last, sums] = jit::scan(step, jit::ones_like(xs[0]), xs, backwards);
  return last.sum() + sums.sum();
}

array unrolled_loss(X w, X xs) {
  array state = jit::ones_like(xs[0]);
  array total = state.sum();
  for (int i = 0; i < xs.shape()[0]; ++i) {
    state = recurrent_step(w, state, xs[i]);
    total += state.sum();
  }
  return total;
}

TEST_CASE("a recurrent weight's gradient is one product after the scan", "[loops]") {
  const array w = sample(float64, {24, 24}, 1, -0.3, 0.3);
  const jit::function gradient(jit::grad(recurrent_loss));
  for (const auto& [sizes, depth] : {std::pair(Sizes{9, 24}, 9), std::pair(Sizes{9, 3, 24}, 27)}) {
    const array xs = sample(float64, sizes, 2);
    const array expected = jit::grad(unrolled_loss)(w, xs);
    for (const bool backwards : {false, true}) {
      const array rows = backwards ? jit::flip(xs, 0) : xs;
      const jit::lowered lowered = gradient.lower(w, rows, backwards);
      const std::string text = lowered.text(stage::optimized);
      CAPTURE(sizes, backwards, text);
      CHECK_FALSE(steps_make_matrix(lowered, 24, 24));
      CHECK(lines_with(text, {"float64[24, 24] = matmul"}).size() == 1);
      CHECK(mentions(text, {fmt::format("float64[24, {}]", depth)}));
      CHECK(near(gradient(w, rows, backwards), expected));
    }
  }
}

TEST_CASE("each example's recurrent gradient is one product too", "[loops]") {
  const auto loss = [](X w, X xs) { return recurrent_loss(w, xs, false); };
  const jit::function gradients(jit::vmap(jit::grad(loss), {none, 0}));
  const array w = sample(float64, {24, 24}, 1, -0.3, 0.3);
  const array batch = sample(float64, {2, 9, 24}, 2);
  const std::string text = gradients.lower(w, batch).text(stage::optimized);
  CAPTURE(text);
  CHECK(lines_with(text, {"[2, 24, 24] = "}, in_a_subgraph).empty());
  CHECK(lines_with(text, {"[2, 24, 24] = matmul"}).size() == 1);
  const array each = gradients(w, batch);
  for (int k = 0; k < 2; ++k) CHECK(near(each[k], jit::grad(unrolled_loss)(w, batch[k])));
}

/// A step from a total and two factors to the next total and an output.
using Accumulate = std::function<Pair(X, X, X)>;

struct Factors {
  std::int64_t steps = 8;
  std::int64_t rows = 20;
  std::int64_t depth = 2;
  std::int64_t columns = 30;
};

/// Checks a scan of `step` against a C++ loop, and says whether the product left the scan.
bool is_sunk(const Accumulate& step, const Factors& n = {}) {
  const jit::function f([&](X start, const Pair& factors) {
    return jit::scan([&](X total, const Pair& row) { return step(total, row.first, row.second); },
                     start, factors);
  });
  const array start = sample(float64, {n.rows, n.columns}, 1);
  const Pair factors(sample(float64, {n.steps, n.rows, n.depth}, 2),
                     sample(float64, {n.steps, n.depth, n.columns}, 3));
  array total = start;
  Arrays outputs(n.steps);
  for (int i = 0; i < n.steps; ++i)
    std::tie(total, outputs[i]) = step(total, factors.first[i], factors.second[i]);
  const auto [last, ys] = f(start, factors);
  CHECK(near(last, total));
  CHECK(near(ys, jit::stack(outputs)));
  return !steps_make_matrix(f.lower(start, factors), n.rows, n.columns);
}

Pair add_product(X total, X a, X b) { return {total + jit::matmul(a, b), a.sum()}; }

TEST_CASE("a product that is only added to a carry leaves the scan", "[loops]") {
  CHECK(is_sunk(add_product));
  CHECK(is_sunk([](X total, X a, X b) { return Pair(jit::matmul(a, b) + total, b); }));
  CHECK(is_sunk(
      [](X total, X a, X b) { return Pair(total + jit::matmul(b.T(), jit::sin(a).T()).T(), b); }));
  CHECK(is_sunk([](X total, X a, X b) {
    return Pair(total + jit::matmul(a, b).T().reshape(total.shape()), b);
  }));
}

TEST_CASE("a product stays if a step needs it or the total", "[loops]") {
  CHECK_FALSE(is_sunk([](X total, X a, X b) { return Pair(total + jit::matmul(a, b), total[0]); }));
  CHECK_FALSE(is_sunk([](X total, X a, X b) {
    const array next = total + jit::matmul(a, b);
    return Pair(next, next[0]);
  }));
  CHECK_FALSE(is_sunk([](X total, X a, X b) {
    const array product = jit::matmul(a, b);
    return Pair(total + product, product[0]);
  }));
  CHECK_FALSE(is_sunk([](X total, X a, X b) {
    const array view = jit::matmul(b.T(), a.T()).T();
    return Pair(total + view, view[0]);
  }));
  CHECK_FALSE(is_sunk([](X total, X a, X b) { return add_product(total, a, b * total[0]); }));
  CHECK_FALSE(is_sunk([](X total, X a, X b) { return add_product(0.5 * total, a, b); }));
  CHECK_FALSE(is_sunk([](X total, X a, X b) { return Pair(jit::matmul(a, b) - total, b); }));
}

TEST_CASE("a product stays if stacking its factors would not pay", "[loops]") {
  CHECK_FALSE(is_sunk(add_product, {.steps = 7}));
  CHECK_FALSE(is_sunk(add_product, {.depth = 7}));
  CHECK_FALSE(is_sunk(add_product, {.rows = 15, .depth = 1, .columns = 17}));
  CHECK(is_sunk(add_product, {.rows = 16, .depth = 1, .columns = 16}));
}

TEST_CASE("a loop that reads no rows does not grow by stacking factors", "[loops]") {
  const jit::function f([](X start, std::int64_t steps) {
    const auto step = [](X, const Pair& s) {
      const array v = s.second;
      return Pair(s.first + jit::matmul(v.T(), v), swing(v));
    };
    return jit::fori_loop(0, steps, step, Pair(jit::zeros({24, 24}), start)).first;
  });
  const array start = sample(float64, {2, 24});
  CHECK(f.lower(start, 100'000).workspace_bytes() == f.lower(start, 10).workspace_bytes());
}

}  // namespace
}  // namespace tests
