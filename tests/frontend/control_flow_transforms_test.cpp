// The hard cases of derivatives and vmap through control flow: loops with no bound, and elements
// that go separate ways.
#include <cmath>
#include <map>

#include "tests/support/behaviour.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::index_error;
using jit::none;
using X = const array&;
using Pair = std::pair<array, array>;

array whole(Number value) { return make(int64, {}, {value}); }

Unary gradient_of_sum(const Unary& f) {
  return jit::grad([f](X x) { return f(x).sum(); });
}

/// The first power of `base` that reaches 1000.
array power_past_1000(X base) {
  return jit::while_loop([](X v) { return v < 1000; }, [&](X v) { return v * base; }, real(1));
}

/// The derivative of that, in plain C++.
Number slope_past_1000(double base) {
  const Number steps = std::ceil(std::log(1000.0L) / std::log(Number{base}));
  return steps * std::pow(Number{base}, steps - 1);
}

TEST_CASE("one compiled gradient serves a while_loop of any length", "[control flow]") {
  const jit::function slope(jit::grad(power_past_1000));
  CHECK(holds(slope(real(2000)), float64, {}, {1}));
  const std::int64_t compilations = executables_made();
  for (const double base : {2.0, 1.01, 1.00001, 40.0}) {  // up to 690,779 steps
    CAPTURE(base);
    CHECK(near(slope(real(base)), real(slope_past_1000(base)), 1e-10));
  }
  CHECK(executables_made() == compilations);
}

TEST_CASE("each element of a batch has a gradient through its own steps", "[control flow]") {
  const array bases = make(float64, {2, 2000, 1.01});
  const array slopes = make(float64, {5120, 1, slope_past_1000(1.01)});
  CHECK(always_gives(jit::vmap(jit::grad(power_past_1000)), bases, slopes, 1e-12));
  CHECK(always_gives(gradient_of_sum(jit::vmap(power_past_1000)), bases, slopes, 1e-12));
}

TEST_CASE("a loop of no steps passes a gradient through", "[control flow]") {
  const auto f = [](X x, X steps) {
    return 3 * jit::fori_loop(0, steps, [&](X, X v) { return v * x; }, x);
  };
  CHECK(always_gives(Binary(jit::grad(f)), real(2), whole(0), real(3)));
  CHECK(always_gives(Binary(jit::grad(f)), real(2), whole(-5), real(3)));
  CHECK(always_gives(Binary(jit::grad(f)), real(2), whole(2), real(36)));
}

TEST_CASE("gradients go through loops whose lengths depend on an outer step", "[control flow]") {
  const auto triangle = [](X x, X steps) {
    const auto outer = [&](X i, X v) {
      const auto inner = [&](X j, X u) {
        return jit::cond(
            j % 2 == 0, [&] { return jit::sin(u * x[j]) + v; }, [&] { return u * x[i]; });
      };
      return jit::fori_loop(0, i, inner, v);
    };
    return jit::fori_loop(0, steps, outer, x);
  };
  const auto unrolled = [](X x) {
    array v = x;
    for (int i = 0; i < 4; ++i) {
      array u = v;
      for (int j = 0; j < i; ++j) u = j % 2 == 0 ? jit::sin(u * x[j]) + v : u * x[i];
      v = u;
    }
    return v;
  };
  const array x = sample(float64, {4});
  CHECK(always_gives(triangle, x, whole(4), unrolled(x), 1e-12));
  const auto total = [&](X a, X steps) { return triangle(a, steps).sum(); };
  CHECK(always_gives(Binary(jit::grad(total)), x, whole(4), gradient_of_sum(unrolled)(x), 1e-12));
}

/// Goes one level deeper for each of 0, ..., 8 that `factor` exceeds.
array nested_branches(X x, X factor, int depth) {
  if (depth == 0) return x;
  const auto deeper = [&](X v) { return nested_branches(v * factor, factor, depth - 1) * v; };
  return jit::cond(factor > 9 - depth, deeper, [](X v) { return v; }, x);
}

