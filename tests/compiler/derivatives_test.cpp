// Every derivative rule, against finite differences on the interpreter.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ir/verifier.h"
#include "compiler/transforms/jvp.h"
#include "compiler/transforms/vjp.h"
#include "tests/support/catch.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using ir::Mask;

// In extended precision, truncation and rounding both leave a central difference good to 1e-10.
constexpr Number step = 1e-7L;
constexpr Number tolerance = 1e-8L;

DataList run(const Example& example) {
  return interpret(example.graph, example.inputs, Precision::extended);
}

DataList marked(const DataList& all, const Mask& mask) {
  DataList chosen;
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (mask[i]) chosen.push_back(all[i]);
  }
  return chosen;
}

DataList random_like(const DataList& models, std::uint64_t seed) {
  Random random(seed);
  DataList result;
  for (const Data& model : models) result.push_back(random.data(model.type, model.sizes));
  return result;
}

Mask floating(const Example& example) {
  Mask mask;
  for (const Data& x : example.inputs.arguments) mask.push_back(is_floating(x.type));
  return mask;
}

Number inner_product(const DataList& a, const DataList& b) {
  Number total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    total =
        std::inner_product(a[i].values.begin(), a[i].values.end(), b.at(i).values.begin(), total);
  }
  return total;
}

DataList finite_differences(const Example& example, const Mask& active, const DataList& tangents) {
  const auto at = [&](Number distance) {
    Example moved = example;
    auto tangent = tangents.begin();
    for (std::size_t i = 0; i < active.size(); ++i) {
      if (!active[i]) continue;
      Numbers& x = moved.inputs.arguments[i].values;
      for (std::size_t j = 0; j < x.size(); ++j) x[j] += distance * tangent->values[j];
      ++tangent;
    }
    return run(moved);
  };
  DataList slopes = at(step);
  const DataList behind = at(-step);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    Numbers& y = slopes[i].values;
    for (std::size_t j = 0; j < y.size(); ++j) y[j] = (y[j] - behind[i].values[j]) / (2 * step);
    slopes[i] = within(slopes[i], tolerance);
  }
  return slopes;
}

/// (arguments..., cotangents...) -> the cotangents of the active arguments.
Example pullback_of(const Example& example, const Mask& active, const DataList& cotangents) {
  const jit::transforms::Vjp vjp = jit::transforms::vjp(example.graph, active);
  ir::Builder builder;
  const Values forward = builder.inline_graph(vjp.forward, builder.parameters_like(vjp.forward));
  Values arguments = ir::drop_front(forward, example.graph.outputs.size());
  for (std::size_t i = 0; i < vjp.active_outputs.size(); ++i) {
    if (vjp.active_outputs[i]) arguments.push_back(builder.parameter(forward[i].type()));
  }
  return {builder.finish(builder.inline_graph(vjp.backward, arguments)),
          {ir::join(example.inputs.arguments, cotangents), example.inputs.sizes}};
}

struct Derivatives {
  Example forward;
  Example reverse;
};

Derivatives checked_derivatives(const Example& example, const Mask& active) {
  const auto& [graph, inputs] = example;
  const DataList values = run(example);
  const DataList tangents = random_like(marked(inputs.arguments, active), graph.size());
  const auto [jvp, active_outputs] = jit::transforms::jvp(graph, active);
  const Example forward{jvp, {ir::join(inputs.arguments, tangents), inputs.sizes}};
  ir::verify(forward.graph);
  const DataList results = run(forward);
  const DataList slopes = ir::drop_front(results, values.size());
  CHECK(matches(ir::drop_back(results, slopes.size()), values));

  const DataList expected = finite_differences(example, active, tangents);
  CHECK(matches(slopes, marked(expected, active_outputs)));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!active_outputs[i]) CHECK(matches(Data(expected[i].type, expected[i].sizes), expected[i]));
  }

  const DataList cotangents = random_like(slopes, graph.size() + 1);
  const Example reverse = pullback_of(example, active, cotangents);
  ir::verify(reverse.graph);
  const Number pushed = inner_product(cotangents, slopes);
  CHECK(std::abs(inner_product(tangents, run(reverse)) - pushed) <= 1e-13 * (1 + std::abs(pushed)));
  return {forward, reverse};
}

