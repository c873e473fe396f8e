#include "tests/hunt/rules.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/verifier.h"
#include "compiler/passes/dead_code.h"
#include "compiler/transforms/vjp.h"
#include "compiler/transforms/vmap.h"
#include "tests/hunt/judge.h"

namespace tests::hunt {
namespace {

using ir::Mask;
namespace transforms = jit::transforms;

/// Some of the parameters whose dtype is allowed, and at least one if there are any.
Mask some_parameters(const Graph& graph, int variant, bool (*is_allowed)(dtype)) {
  Random random(variant);
  Mask allowed;
  Mask chosen;
  for (const ir::Type& type : graph.types(graph.parameters)) {
    allowed.push_back(is_allowed(type.element));
    chosen.push_back(allowed.back() && !random.one_in(3));
  }
  return std::ranges::count(chosen, true) > 0 ? chosen : allowed;
}

Mask active(const Program& program, int variant) {
  return some_parameters(program.graph, variant, jit::is_inexact);
}

Mask batched(const Program& program, int variant) {
  return some_parameters(program.graph, variant, [](dtype) { return true; });
}

std::int64_t batch_size(const Program& program, int variant) {
  const auto size = Random(variant).pick<std::int64_t>({0, 1, 2, 2, 3, 3, 5, 8, 17});
  return size * program.largest_array() > 8'000 ? 2 : size;
}

Program verified(const Graph& graph, Sizes sizes) {
  ir::verify(graph);
  return {jit::passes::remove_dead_code(graph), std::move(sizes)};
}

DataList unrounded(const Program& program, const Inputs& inputs) {
  return interpret(program.graph, inputs, Precision::extended);
}

/// A rule's constants are rounded to its dtype, even where nothing else is.
Number coarsest_rounding(const Graph& graph) {
  Number coarsest = ulp(float32, 1);
  ir::for_each_node(graph, [&](const ir::Node& node) {
    if (ir::has_value(node.op) && is_half(node.type.element))
      coarsest = std::max(coarsest, ulp(node.type.element, 1));
  });
  return coarsest;
}

/// The slope of each output along the tangents. A jump or a kink nearby shows as slack.
DataList finite_differences(const Program& program, const Inputs& point, const Mask& moving,
                            const DataList& tangents) {
  constexpr Number step = 1e-7L;
  std::vector<DataList> values;
  for (int steps = -2; steps <= 2; ++steps) {
    Inputs moved = point;
    auto tangent = tangents.begin();
    for (std::size_t i = 0; i < moving.size(); ++i) {
      if (!moving[i]) continue;
      Numbers& x = moved.arguments[i].values;
      for (std::size_t j = 0; j < x.size(); ++j) x[j] += steps * step * tangent->values[j];
      ++tangent;
    }
    values.push_back(unrounded(program, moved));
  }
  const Number tolerance = 16 * coarsest_rounding(program.graph);
  DataList slopes = values[2];
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    Number scale = 1;
    for (std::size_t j = 0; j < slopes[i].count(); ++j) {
      const auto slope = [&](int from, int to) {
        return (values[to][i].values[j] - values[from][i].values[j]) / ((to - from) * step);
      };
      const Number doubt =
          std::abs(slope(1, 2) - slope(2, 3)) + std::abs(slope(1, 3) - slope(0, 4));
      slopes[i].values[j] = slope(1, 3);
      // Over a step of so steep a slope, even a staircase looks smooth.
      const bool is_resolved = std::isfinite(doubt) && std::abs(slope(1, 3)) * step < 0.01;
      slopes[i].slack[j] = is_resolved ? 10 * doubt : unbounded;
      scale = std::max({scale, std::abs(slope(1, 3)), std::abs(values[2][i].values[j]) * 1e-4L});
    }
    for (Number& slack : slopes[i].slack) slack += tolerance * scale;
  }
  return slopes;
}

struct InnerProduct {
  Number value = 0;
  Number magnitude = 0;
};

/// Of complex numbers, it is the real part of their plain product.
InnerProduct inner_product(const DataList& a, const DataList& b) {
  InnerProduct total;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < a[i].count(); ++j) {
      const Number term = a[i].values[j] * b.at(i).values.at(j);
      total.value += is_complex(a[i].type) && j % 2 == 1 ? -term : term;
      total.magnitude += std::abs(term);
    }
  }
  return total;
}

Data element_of(const Data& batch, std::int64_t position) {
  Data element(batch.type, ir::drop_front(batch.sizes, 1));
  const auto first = static_cast<std::ptrdiff_t>(position * element.count());
  std::copy_n(batch.values.begin() + first, element.count(), element.values.begin());
  std::copy_n(batch.slack.begin() + first, element.count(), element.slack.begin());
  return element;
}

}  // namespace