TEST_CASE("the gradient of branches nested nine deep compiles", "[control flow]") {
  const jit::function slope(jit::grad([](X x, X factor) { return nested_branches(x, factor, 9); }));
  for (const auto& [factor, levels] : {std::pair(0, 0), std::pair(2, 2), std::pair(9, 9)}) {
    // The result is the product of x factor^k, for k from 0 to the number of levels entered.
    const Number expected =
        (levels + 1) * std::pow(static_cast<Number>(factor), levels * (levels + 1) / 2);
    CHECK(near(slope(real(1), real(factor)), real(expected)));
  }
}

TEST_CASE("a derivative or a batch reaches a carry that starts without one", "[control flow]") {
  const auto f = [](X x) {
    const auto step = [&](X, const Arrays& s) { return Arrays{s[1], s[2], s[2] * x + s[0]}; };
    return jit::fori_loop(0, 4, step, Arrays{real(1), real(2), real(3)})[0];
  };
  CHECK(gives(f, {}, {}, {236}));  // 3x^2 + x + 2 at -9
}

TEST_CASE("a branch not taken does not poison a gradient", "[control flow]") {
  const auto root = [](X x) {
    return jit::cond(x > 0, [&] { return jit::sqrt(x); }, [] { return real(0); });
  };
  const auto in_a_step = [](X x) { return jit::where(x > 0, jit::sqrt(x), 0); };
  const array x = make(float64, {-4, 4, 0});
  for (const Unary& f : {Unary(jit::vmap(root)), Unary([&](X a) { return jit::map(root, a); }),
                         Unary([&](X a) { return jit::map(in_a_step, a); })})
    CHECK(always_gives(gradient_of_sum(f), x, make(float64, {0, 0.25, 0}), 1e-15));

  // Unlike an elementwise derivative, that of a matmul turns zero times NaN into NaN.
  const auto shared = [](X w, X rows) {
    const auto of_row = [&](X row) {
      return jit::cond(
          row[0] > 0, [&] { return jit::matmul(jit::sqrt(row), w); }, [] { return real(0); });
    };
    return jit::vmap(of_row)(rows).sum();
  };
  CHECK(always_gives(Binary(jit::grad(shared)), make(float64, {1, 1}),
                     make(float64, {3, 2}, {4, 9, -1, -1, 16, 25}), make(float64, {6, 8})));
}

TEST_CASE("a step that an element does not take does not poison its gradient", "[control flow]") {
  const auto descend = [](X x) {
    return jit::while_loop([](X v) { return v > 0; }, [](X v) { return jit::sqrt(v) - 3; }, x);
  };
  const array x = make(float64, {-1, 4, 49});
  const array slopes = make(float64, {1, 0.25, 1.0L / 56});
  CHECK(always_gives(gradient_of_sum(jit::vmap(descend)), x, slopes, 1e-15));
  CHECK(always_gives(jit::vmap(jit::grad(descend)), x, slopes, 1e-15));
}

TEST_CASE("a product by a loop has an exact gradient at a zero", "[control flow]") {
  const auto product = [](X xs) {
    return jit::scan([](X total, X x) { return Pair(total * x, total); }, 1, xs).first;
  };
  CHECK(always_gives(jit::grad(product), make(float64, {4, 0, 5}), make(float64, {0, 20, 0})));
}

/// Never ends for 0.
array halvings(X n) {
  return jit::while_loop([](const Pair& s) { return s.first != 1; },
                         [](const Pair& s) { return Pair(s.first >> 1, s.second + 1); },
                         Pair(n, whole(0)))
      .second;
}

array halvings_if_positive(X n) {
  return jit::cond(n > 0, halvings, [](X) { return whole(-1); }, n);
}

