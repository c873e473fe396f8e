// Type rules, the verifier, and the algebra of sizes.
#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/verifier.h"
#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

Verdict is_refused(const std::function<void()>& build, const Texts& parts) {
  return throws<jit::internal_error>(build, parts);
}

TEST_CASE("primitives neither promote nor broadcast", "[ir]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {2, 3}});
  const Value i = builder.parameter({int32, {2, 3}});
  const Value row = builder.parameter({float32, {3}});
  CHECK(is_refused([&] { x + i; }, {"add", "float32[2, 3], int32[2, 3]", "one type"}));
  CHECK(is_refused([&] { x* row; }, {"multiply", "float32[3]", "one type"}));
  CHECK(is_refused([&] { apply(Op::exp, i); }, {"exp", "not defined on this dtype"}));
  CHECK(is_refused([&] { select(i, x, x); }, {"select", "bool"}));
  CHECK(is_refused([&] { bitcast(x, int64); }, {"bitcast", "width"}));
  CHECK(is_refused([&] { apply(Op::add, x); }, {"add", "number of operands"}));
  CHECK(is_refused([&] { builder.add(Op::reshape, {x}, 1); }, {"reshape", "attributes"}));
}

TEST_CASE("structural primitives refuse what does not fit", "[ir]") {
  ir::Builder builder;
  const Value x = builder.parameter({float32, {2, 3}});
  const Value index = builder.parameter({int64, {4}});
  CHECK(is_refused([&] { reshape(x, {7}); }, {"reshape", "number of elements"}));
  CHECK(is_refused([&] { reshape(x, {Dim::size(0)}); }, {"reshape", "number of elements"}));
  CHECK(is_refused([&] { transpose(x, {1, 1}); }, {"transpose", "permutation"}));
  CHECK(is_refused([&] { broadcast(x, {3, 2, 4}, {1, 0}); }, {"broadcast", "in order"}));
  CHECK(is_refused([&] { slice_axis(x, 1, 2, 2); }, {"slice", "inside"}));
  CHECK(is_refused([&] { pad(x, {{2, 4}, {0, 0}, {1, 2}}); }, {"pad", "inside"}));
  CHECK(is_refused([&] { slice(x, {{1, 1}, {0, 0}, {1, 0}}); }, {"slice", "step"}));
  CHECK(
      is_refused([&] { concatenate(Values{x, swap_last_axes(x)}, 0); }, {"concatenate", "differ"}));
  CHECK(is_refused([&] { reduce(Op::add, x, {2}); }, {"reduce", "axes"}));
  CHECK(is_refused([&] { reduce(Op::subtract, x, {0}); }, {"reduce", "adds or multiplies"}));
  CHECK(is_refused([&] { matmul(x, x); }, {"matmul", "contracted sizes"}));
  CHECK(is_refused([&] { gather(x, Values{convert(index, int32)}); }, {"gather", "int64"}));
  CHECK(is_refused([&] { gather(x, Values(3, index)); }, {"gather", "one index to an axis"}));
  CHECK(is_refused([&] { scatter(Op::add, x, x, Values{index}); }, {"scatter", "updates"}));

  ir::Builder other;
  CHECK(is_refused([&] { x + other.parameter(x.type()); }, {"same graph"}));
}

TEST_CASE("the verifier names the node that is wrong", "[ir]") {
  ir::Builder builder;
  const Value x = builder.parameter({bool_, {}});
  check(x, {}, {});
  const Graph sound = builder.finish(Values{apply(Op::bitwise_not, x)});
  CHECK_NOTHROW(verify(sound));

  const auto after = [&](void (*damage)(Graph&), const std::string& message) {
    Graph graph = sound;
    damage(graph);
    return is_refused([&] { verify(graph); }, {message});
  };
  CHECK(
      after([](Graph& g) { g.nodes[2].operands[0] = 2; }, "%2 uses a value before its definition"));
  CHECK(after([](Graph& g) { g.nodes[2].operands[0] = 1; }, "%2 uses an effect as a value"));
  CHECK(after([](Graph& g) { g.nodes[2].type.element = int8; }, "%2 does not have the type"));
  CHECK(after([](Graph& g) { g.parameters.clear(); }, "%0 must be listed as a parameter"));
  CHECK(after([](Graph& g) { g.parameters.push_back(9); }, "%9 is a parameter but not a node"));
  CHECK(after([](Graph& g) { g.outputs[0] = 1; }, "%1 is an output but not a value"));
  CHECK(after([](Graph& g) { g.outputs[0] = 3; }, "%3 is an output but not a value"));
}

