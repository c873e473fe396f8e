#include "compiler/passes/rescue_variables.h"

#include <map>

#include "compiler/ir/region.h"

namespace jit::passes {
namespace {

using namespace ir;

using Held = std::map<std::int64_t, Value>;

Values values_in(const Held& held) {
  Values values;
  for (const auto& [variable, value] : held) values.push_back(value);
  return values;
}

/// The same variables, holding the last of `values`.
Held holding(Held held, const Values& values) {
  auto next = values.end() - std::ssize(held);
  for (auto& [variable, value] : held) value = *next++;
  return held;
}

void assign_unless(Value holds, const Held& held) {
  const Values x = join({convert(holds, int64)}, values_in(held));
  const auto branch = [&](const Held& assigned) {
    return build_graph(types_of(x), holds.builder().location, [&](Builder&, const Values& in) {
      for (const auto& [variable, value] : holding(assigned, in)) assign(value, variable);
      return Values();
    });
  };
  add_region(holds.builder(), Op::cond, x, {{branch(held), branch({})}});
}

/// What a region has to be told. A body that writes a variable starts with an `assign` of its own.
Held needed_by(const Region& region, Held held) {
  if (!has_op(region, Op::check)) return {};
  for (const Node& node : region.bodies.front().nodes) {
    if (node.op == Op::assign) held.erase(node.get<Assignment>().variable);
  }
  return held;
}

Values rescue(Builder& builder, const Graph& graph, const Values& arguments, Held held) {
  const auto of_node = [&](NodeId, const Node& node, const Values& x) {
    if (node.op == Op::assign) return held[node.get<Assignment>().variable] = x[0];
    if (node.op == Op::check && !held.empty()) assign_unless(x[0], held);
    return builder.replay(node, x);
  };
  const auto of_region = [&](NodeId, const Node& node, const Values& x) {
    const Held passed = needed_by(node.region(), held);
    return add_with_bodies(builder, node, join(x, values_in(passed)), [&](const Graph& body) {
      return build_graph(join(body.types(body.parameters), types_of(values_in(passed))),
                         node.location, [&](Builder& inner, const Values& in) {
                           return rescue(inner, body, take_front(in, x.size()),
                                         holding(passed, in));
                         });
    });
  };
  return rewrite_into(builder, graph, arguments, of_node, of_region);
}

}  // namespace

Graph rescue_variables(const Graph& graph) {
  if (!has_op(graph, Op::assign)) return graph;
  Builder builder;
  return builder.finish(rescue(builder, graph, builder.parameters_like(graph), {}));
}

Graph without_assignments(const Graph& graph) {
  if (!has_op(graph, Op::assign)) return graph;
  return rewrite_everywhere(graph, [](Builder& builder, const Node& node, const Values& x) {
    return node.op == Op::assign ? Value() : builder.replay(node, x);
  });
}

}  // namespace jit::passes