void check_to_second_order(const Example& example) {
  for (const Mask& active : subsets_of(floating(example))) {
    CAPTURE(active);
    const auto [forward, reverse] = checked_derivatives(example, active);
    checked_derivatives(forward, floating(forward));
    checked_derivatives(reverse, floating(reverse));
  }
}

/// These two are flat by definition, and not by calculus.
bool counts_as_constant(Op op) { return op == Op::stop_gradient || op == Op::bitcast; }

bool takes_floats(const PrimitiveCase& row) { return is_floating(row.dtypes.back()); }

TEST_CASE("every derivative matches finite differences to second order", "[derivatives]") {
  for (const PrimitiveCase& row : primitive_cases()) {
    if (!takes_floats(row) || counts_as_constant(row.op)) continue;
    for (const Shapes shapes : {Shapes::constant, Shapes::symbolic}) {
      for (const std::int64_t length : {0, 1, 7}) {
        CAPTURE(row.name(), shapes, length);
        check_to_second_order(row.example(row.dtypes.back(), length, shapes));
      }
    }
  }
}

TEST_CASE("every pullback compiles correctly", "[derivatives]") {
  for (const PrimitiveCase& row : primitive_cases()) {
    if (!takes_floats(row) || counts_as_constant(row.op)) continue;
    CAPTURE(row.name());
    const Example example = row.example(row.dtypes.back(), 19, Shapes::constant);
    const Example reverse = checked_derivatives(example, floating(example)).reverse;
    CHECK(compiles_correctly(reverse));
    if (is_elementwise(row.op)) continue;
    CHECK(compiles_correctly(checked_derivatives(reverse, floating(reverse)).reverse));
  }
}

TEST_CASE("no tangent passes stop_gradient or bitcast", "[derivatives]") {
  Sketch sketch;
  const Value x = sketch.input(float64, {3});
  const Graph graph =
      sketch.finish({apply(Op::stop_gradient, x), bitcast(bitcast(x, int64), float64), -x}).graph;
  CHECK(jit::transforms::jvp(graph, {true}).active_outputs == Mask{false, false, true});
  CHECK(jit::transforms::vjp(graph, {true}).active_outputs == Mask{false, false, true});
}

TEST_CASE("a product with zeros in it has derivatives of every order", "[derivatives]") {
  Sketch sketch;
  const Value x = sketch.input(Data(float64, {3, 3}, {4, 0, 5, 0, 0, 2, 0, 0, 0}));
  check_to_second_order(
      sketch.finish({reduce(Op::multiply, x, {1}), cumulative(Op::multiply, x, 1)}));
}

TEST_CASE("a scattered product with zeros in it has second derivatives", "[derivatives]") {
  Sketch sketch;
  const Value x = sketch.input(Data(float64, {4}, {2, 3, 5, 0}));
  const Value factors = sketch.input(Data(float64, {10}, {4, 0, 5, 0, 0, 2, 0, 0, 0, 7}));
  const Value places = sketch.input(Data(int64, {10}, {0, 0, 0, 1, 1, 1, 2, 2, 2, 3}));
  check_to_second_order(sketch.finish({scatter(Op::multiply, x, factors, Values{places})}));
}

TEST_CASE("derivatives add up over shared values and several outputs", "[derivatives]") {
  Sketch sketch;
  const Value x = sketch.input(float64, {4, 3});
  const Value w = sketch.input(float64, {3, 3});
  sketch.input(float64, {2});  // unused, so its cotangent is zero
  const Value hidden = apply(Op::tanh, matmul(x, w));
  const Value again = matmul(hidden * hidden, w) / (2 + hidden);
  check_to_second_order(sketch.finish({reduce(Op::maximum, again, {1}), hidden, hidden, x}));
}

}  // namespace
}  // namespace tests
