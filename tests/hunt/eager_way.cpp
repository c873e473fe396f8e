#include <algorithm>
#include <map>

#include "compiler/ir/sizes.h"
#include "frontend/call_graph.h"
#include "tests/hunt/judge.h"
#include "tests/hunt/ways.h"
#include "tests/support/primitive_cases.h"
#include "tests/support/reference_node.h"

namespace tests::hunt {
namespace {

using Indices = std::vector<jit::index>;

Indices slices_of(const ir::Window& window, const jit::shape& counts) {
  Indices slices;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::int64_t start = window.starts[i].constant();
    const std::int64_t step = window.steps[i].constant();
    const std::int64_t stop = start + (counts[i] * step);
    slices.emplace_back(counts[i] == 0
                            ? jit::slice(0, 0)
                            : jit::slice(start, stop < 0 ? jit::slice::bound() : stop, step));
  }
  return slices;
}

Indices clamped(const Arrays& x, std::size_t first) {
  Indices indices;
  for (std::size_t i = first; i < x.size(); ++i)
    indices.emplace_back(jit::clip(x[i], 0, std::int64_t{x[0].shape()[i - first]} - 1));
  return indices;
}

array scattered(std::optional<Op> combiner, const Arrays& x) {
  const jit::indexed places = x[0].at(clamped(x, 2));
  if (!combiner) return places.set(x[1]);
  if (combiner == Op::add || combiner == Op::multiply)
    return combiner == Op::add ? places.add(x[1]) : places.multiply(x[1]);
  return combiner == Op::maximum ? places.max(x[1]) : places.min(x[1]);
}

std::optional<array> reduced(const ir::Reduction& how, const array& x) {
  if (how.combiner == Op::add) return x.sum(how.axes).astype(x.dtype());
  if (how.combiner == Op::multiply) return x.prod(how.axes).astype(x.dtype());
  if (x.size() == 0) return std::nullopt;  // as in NumPy, it would be refused
  return how.combiner == Op::maximum ? x.max(how.axes) : x.min(how.axes);
}

std::optional<array> by_table(Op op, const Arrays& x) {
  static const std::vector<PrimitiveCase> cases = elementwise_cases();
  const auto row = std::ranges::find(cases, op, &PrimitiveCase::op);
  if (row == cases.end() || !row->eager) return std::nullopt;
  return row->eager(x);
}

/// A node by the array function that users would call, if there is one.
std::optional<array> by_array_function(const ir::Node& node, const Arrays& x) {
  const jit::shape sizes = to_sizes(node.type.shape);
  switch (node.op) {
    case Op::constant:
    case Op::fill:
    case Op::iota:
    case Op::dimension: return array_of(reference_node(node, {}, {}, Precision::declared));
    case Op::copy: return jit::copy(x[0]);
    case Op::broadcast: {
      jit::shape ones = Sizes(sizes.size(), 1);
      for (const int axis : node.get<ir::Placement>().axes) ones[axis] = sizes[axis];
      return jit::broadcast_to(x[0].reshape(ones), sizes);
    }
    case Op::reshape: return x[0].reshape(sizes);
    case Op::transpose: return jit::transpose(x[0], node.get<ir::Axes>());
    case Op::slice: return x[0](slices_of(node.get<ir::Window>(), sizes));
    case Op::pad:
      return jit::zeros(sizes, x[0].dtype())
          .at(slices_of(node.get<ir::Window>(), x[0].shape()))
          .set(x[0]);
    case Op::update: return x[0].at(slices_of(node.get<ir::Window>(), x[1].shape())).set(x[1]);
    case Op::concatenate: return jit::concatenate(x, node.get<int>());
    case Op::gather: return x[0](clamped(x, 1));
    case Op::scatter: return scattered(node.get<ir::Combiner>().op, x);
    case Op::reduce: return reduced(node.get<ir::Reduction>(), x[0]);
    case Op::cumulative: {
      const auto& [combiner, axes] = node.get<ir::Reduction>();
      return (combiner == Op::add ? jit::cumsum : jit::cumprod)(x[0], axes[0], x[0].dtype());
    }
    case Op::sort: return jit::sort(x[0]);
    case Op::argsort: return jit::argsort(x[0]);
    case Op::matmul: return jit::matmul(x[0], x[1]);
    case Op::imag: return jit::imag(x[0]);
    case Op::convert: {
      const dtype to = node.type.element;
      return (is_complex(to) || to == bool_ ? x[0] : jit::real(x[0])).astype(to);
    }
    case Op::scale: return std::nullopt;
    default: return by_table(node.op, x);
  }
}

/// A node as a graph of its own, which is how eager code runs a loop too.
Arrays by_itself(const Graph& graph, const ir::Node& node, const Arrays& x) {
  const std::vector<ir::NodeId> operands(node.operands.begin(), node.operands.end());
  const Graph alone =
      ir::build_graph(graph.types(operands), {}, [&](ir::Builder& builder, const Values& in) {
        if (ir::is_region(node.op))
          return builder.add_results(node.op, in, node.get<ir::RegionPointer>());
        const Value y = builder.replay(node, in);
        return ir::has_value(node.op) ? Values{y} : Values{};
      });
  return jit::frontend::call_graph(alone, x, {"hunt", {}});
}

Arrays run_eagerly(const Graph& graph, const Arrays& arguments) {
  Arrays values(graph.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) values[graph.parameters[i]] = arguments[i];
  for (ir::NodeId id = 0; id < graph.size(); ++id) {
    const ir::Node& node = graph[id];
    if (node.op == Op::parameter || node.op == Op::result) continue;
    Arrays x;
    for (const ir::NodeId operand : node.operands) x.push_back(values[operand]);
    if (node.op == Op::measure) {  // it starts again, knowing the size
      const auto count = x[0].item<std::int64_t>();
      return run_eagerly(ir::with_sizes(graph,
                                        [&](const ir::Atom& size) {
                                          return Dim(size) == node.get<Dim>()
                                                     ? std::optional<Dim>(count)
                                                     : std::nullopt;
                                        }),
                         arguments);
    }
    if (auto y = ir::has_value(node.op) ? by_array_function(node, x) : std::nullopt) {
      values[id] = std::move(*y);
    } else {
      std::ranges::move(by_itself(graph, node, x),
                        values.begin() + id + (ir::is_region(node.op) ? 1 : 0));
    }
  }
  Arrays outputs;
  for (const ir::NodeId id : graph.outputs) outputs.push_back(values[id]);
  return outputs;
}

}  // namespace

Verdict check_eager(const Program& program, int /*variant*/) {
  const Graph graph = program.at_its_sizes();
  return judge(program, [&](const Inputs& inputs) {
    Arrays arguments;
    for (const Data& data : inputs.arguments) arguments.push_back(array_of(data));
    DataList outputs;
    for (const array& output : run_eagerly(graph, arguments)) outputs.push_back(data_of(output));
    return outputs;
  });
}

}  // namespace tests::hunt
