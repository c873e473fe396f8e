#include "frontend/call_graph.h"

#include <algorithm>

#include "compiler/ir/collective.h"
#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "compiler/ir/structure.h"
#include "compiler/passes/dead_code.h"
#include "frontend/callable.h"
#include "frontend/compile_log.h"
#include "frontend/hidden_key.h"
#include "frontend/invocation.h"
#include "frontend/placement.h"
#include "frontend/recording.h"
#include "frontend/signature.h"
#include "runtime/copy.h"

namespace jit::frontend {
namespace {

/// Makes the constants the first parameters, and puts their values before `arguments`.
ir::Graph lift_constants(const ir::Graph& graph, std::vector<Tensor>& arguments) {
  ir::Builder builder;
  std::vector<Tensor> constants;
  const auto lift = [&](ir::NodeId, const ir::Node& node, const ir::Values& operands) {
    if (node.op != ir::Op::constant) return builder.replay(node, operands);
    constants.push_back(node.get<Tensor>());
    return builder.parameter(node.type);
  };
  ir::Graph lifted =
      builder.finish(ir::rewrite_into(builder, graph, builder.parameters_like(graph), lift));
  std::ranges::rotate(lifted.parameters, lifted.parameters.end() - std::ssize(constants));
  arguments = ir::join(std::move(constants), arguments);
  return lifted;
}

/// Runs a graph, which `arguments` and its variables are all the arguments of.
std::vector<Tensor> run(const ir::Graph& graph, std::vector<Tensor> arguments, const Site& site,
                        const Context& context, const Code& compiled) {
  std::optional<runtime::Executable::Extents> extents;
  if (!has_constant_shapes(graph)) extents = extents_of(graph, bind_sizes(graph, arguments, site));
  ir::Graph lifted;
  if (!compiled) {
    // A value that nothing uses may still be the first NaN.
    lifted =
        lift_constants(settings.checks_nans() ? graph : passes::remove_dead_code(graph), arguments);
  }
  Placement placement(site);
  if (placement.is_open()) {
    for (const Tensor& values : ir::join(values_of_variables(context), arguments))
      placement.prefer(values);
  }
  std::optional<runtime::Pin<runtime::Executable>> cached;
  const runtime::Executable& executable =
      compiled ? compiled() : *cached.emplace(executable_for(lifted, context, site));
  TensorList pointers;
  for (const Tensor& argument : arguments) pointers.push_back(&argument);
  std::vector<Tensor> values(graph.outputs.size());
  invoke(
      executable, pointers, context, values, site,
      [&](const Tensor& held, std::size_t) { return runtime::copied(held, site); },
      extents ? &*extents : nullptr);
  return values;
}

/// `graph` at the sizes that it has on these inputs. Those that depend on data are found again.
ir::Graph specialized(const ir::Graph& graph, const std::vector<Tensor>& inputs, const Site& site) {
  const ir::Shape given = bind_sizes(graph, inputs, site);
  std::map<int, ir::Dim> values;
  for (int id = 0; id < std::ssize(given); ++id) values[id] = given[id];

  ir::Graph counting = ir::without_effects(graph);
  counting.outputs.clear();
  std::vector<int> measured;
  for (const ir::Node& node : counting.nodes) {
    if (node.op != ir::Op::measure) continue;
    measured.push_back(node.get<ir::Dim>().as_atom()->id);
    counting.outputs.push_back(node.operands[0]);
  }
  if (!measured.empty()) {
    const std::vector<Tensor> counts = run(counting, inputs, site, {}, nullptr);
    for (std::size_t i = 0; i < counts.size(); ++i)
      values[measured[i]] = number_in(counts[i]).as<std::int64_t>();
  }
  return ir::with_sizes(ir::with_inner_sizes_apart(graph), [&](const ir::Atom& size) {
    return values.contains(size.id) ? std::optional(values[size.id]) : std::nullopt;
  });
}

/// Appends a call that has run to the recording, if that follows any of its inputs, or might on
/// another rank.
void record(const ir::Graph& graph, const std::vector<Tensor>& inputs, std::span<Tensor> values,
            const Context& context, const Site& site) {
  if (Recording::current() == nullptr ||
      (std::ranges::none_of(inputs, is_recorded) &&
       std::ranges::none_of(graph.nodes, ir::involves_other_ranks)))
    return;
  Recording& recording = *Recording::current();
  recording.builder().location = site.location;
  ir::Values arguments;
  for (const Tensor& input : inputs) arguments.push_back(recording.value_of(input));
  const ir::Values outputs =
      has_constant_shapes(graph) && !ir::has_op(graph, ir::Op::measure)
          ? recording.builder().inline_graph(graph, arguments)
          : recording.builder().inline_graph(specialized(graph, inputs, site), arguments);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = recording.note(outputs[i], values[i]);

  auto next = values.end() - std::ssize(context.writes);
  for (const Variable& variable : context.writes) {
    const std::scoped_lock lock(variable->mutex);
    if (variable->value.data() == next->data())
      variable->value = *next;  // unless another thread wrote since
    ++next;
  }
}

}  // namespace

runtime::Pin<runtime::Executable> executable_for(const ir::Graph& graph, const Context& context,
                                                 const Site& site) {
  constexpr std::size_t most_structures = 1024;
  static auto& cache = *new runtime::Cache<runtime::Executable>(most_structures);
  const Callable callable(graph, context, false);
  detail::key key;
  key.add(chosen_device().index());
  ir::add_structure(key, callable.graph);
  for (const auto [argument, output] : callable.arguments.replaced)
    key.add((argument << 32) | output);
  return cache.get(key, [&] {
    const CompileLog log(site, graph);
    return compiler::compile(callable.graph, site.op, compiler::target_of(chosen_device()),
                             callable.arguments);
  });
}

Arrays call_graph(const ir::Graph& graph, const Arrays& arguments, const Site& site,
                  const Context& context, const Code& compiled) {
  Trace* trace = Trace::current();
  Arrays inputs = ir::join(arguments, context.captures);
  if (context.draws) inputs.push_back(next_hidden_key(site));
  const std::size_t given = inputs.size();
  if (trace != nullptr || Recording::current() != nullptr) {
    for (const Variable& variable : context.reads) inputs.push_back(read_variable(variable, site));
  }

  if (trace != nullptr) {
    trace->builder().location = site.location;
    ir::Values values;
    for (const array& input : inputs) values.push_back(trace->value_of(input, site));
    return trace->take_outputs(context, trace->builder().inline_graph(graph, values), site);
  }
  std::vector<Tensor> tensors;
  for (const array& input : inputs) tensors.push_back(concrete_elements(input, site));
  std::vector<Tensor> values = run(graph, ir::take_front(tensors, given), site, context, compiled);
  record(graph, tensors, values, context, site);
  Arrays results;
  for (const Tensor& value : ir::drop_back(values, context.writes.size()))
    results.push_back(Access::make(value));
  return results;
}

Arrays call_closure(const Closure& closure, const Arrays& arguments, const Site& site,
                    const Code& compiled) {
  Arrays results = call_graph(closure.graph, arguments, site, closure.context, compiled);
  set_weakness(results, closure.weak_outputs);
  if (Trace* trace = Trace::current()) {
    for (const Tensor& constant : closure.constants) trace->note_constant(constant);
  }
  return results;
}

Arrays in_a_trace(const Site& site, const std::function<Arrays(Trace&)>& body) {
  if (Trace* trace = Trace::current()) return body(*trace);
  return call_closure(Trace::run({}, {}, Trace::Kind::plain, site,
                                 [&](const Arrays&) { return body(*Trace::current()); }),
                      {}, site);
}

}  // namespace jit::frontend