TEST_CASE("under vmap a branch cannot hang an element that does not take it", "[control flow]") {
  const Unary f = jit::vmap(halvings_if_positive);
  CHECK(always_gives(f, make(int64, {8, 0, 2}), make(int64, {3, -1, 1})));
  CHECK(always_gives(f, make(int64, {0, 0, 0}), make(int64, {-1, -1, -1})));
  CHECK(always_gives(f, jit::zeros({0}, int64), jit::zeros({0}, int64)));
  CHECK(always_gives(jit::vmap(f), make(int64, {3, 2}, {0, 16, 0, 0, 4, 0}),
                     make(int64, {3, 2}, {-1, 4, -1, -1, 2, -1})));

  Numbers many;
  Numbers counts;
  for (int i = 0; i < 100'003; ++i) {
    many.push_back(i % 3 == 0 ? 0 : 1 << (i % 7));
    counts.push_back(i % 3 == 0 ? -1 : i % 7);
  }
  CHECK(same(f(make(int64, many)), make(int64, counts)));
}

TEST_CASE("under vmap a step cannot hang an element that has finished", "[control flow]") {
  const auto total = [](X n) {
    return jit::while_loop(
               [](const Pair& s) { return s.first > 0; },
               [](const Pair& s) { return Pair(s.first - 1, s.second + halvings(s.first)); },
               Pair(n, whole(0)))
        .second;
  };
  const array counts = make(int64, {4, 0, 2});
  CHECK(always_gives(jit::vmap(total), counts, make(int64, {4, 0, 1})));

  const auto scaled = [](X x, X n) {
    return jit::fori_loop(0, n, [&](X i, X v) { return v * x + halvings(n - i); }, real(0));
  };
  CHECK(always_gives(Binary(jit::vmap(jit::grad(scaled))), make(float64, {2, 3, 4}), counts,
                     make(float64, {29, 0, 1})));
}

TEST_CASE("under vmap only an element that takes a branch has its index checked",
          "[control flow]") {
  const auto look_up = [](X table, X i) {
    return jit::cond(i < 3, [&] { return table[i]; }, [] { return real(-1); });
  };
  const Binary f = jit::vmap(look_up, {none, 0});
  const array table = make(float64, {10, 20, 30});
  CHECK(always_gives(f, table, make(int64, {7, 1, 3}), make(float64, {-1, 20, -1})));
  CHECK(always_gives(f, table, make(int64, {7, 8, 9}), make(float64, {-1, -1, -1})));
  CHECK(always_gives(Binary(jit::grad([&](X t, X i) { return f(t, i).sum(); })), table,
                     make(int64, {7, 1, 3}), make(float64, {0, 1, 0}), 1e-15));
  CHECK(throws<index_error>([&] { f(table, make(int64, {7, -5, 1})); }, {"index -5", "size 3"}));

  const auto write = [](X row, X i) {
    return jit::switch_case(i >= 2, {[&](X v) { return v.at(i).set(0); }, [](X v) { return -v; }},
                            row);
  };
  CHECK(always_gives(Binary(jit::vmap(write)), make(int32, {2, 2}, {1, 2, 3, 4}),
                     make(int64, {9, 1}), make(int32, {2, 2}, {-1, -2, 3, 0})));
}

TEST_CASE("under vmap only an element that takes a step has its index checked", "[control flow]") {
  const auto product_from = [](X table, X first) {
    return jit::fori_loop(first, 3, [&](X i, X total) { return total * table[i]; }, real(1));
  };
  const Binary f = jit::vmap(product_from, {none, 0});
  const array table = make(float64, {2, 3, 5});
  const array firsts = make(int64, {2, 99, 0});
  CHECK(always_gives(f, table, firsts, make(float64, {5, 1, 30})));
  CHECK(always_gives(Binary(jit::vmap(jit::grad(product_from), {none, 0})), table, firsts,
                     make(float64, {3, 3}, {0, 0, 1, 0, 0, 0, 15, 10, 6}), 1e-15));
  CHECK(always_gives(Binary(jit::grad([&](X t, X i) { return f(t, i).sum(); })), table, firsts,
                     make(float64, {15, 10, 7}), 1e-15));
  CHECK(throws<index_error>([&] { f(table, make(int64, {2, 99, -4})); }, {"index -4", "size 3"}));
}

