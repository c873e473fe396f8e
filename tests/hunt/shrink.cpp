#include <algorithm>
#include <chrono>

#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "compiler/passes/dead_code.h"
#include "tests/hunt/trial.h"

namespace tests::hunt {
namespace {

using Edit = std::function<Graph()>;
using Edits = std::vector<Edit>;

/// With every use of one node as a use of another.
Graph redirected(Graph graph, ir::NodeId from, ir::NodeId to) {
  for (ir::Node& node : graph.nodes) std::ranges::replace(node.operands, from, to);
  std::ranges::replace(graph.outputs, from, to);
  return graph;
}

/// With a new parameter in the place of a node. It is last, until the graph is built again.
Graph cut_at(Graph graph, ir::NodeId id) {
  const ir::Type type = graph[id].type;
  graph.nodes.push_back({Op::parameter, {}, type, type, {}});
  graph.parameters.push_back(graph.size() - 1);
  return redirected(graph, id, graph.size() - 1);
}

Graph with_outputs(Graph graph, std::vector<ir::NodeId> outputs) {
  graph.outputs = std::move(outputs);
  return graph;
}

/// Edits that keep a graph's signature, and so can be made in a body.
Edits inner_edits(const Graph& graph) {
  Edits edits;
  for (ir::NodeId id = graph.size() - 1; id >= 0; --id) {
    const ir::Node& node = graph[id];
    if (ir::is_region(node.op)) {
      for (std::size_t i = 0; i < node.region().bodies.size(); ++i) {
        for (const Edit& edit : inner_edits(node.region().bodies[i])) {
          edits.emplace_back([&graph, id, i, edit] {
            Graph edited = graph;
            ir::Region region = graph[id].region();
            region.bodies[i] = jit::passes::remove_dead_code(edit());
            edited.nodes[id].attributes = std::make_shared<const ir::Region>(std::move(region));
            return edited;
          });
        }
      }
    }
    if (!ir::has_value(node.op) || node.op == Op::parameter) continue;
    std::vector<ir::NodeId> others(node.operands.begin(), node.operands.end());
    if (node.op == Op::result)
      others.assign(graph[others[0]].operands.begin(), graph[others[0]].operands.end());
    const auto is_alike = [&](ir::NodeId other) { return graph[other].type == node.type; };
    if (const auto first = std::ranges::find_if(graph.parameters, is_alike);
        first != graph.parameters.end())
      others.push_back(*first);
    for (const ir::NodeId other : others) {
      if (is_alike(other))
        edits.emplace_back([&graph, id, other] { return redirected(graph, id, other); });
    }
  }
  return edits;
}

/// The boldest come first.
Edits edits_of(const Graph& graph) {
  Edits edits = {[&graph] { return ir::without_effects(graph); }};
  for (std::size_t i = 0; i < graph.outputs.size() && graph.outputs.size() > 1; ++i) {
    edits.emplace_back([&graph, i] { return with_outputs(graph, {graph.outputs[i]}); });
    edits.emplace_back([&graph, i] {
      Graph edited = graph;
      edited.outputs.erase(edited.outputs.begin() + static_cast<std::ptrdiff_t>(i));
      return edited;
    });
  }
  Edits cuts;
  for (ir::NodeId id = 0; id < graph.size(); ++id) {
    const ir::Node& node = graph[id];
    if (!ir::has_value(node.op) || node.op == Op::parameter || ir::is_measured(node.type.shape))
      continue;
    edits.emplace_back([&graph, id] { return with_outputs(graph, {id}); });
    cuts.emplace_back([&graph, id] { return cut_at(graph, id); });
  }
  edits.insert(edits.end(), cuts.rbegin(), cuts.rend());
  return ir::join(std::move(edits), inner_edits(graph));
}

Graph tidied(const Graph& graph) {
  const Graph rebuilt = ir::build_graph(
      graph.types(graph.parameters), {},
      [&](ir::Builder& builder, const Values& x) { return builder.inline_graph(graph, x); });
  return jit::passes::remove_dead_code(rebuilt, jit::passes::live_parameters(rebuilt));
}

std::string kind_of(const Verdict& verdict) {
  return verdict.problem.substr(0, verdict.problem.find(':'));
}

}  // namespace

Trial shrunk(Trial trial, const Verdict& failure) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  const auto adopts = [&](Program program) {
    Trial candidate = trial;
    candidate.program = std::move(program);
    if (std::chrono::steady_clock::now() > deadline || kind_of(candidate.run()) != kind_of(failure))
      return false;
    trial = std::move(candidate);
    return true;
  };
  if (!trial.program.sizes.empty()) adopts({trial.program.at_its_sizes(), {}});
  for (std::int64_t before = -1; before != trial.program.length();) {
    before = trial.program.length();
    Edits edits = edits_of(trial.program.graph);
    for (std::size_t i = 0; i < edits.size();) {
      const Program smaller{tidied(edits[i]()), trial.program.sizes};
      const auto weight = [](const Program& program) {
        return program.length() + std::ssize(program.graph.outputs);
      };
      if (weight(smaller) < weight(trial.program) && adopts(smaller)) {
        edits = edits_of(trial.program.graph);
      } else {
        ++i;
      }
    }
  }
  return trial;
}

}  // namespace tests::hunt
