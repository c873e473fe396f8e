// The error bounds of inline math functions and of long sums.
#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/primitives/primitive.h"
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

/// Floats of both signs in every binade, and many more where results change fastest.
Data whole_range(dtype type) {
  constexpr std::uint64_t steps = 100'003;
  Numbers x = special_values(type);
  for (std::uint64_t i = 0; i < steps; ++i) {
    x.push_back(type == float32
                    ? std::bit_cast<float>(static_cast<std::uint32_t>(i * (UINT32_MAX / steps)))
                    : std::bit_cast<double>(i * (UINT64_MAX / steps)));
  }
  Random random(0);
  const double underflow = type == float32 ? 105 : 746;
  for (const Domain domain : {Domain{-underflow, underflow}, Domain{-20, 20}, Domain{-1, 2},
                              Domain{0.999, 1.001}, Domain{-1, -0.999}}) {
    for (int i = 0; i < 20'000; ++i) x.push_back(random.between(domain.low, domain.high));
  }
  return {type, {std::ssize(x)}, x};
}

TEST_CASE("inline math functions are within 4 ulp over their whole range", "[accuracy]") {
  for (const dtype type : {float32, float64}) {
    const Data x = whole_range(type);
    for (const Op op : {Op::exp, Op::log, Op::log1p, Op::tanh}) {
      CAPTURE(type, jit::primitives::primitive(op).name);
      Data exact = x;
      for (std::size_t i = 0; i < x.count(); ++i) {
        const Number y = real_function(op, x.values[i]);
        exact.values[i] = std::isinf(nearest(type, y)) ? nearest(type, y) : y;
        exact.slack[i] = 4 * ulp(type, y);
      }
      Sketch sketch;
      const auto [graph, inputs] = sketch.finish({apply(op, sketch.input(x))});
      for (const Target& target :
           {host_target(), vector_targets().front(), vector_targets().back()}) {
        CHECK(matches(Compiled(graph, target)(inputs)[0], exact));
      }
    }
  }
}

TEST_CASE("exp has the same bits however it is scaled", "[accuracy]") {
  Target by_products = host_target();
  by_products.has_scalef = false;
  for (const dtype type : {float32, float64}) {
    Sketch sketch;
    const auto [graph, inputs] = sketch.finish({apply(Op::exp, sketch.input(whole_range(type)))});
    CHECK(matches(Compiled(graph)(inputs)[0], Compiled(graph, by_products)(inputs)[0]));
  }
}

TEST_CASE("tanh never passes 1", "[accuracy]") {
  for (const dtype type : {float32, float64}) {
    Sketch sketch;
    const auto [graph, inputs] =
        sketch.finish({apply(Op::tanh, sketch.input(type, {100'000}, {5, 22}))});
    CHECK(std::ranges::max(Compiled(graph)(inputs)[0].values) == 1);
  }
}

TEST_CASE("a math function gives an element the same bits wherever it stands", "[accuracy]") {
  for (const Op op : {Op::exp, Op::log, Op::log1p, Op::tanh, Op::sin}) {
    Sketch sketch;
    const Value scalar = sketch.input(Data(float32, {}, {0.7}));
    const Value many = sketch.input(Data(float32, {43}, Numbers(43, 0.7)));
    const auto [graph, inputs] = sketch.finish({apply(op, scalar), apply(op, many)});
    const DataList results = Compiled(graph)(inputs);
    CHECK(results[1].values == Numbers(43, results[0].values[0]));
  }
}

// Terms of one sign and nearly one size are the worst case for adding in order.
TEST_CASE("sums keep the error bound of pairwise summation along every axis", "[accuracy]") {
  constexpr std::int64_t n = 400'009;
  const std::vector<std::pair<Sizes, ir::Axes>> sums = {
      {{n}, {0}},          {{n, 3}, {0}},           {{3, n}, {1}},           {{2, n / 2, 2}, {1}},
      {{n / 10, 37}, {0}}, {{601, 2, 701}, {0, 2}}, {{n / 3, 2, 3}, {0, 2}}, {{33, n / 10}, {1}}};
  for (const auto& [sizes, axes] : sums) {
    for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
      CAPTURE(sizes, shapes);
      Sketch sketch(shapes);
      Shape shape;
      for (const std::int64_t size : sizes) shape.push_back(sketch.size(size));
      const Value x = sketch.input(float32, shape, {0.1, 0.1000001});
      CHECK(compiles_correctly(sketch.finish({reduce(Op::add, x, axes)})));
    }
  }
}

}  // namespace
}  // namespace tests