Program under_jvp(const Program& program, int variant) {
  return verified(transforms::jvp(program.graph, active(program, variant)).graph, program.sizes);
}

/// (arguments..., cotangents...) -> (the first output, the cotangents of the active arguments...)
Program under_grad(const Program& program, int variant) {
  const transforms::Vjp vjp = transforms::vjp(program.graph, active(program, variant));
  ir::Builder builder;
  const Values forward = builder.inline_graph(vjp.forward, builder.parameters_like(vjp.forward));
  Values arguments = ir::drop_front(forward, program.graph.outputs.size());
  for (const Value& output : ir::filter(forward, vjp.active_outputs))
    arguments.push_back(builder.parameter(output.type()));
  return verified(
      builder.finish(ir::join({forward[0]}, builder.inline_graph(vjp.backward, arguments))),
      program.sizes);
}

Program under_vmap(const Program& program, int variant) {
  Sizes sizes = program.sizes;
  Dim size = batch_size(program, variant);
  if (!sizes.empty() && variant % 2 == 0) {
    sizes.push_back(size.constant());
    size = Dim::size(static_cast<int>(sizes.size()) - 1);
  }
  return verified(transforms::vmap(program.graph, batched(program, variant), size).graph, sizes);
}

Verdict check_jvp(const Program& program, int variant) {
  // These two are flat by definition, and not by calculus.
  if (ir::has_op(program.graph, Op::stop_gradient) || ir::has_op(program.graph, Op::bitcast))
    return {};
  const Mask moving = active(program, variant);
  Mask inexact;
  for (const ir::Type& type : program.graph.types(program.graph.outputs))
    inexact.push_back(is_inexact(type.element));
  const Program forward{transforms::jvp(program.graph, moving, inexact).graph, program.sizes};
  const Inputs inputs = forward.inputs(0);
  const Inputs point{ir::take_front(inputs.arguments, moving.size()), inputs.sizes};

  DataList slopes = ir::drop_front(unrounded(forward, inputs), inexact.size());
  const DataList rounded = ir::drop_front(interpret(forward.graph, inputs), inexact.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    for (std::size_t j = 0; j < slopes[i].count(); ++j)
      slopes[i].slack[j] =
          rounded[i].slack[j] == unbounded || !std::isfinite(slopes[i].values[j]) ? unbounded : 0;
  }
  const DataList tangents = ir::drop_front(inputs.arguments, moving.size());
  return agree(slopes, ir::filter(finite_differences(program, point, moving, tangents), inexact));
}

Verdict check_grad(const Program& program, int variant) {
  const std::size_t arguments = program.graph.parameters.size();
  const Program forward = under_jvp(program, variant);
  const Program reverse = under_grad(program, variant);
  const Inputs pushed = forward.inputs(0);
  const Inputs pulled = reverse.inputs(0);
  const InnerProduct ahead =
      inner_product(ir::drop_front(pulled.arguments, arguments),
                    ir::drop_front(unrounded(forward, pushed), program.graph.outputs.size()));
  const InnerProduct behind = inner_product(ir::drop_front(pushed.arguments, arguments),
                                            ir::drop_front(unrounded(reverse, pulled), 1));
  if (!(std::abs(ahead.value - behind.value) > 1e-9L * (1 + ahead.magnitude + behind.magnitude)))
    return {};
  return {fmt::format("wrong values: the inner product is {} by the jvp, and {} by its transpose",
                      ahead.value, behind.value)};
}

Verdict check_vmap(const Program& program, int variant) {
  const Mask mask = batched(program, variant);
  const Program mapped = under_vmap(program, variant);
  const std::int64_t size = batch_size(program, variant);
  for (const int draw : {0, 1}) {
    const Inputs inputs = mapped.inputs(draw);
    const DataList results = interpret(mapped.graph, inputs);
    for (std::int64_t position = 0; position < size; ++position) {
      Inputs own{inputs.arguments, program.sizes};
      for (std::size_t i = 0; i < mask.size(); ++i) {
        if (mask[i]) own.arguments[i] = element_of(inputs.arguments[i], position);
      }
      const DataList expected = interpret(program.graph, own);
      DataList actual = results;
      for (std::size_t i = 0; i < actual.size(); ++i) {
        if (actual[i].sizes.size() > expected[i].sizes.size())
          actual[i] = element_of(actual[i], position);
      }
      if (const Verdict verdict = agree(actual, expected); !verdict)
        return {fmt::format("{}in element {} of draw {}", verdict.problem, position, draw)};
    }
  }
  return {};
}

}  // namespace tests::hunt
