#include "frontend/callable.h"

#include "compiler/ir/region.h"
#include "compiler/passes/nan_checks.h"

namespace jit::frontend {
namespace {

/// By each variable's number, its place in the list.
std::map<std::int64_t, std::size_t> positions_of(const Variables& variables) {
  std::map<std::int64_t, std::size_t> positions;
  for (std::size_t i = 0; i < variables.size(); ++i) positions[variables[i]->number] = i;
  return positions;
}

/// Numbers the variables by their place among the writes, so that the code serves any others.
ir::Graph renumber_variables(const ir::Graph& graph, const Variables& writes) {
  if (!ir::has_op(graph, ir::Op::assign)) return graph;
  const auto positions = positions_of(writes);
  return ir::rewrite_everywhere(
      graph, [&](ir::Builder& builder, const ir::Node& node, const ir::Values& x) {
        if (node.op != ir::Op::assign) return builder.replay(node, x);
        const auto found = positions.find(node.get<ir::Assignment>().variable);
        if (found == positions.end()) return ir::Value();
        return ir::assign(x[0], static_cast<std::int64_t>(found->second));
      });
}

}  // namespace

ir::Graph with_opening_assignments(const ir::Graph& graph, const Context& context) {
  if (context.writes.empty()) return graph;
  const auto written = positions_of(context.writes);
  return ir::build_graph(graph.types(graph.parameters), {},
                         [&](ir::Builder& builder, const ir::Values& x) {
                           auto next = x.end() - std::ssize(context.reads);
                           for (const Variable& variable : context.reads) {
                             if (written.contains(variable->number))
                               ir::assign(*next, variable->number);
                             ++next;
                           }
                           return builder.inline_graph(graph, x);
                         });
}

Callable::Callable(const ir::Graph& traced, const Context& context, bool overwrites)
    : graph(renumber_variables(
          with_opening_assignments(settings.checks_nans() ? passes::add_nan_checks(traced) : traced,
                                   context),
          context.writes)),
      arguments{ir::Mask(traced.parameters.size(), overwrites), {}} {
  const std::size_t first_read = traced.parameters.size() - context.reads.size();
  const std::size_t first_write = traced.outputs.size() - context.writes.size();
  const auto reads = positions_of(context.reads);
  for (std::size_t i = 0; i < context.writes.size(); ++i) {
    const auto read = reads.find(context.writes[i]->number);
    if (read == reads.end()) continue;
    arguments.writable[first_read + read->second] = true;
    arguments.replaced.push_back({first_read + read->second, first_write + i});
  }
}

}  // namespace jit::frontend