TEST_CASE("equal polynomials are equal sizes", "[ir]") {
  const Dim n = Dim::size(0);
  const Dim m = Dim::size(1);
  CHECK((n + m) * (n - m) == n * n - m * m);
  CHECK(n * m * 2 == m * (n + n));
  CHECK((n + 3 - n).is_constant());
  CHECK(n != m);
  CHECK(floor_div(6 * n + 7, 3) == 2 * n + 2);
  CHECK(floor_div(n * m, m) == n);
  CHECK(floor_div(Dim(-7), 2) == -4);
  CHECK(round_up(Dim(13), 8) == 16);
  CHECK(min(n, n + 1) == n);
  CHECK(max(n, 0) == n);
  CHECK(min(n, m) == min(m, n));
  CHECK(to_string(2 * n * m - 3) == "2*s0*s1 - 3");
}

TEST_CASE("the index arithmetic of a reshape and its inverse cancels", "[ir]") {
  for (const Shape& shape : {Shape{2, 3, 4}, Shape{Dim::size(0), 1, Dim::size(1), 5}}) {
    Shape index;
    for (const Dim& size : shape) {
      index.push_back(size == 1 ? 0 : Dim::axis(static_cast<int>(index.size()), size));
    }
    CHECK(to_string(unflatten(flatten(index, shape), shape)) == to_string(index));
    const Dim position = Dim::axis(9, element_count(shape));
    CHECK(flatten(unflatten(position, shape), shape) == position);
  }
}

TEST_CASE("facts about index expressions", "[ir]") {
  const Dim n = Dim::size(0);
  const Dim i = Dim::axis(1, n);
  const Dim j = Dim::axis(2, 4);
  CHECK(is_within(4 * i + j, 4 * n));
  CHECK_FALSE(is_within(4 * i + j + 1, 4 * n));
  CHECK_FALSE(is_nonnegative(n - 1));
  CHECK(is_multiple_of(8 * i + 4, 4));
  CHECK_FALSE(is_multiple_of(8 * i + j, 4));
  CHECK(constant_bound(2 * j + 1) == 7);
  CHECK_FALSE(constant_bound(i).has_value());
  CHECK(stride_of(n * j + i, j) == n);
  CHECK_FALSE(stride_of(floor_div(i, 2), i).has_value());
  CHECK(substitute(floor_div(i, 4), i, 4 * n + j) == n);
}

/// An expression, and its value worked out with plain integers at each of some points.
struct Sampled {
  Dim dim;
  Sizes values;
};

Sampled combine(const Sampled& a, const Sampled& b, Random& random) {
  const auto zip = [&](const Dim& dim, const auto& f) {
    Sampled result{dim, a.values};
    std::ranges::transform(a.values, b.values, result.values.begin(), f);
    return result;
  };
  const std::int64_t divisor = 2 + random.below(4);
  switch (random.below(6)) {
    case 0: return zip(a.dim + b.dim, std::plus());
    case 1: return zip(a.dim - b.dim, std::minus());
    case 2: return zip(a.dim * b.dim, std::multiplies());
    case 3: return zip(min(a.dim, b.dim), [](auto x, auto y) { return std::min(x, y); });
    case 4: return zip(max(a.dim, b.dim), [](auto x, auto y) { return std::max(x, y); });
    default:
      return zip(floor_div(a.dim, divisor),
                 [&](auto x, auto) { return (x / divisor) - (x % divisor < 0 ? 1 : 0); });
  }
}

TEST_CASE("random index expressions keep their values and their proofs are sound", "[ir]") {
  const Dim n = Dim::size(0);
  std::vector<Sampled> atoms = {{n, {}}, {Dim::axis(1, n), {}}, {Dim::axis(2, 4), {}}};
  std::vector<Sizes> points;
  for (const std::int64_t size : {1, 2, 7}) {
    for (std::int64_t i = 0; i < 4 * size; ++i) points.push_back({size, i / 4, i % 4});
  }
  for (const Sizes& point : points) {
    for (std::size_t i = 0; i < point.size(); ++i) atoms[i].values.push_back(point[i]);
  }
  for (const std::int64_t constant : {-2, 1, 4})
    atoms.push_back({constant, Sizes(points.size(), constant)});

  Random random(0);
  for (int round = 0; round < 1'000; ++round) {
    std::vector<Sampled> pool = atoms;
    for (int i = 0; i < 5; ++i) pool.push_back(combine(pool.back(), random.pick(pool), random));
    const auto& [dim, values] = pool.back();
    const std::optional<ir::Range> range = range_of(dim);
    Sizes evaluated;
    bool is_in_range = true;
    for (const Sizes& point : points) {
      const std::int64_t value = evaluated.emplace_back(evaluate(dim, point));
      if (range)
        is_in_range &=
            evaluate(range->low, point) <= value && value <= evaluate(range->high, point);
    }
    CAPTURE(to_string(dim));
    CHECK(evaluated == values);
    CHECK(is_in_range);
    if (is_nonnegative(dim)) CHECK(std::ranges::min(values) >= 0);
    if (const auto bound = constant_bound(dim)) CHECK(std::ranges::max(values) <= *bound);
    if (is_multiple_of(dim, 2))
      CHECK(std::ranges::all_of(values, [](auto x) { return x % 2 == 0; }));
  }
}

}  // namespace
}  // namespace tests