TEST_CASE("vmap of control flow matches a loop on every axis", "[control flow]") {
  const auto f = [](X xs, X start) {
    const auto step = [](X v, X row) {
      const array next = jit::cond(
          row.sum() > v.sum(), [&] { return v + row; }, [&] { return jit::sort(v * row); });
      return Pair(next, v);
    };
    return jit::scan(step, start, xs, jit::reverse).second;
  };
  const array xs = sample(int32, {5, 4, 3}, 0, -9, 9);
  const array starts = sample(int32, {5, 3}, 1, -9, 9);
  using Axis = std::optional<int>;
  for (const auto& [rows_axis, start_axis] :
       std::vector<std::pair<Axis, Axis>>{{0, 1}, {1, none}, {2, 0}, {none, 1}}) {
    CAPTURE(rows_axis.value_or(9), start_axis.value_or(9));
    Arrays each;
    for (int k = 0; k < 5; ++k)
      each.push_back(f(xs[rows_axis ? k : 0], starts[start_axis ? k : 0]));
    CHECK(same(jit::vmap(f, {rows_axis, start_axis}, 2)(
                   rows_axis ? jit::moveaxis(xs, 0, *rows_axis) : xs[0],
                   start_axis ? jit::moveaxis(starts, 0, *start_axis) : starts[0]),
               jit::stack(each, 2)));
  }
}

TEST_CASE("of several writes to one element only the last has a gradient", "[control flow]") {
  const auto pair = [](X u, X i) { return jit::zeros({3}).at(i).set(u).sum(); };
  CHECK(always_gives(Binary(jit::grad(pair)), make(float64, {5, 6}), make(int64, {2, 2}),
                     make(float64, {0, 1})));

  // Writes that are few beside the array are sorted to find the last; others mark the array.
  for (const auto& [count, rows, is_sorted] : std::vector<std::tuple<int, int, bool>>{
           {12, 6, false}, {12, 600, true}, {3000, 600, false}, {3000, 100'000, true}}) {
    CAPTURE(count, rows);
    constexpr int columns = 5;
    const Data weights = Random(1).data(float64, {rows, columns});
    Random random(2);
    Numbers is;
    Numbers js;
    Numbers expected(count);
    std::map<std::int64_t, int> last;
    for (int k = 0; k < count; ++k) {
      const std::int64_t i = random.below(count / 6) * (rows - 1) / ((count / 6) - 1);
      const std::int64_t j = random.below(2) * (columns - 1);
      is.push_back(random.one_in(2) ? i : i - rows);
      js.push_back(j);
      last[(i * columns) + j] = k;
    }
    for (const auto& [element, k] : last) expected[k] = weights.values[element];

    const jit::function gradient(jit::grad([&](X u, X i, X j) {
      return jit::sum(jit::zeros({rows, columns}).at(i, j).set(u) * array_of(weights));
    }));
    const array u = jit::ones({count});
    const array i = make(int64, is);
    const array j = make(int64, js);
    CHECK(same(gradient(u, i, j), make(float64, expected)));
    const bool sorts(mentions(gradient.lower(u, i, j).text(jit::stage::graph), {"argsort"}));
    CHECK(sorts == is_sorted);
  }
}

TEST_CASE("the last write wins across steps and for each element of a batch", "[control flow]") {
  for (const std::int64_t size : {3, 1000}) {
    CAPTURE(size);
    const auto written = [&](X updates, X indices) {
      const auto step = [](X v, const Pair& row) {
        return std::pair(v.at(row.second).set(row.first), std::tuple());
      };
      const array v = jit::scan(step, jit::zeros({size}), Pair(updates, indices)).first;
      return jit::sum(v * (jit::arange(size) + 1));
    };
    const array indices = make(int64, {2, 2, 3}, {0, 2, 2, 1, 0, 1, 1, 1, 1, 2, 2, 0});
    const array expected = make(float64, {2, 2, 3}, {0, 0, 3, 0, 1, 2, 0, 0, 2, 0, 3, 1});
    const array updates = sample(float64, {2, 2, 3});
    CHECK(same(jit::grad(written)(updates[0], indices[0]), expected[0]));
    CHECK(same(jit::vmap(jit::grad(written))(updates, indices), expected));
    const auto total = [&](X u) { return jit::vmap(written)(u, indices).sum(); };
    CHECK(same(jit::grad(total)(updates), expected));
  }
}

}  // namespace
}  // namespace tests
