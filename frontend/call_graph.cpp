#include "frontend/call_graph.h"

#include "compiler/compile.h"
#include "compiler/ir/text.h"
#include "compiler/passes/dead_code.h"
#include "runtime/cache.h"

namespace jit::frontend {
namespace {

/// Turns each constant into a last parameter, and appends its value to `arguments`.
ir::Graph lift_constants(const ir::Graph& graph, std::vector<Tensor>& arguments) {
  ir::Builder builder;
  const auto lift = [&](ir::NodeId, const ir::Node& node, const ir::Values& operands) {
    if (node.op != ir::Op::constant) return builder.replay(node, operands);
    arguments.push_back(node.get<Tensor>());
    return builder.parameter(node.type);
  };
  return builder.finish(ir::rewrite_into(builder, graph, builder.parameters_like(graph), lift));
}

detail::key structure_of(const ir::Graph& graph) {
  detail::key key;
  key.add_text(ir::to_text(graph, ir::Locations::omit));
  for (const ir::Node& node : graph.nodes) {
    if (ir::is_ordered(node.op)) key.add_text(node.location.text());  // it may be reported
  }
  return key;
}

Arrays run(const ir::Graph& graph, const Arrays& arguments, const Site& site) {
  static auto& cache = *new runtime::Cache<runtime::Executable>;
  std::vector<Tensor> tensors;
  for (const array& argument : arguments) tensors.push_back(concrete_elements(argument, site));
  const ir::Graph lifted = lift_constants(passes::remove_dead_code(graph), tensors);
  const runtime::Executable& executable =
      cache.get(structure_of(lifted), [&] { return compiler::compile(lifted, site.op); });

  std::vector<const Tensor*> pointers;
  for (const Tensor& tensor : tensors) pointers.push_back(&tensor);
  std::vector<Tensor> values(graph.outputs.size());
  executable.call(pointers, values, site);
  Arrays results;
  for (Tensor& value : values) results.push_back(Access::make(std::move(value)));
  return results;
}

}  // namespace

Arrays call_graph(const ir::Graph& graph, const Arrays& arguments, const Site& site) {
  Trace* trace = Trace::current();
  if (trace == nullptr) return run(graph, arguments, site);
  trace->builder().location = site.location;
  ir::Values values;
  for (const array& argument : arguments) values.push_back(trace->value_of(argument, site));
  Arrays results;
  for (const ir::Value& output : trace->builder().inline_graph(graph, values))
    results.push_back(trace->wrap(output));
  return results;
}

}  // namespace jit::frontend
