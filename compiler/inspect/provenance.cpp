#include "compiler/inspect/provenance.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/kernel_text.h"
#include "compiler/ir/region.h"
#include "compiler/passes/pipeline.h"

namespace jit::inspect {
namespace {

using ir::Instruction;
using ir::Op;

/// Whether an op can be a function from indices to a value, inlined into its readers.
bool can_be_inlined(Op op) {
  return ir::is_elementwise(op) || ir::is_view(op) || op == Op::fill || op == Op::iota ||
         op == Op::dimension || op == Op::pad || op == Op::gather || op == Op::concatenate;
}

template <class Kernel, class Visit>
void for_each_instruction(Kernel& kernel, const Visit& visit) {
  ir::for_each_nest(kernel.body, [&](auto& nest) { std::ranges::for_each(nest.body, visit); });
}

/// What scheduling adds, such as the store that packs a panel, takes the mark of its neighbours.
void spread_marks(ir::Kernel& kernel, int site) {
  const auto mark = [](const Instruction& instruction) { return mark_of(instruction.location); };
  ir::for_each_nest(kernel.body, [&](ir::Nest& nest) {
    const auto first = std::ranges::find_if(nest.body, [](int own) { return own != none; }, mark);
    if (first != nest.body.end()) site = mark(*first);
    for (Instruction& instruction : nest.body) {
      if (mark(instruction) != none) site = mark(instruction);
      instruction.location = marked(instruction.location, site);
    }
  });
}

}  // namespace

Provenance::Provenance(const compiler::Lowered& lowered)
    : traced(lowered.graph),
      optimized(passes::optimize(traced.marked_graph(), lowered.target)),
      nodes(optimized),
      program(passes::plan_kernels(nodes.marked_graph(), lowered.target, lowered.arguments)),
      sites_of(nodes.size()),
      buffer_of_(nodes.size(), none) {
  add_plan(program, optimized, 0, none);
  for (const Plan& plan : plans) place_the_rest(plan);
  for (int node = 0; node < nodes.size(); ++node) connect(node);
  for (Kernel& kernel : kernels)
    std::ranges::sort(kernel.sites, {}, [&](int site) { return sites[site].node; });
  find_twins();
}

int Provenance::site_in(int node, int kernel) const {
  const auto found = sites_of[node].find(kernel);
  return found == sites_of[node].end() ? none : found->second;
}

int Provenance::source_of(int node, int kernel) const {
  runtime::ensure(!sites_of[node].empty(), "a node that is read has a site");
  const int own = site_in(node, kernel);
  return own != none ? own : sites_of[node].rbegin()->second;
}

bool Provenance::is_recomputed(int node) const {
  return can_be_inlined(nodes[node].node->op) && buffer_of_[node] == none &&
         sites_of[node].size() - sites_of[node].count(none) > 1;
}

int Provenance::add_site(int node, int kernel) {
  const auto [entry, is_new] = sites_of[node].try_emplace(kernel, sites.size());
  if (is_new) {
    sites.push_back({node, kernel});
    if (kernel != none) kernels[kernel].sites.push_back(entry->second);
  }
  return entry->second;
}

void Provenance::add_plan(ir::Program& planned, const ir::Graph& graph, int first, int region) {
  const int plan = static_cast<int>(plans.size());
  plans.push_back({&planned, &graph, first, region});
  note_arguments(plans.back());
  for (auto& [requirement, location] : planned.requirements)
    location = marked(location, add_site(mark_of(location), none));
  ir::NodeId next = 0;  // regions and effects keep the order of their nodes
  const auto is_step = [](Op op) {
    return ir::is_region(op) || ir::is_ordered(op) || op == Op::collective;
  };
  for (ir::Step& step : planned.steps) {
    if (is_kernel(step)) {
      const int kernel = add_kernel(step, plan);
      plans[plan].steps.push_back(kernel);
      continue;
    }
    while (next < graph.size() && !is_step(graph[next].op)) ++next;
    runtime::ensure(next < graph.size(), "each step but a kernel has a node");
    const int node = first + next++;
    plans[plan].steps.push_back(node);
    if (auto* check = std::get_if<ir::Check>(&step)) {
      check->location = marked(check->location, source_of(node, none));
      continue;
    }
    unlocated.push_back(add_site(node, none));
    if (const auto* exchange = std::get_if<ir::Exchange>(&step))
      note_content(plans[plan], exchange->buffers[1], node);
    if (auto* control = std::get_if<ir::Control>(&step)) add_control(*control, node, plan);
  }
}

void Provenance::note_content(Plan& plan, ir::BufferId buffer, int node) {
  plan.contents[buffer].insert(node);
  buffer_of_[node] = buffer;
}

/// The caller's table starts with the arguments, and then the constants.
void Provenance::note_arguments(Plan& plan) {
  std::vector<ir::NodeId> given = plan.graph->parameters;
  for (ir::NodeId id = 0; id < plan.graph->size(); ++id) {
    if ((*plan.graph)[id].op == Op::constant) given.push_back(id);
  }
  for (ir::BufferId id = 0; id < std::ssize(plan.program->buffers); ++id) {
    const ir::Buffer& buffer = plan.program->buffers[id];
    if (buffer.kind == ir::Buffer::Kind::external && buffer.slot < std::ssize(given))
      note_content(plan, id, plan.first + given[buffer.slot]);
  }
}

int Provenance::add_kernel(ir::Step& step, int plan) {
  const int number = static_cast<int>(kernels.size());
  kernels.push_back({&step, plan});
  const auto claim = [&](ir::Location& location, ir::BufferId stored) {
    const int node = mark_of(location);
    if (node == none) return;
    location = marked(location, add_site(node, number));
    if (stored != none) note_content(plans[plan], stored, node);
  };

  if (auto* product = std::get_if<ir::Product>(&step)) {
    const auto& [left, right, result] = product->operands;
    kernels.back().loads = {left.buffer, right.buffer};
    claim(product->location, result.buffer);
    return number;
  }
  if (auto* call = std::get_if<ir::LibraryCall>(&step)) {
    kernels.back().loads = {call->buffers.begin(), call->buffers.end()};
    claim(call->location, call->buffers.front());
    return number;
  }
  for_each_instruction(std::get<ir::Kernel>(step), [&](Instruction& instruction) {
    if (instruction.kind == Instruction::Kind::load)
      kernels.back().loads.insert(instruction.buffer);
    claim(instruction.location,
          instruction.kind == Instruction::Kind::store ? instruction.buffer : none);
  });
  // What scheduling makes from nothing, such as a round of a sort, goes on with the node before it.
  if (kernels.back().sites.empty() && number > 0 && kernels[number - 1].plan == plan) {
    int last = none;
    for (const int site : kernels[number - 1].sites) last = std::max(last, sites[site].node);
    if (last != none) add_site(last, number);
  }
  const std::vector<int>& own = kernels.back().sites;
  if (!own.empty()) spread_marks(std::get<ir::Kernel>(step), own.front());
  // These name the kernel, so a location that was unknown has to be so again.
  for (ir::Nest& nest : std::get<ir::Kernel>(step).origins) {
    for (Instruction& instruction : nest.body) {
      if (instruction.location.line == 0) instruction.location = {};
    }
  }
  return number;
}

void Provenance::add_control(ir::Control& control, int node, int plan) {
  // The copy that a carry starts from is made after optimization, and has its region's location.
  for (const int kernel : std::views::keys(sites_of[node])) {
    if (kernel == none) continue;
    const std::vector<ir::BufferId> touched = ir::buffers_of(*kernels[kernel].step);
    for (const auto [operand, result] : control.region->carries()) {
      const ir::BufferId buffer = control.operands[operand];
      if (std::ranges::count(touched, buffer) > 0 && !kernels[kernel].loads.contains(buffer))
        carry_kernels_[{node, operand}] = kernel;
    }
  }
  for (const ir::BufferId result : control.results) plans[plan].contents[result].insert(node);
  const std::vector<ir::Graph>& bodies = nodes[node].node->region().bodies;
  for (std::size_t i = 0; i < bodies.size(); ++i)
    add_plan(control.bodies[i], bodies[i], nodes[node].bodies[i], node);
}

std::vector<int> Provenance::kernels_reading(int node, std::size_t operand) const {
  const ir::Node& reader = *nodes[node].node;
  if (ir::is_region(reader.op)) {
    const auto carry = carry_kernels_.find({node, operand});
    return {carry == carry_kernels_.end() ? none : carry->second};
  }
  const int value = nodes.beside(node, reader.operands[operand]);
  const bool is_whole_in_each = can_be_inlined(reader.op) && buffer_of_[node] == none;
  std::vector<int> reading;
  for (const int kernel : std::views::keys(sites_of[node])) {
    if (is_whole_in_each || sites_of[value].contains(kernel) ||
        (kernel != none && kernels[kernel].loads.contains(buffer_of_[value])))
      reading.push_back(kernel);
  }
  if (reading.empty()) reading.push_back(sites_of[node].begin()->first);
  return reading;
}

/// A view may leave no instruction behind, and is then wherever its readers are.
void Provenance::place_the_rest(const Plan& plan) {
  const ir::Graph& graph = *plan.graph;
  const auto follows_readers = [&](ir::NodeId id) {
    return can_be_inlined(graph[id].op) && buffer_of_[plan.first + id] == none &&
           (ir::is_view(graph[id].op) || sites_of[plan.first + id].empty());
  };
  ir::Mask follows(graph.size());
  for (ir::NodeId id = 0; id < graph.size(); ++id) follows[id] = follows_readers(id);
  for (const ir::NodeId output : graph.outputs) {
    if (follows[output] && graph[output].op == Op::reshape) add_site(plan.first + output, none);
  }
  for (ir::NodeId id = graph.size(); id-- > 0;) {
    const int node = plan.first + id;
    if (sites_of[node].empty()) add_site(node, none);
    for (std::size_t i = 0; i < graph[id].operands.size(); ++i) {
      if (!follows[graph[id].operands[i]]) continue;
      for (const int kernel : kernels_reading(node, i))
        add_site(plan.first + graph[id].operands[i], kernel);
    }
  }
}

void Provenance::connect(int node) {
  const ir::Node& reader = *nodes[node].node;
  const auto link = [&](int from, int to) {
    if (std::ranges::count(sites[to].inputs, from) == 0) sites[to].inputs.push_back(from);
  };
  if (reader.op == Op::result) {
    const int region = nodes.beside(node, reader.operands[0]);
    const std::vector<ir::Graph>& bodies = nodes[region].node->region().bodies;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      link(source_of(nodes[region].bodies[i] + bodies[i].outputs[node - region - 1], none),
           site_in(node, none));
    }
    return;
  }
  for (std::size_t i = 0; i < reader.operands.size(); ++i) {
    for (const int kernel : kernels_reading(node, i)) {
      int from = source_of(nodes.beside(node, reader.operands[i]), kernel);
      if (kernel != none || !ir::is_region(reader.op)) {
        link(from, site_in(node, kernel));
        from = site_in(node, kernel);
      }
      for (std::size_t body = 0; body < nodes[node].bodies.size(); ++body) {
        const ir::NodeId parameter = reader.region().bodies[body].parameters[i];
        link(from, site_in(nodes[node].bodies[body] + parameter, none));
      }
    }
  }
  if (ir::is_region(reader.op) || (can_be_inlined(reader.op) && buffer_of_[node] == none)) return;
  int earlier = none;
  for (const int part : std::views::values(sites_of[node])) {
    if (earlier != none) link(earlier, part);
    earlier = part;
  }
}

void Provenance::find_twins() {
  std::map<std::string, std::vector<int>> first_marks;
  for (const Kernel& each : kernels) {
    const auto* kernel = std::get_if<ir::Kernel>(each.step);
    if (kernel == nullptr) continue;
    std::vector<int> marks;
    for_each_instruction(*kernel, [&](const Instruction& instruction) {
      marks.push_back(mark_of(instruction.location));
    });
    const auto [first, is_new] = first_marks.try_emplace(ir::fingerprint(*kernel), marks);
    for (std::size_t i = 0; !is_new && i < marks.size(); ++i) {
      if (marks[i] != none && sites[marks[i]].twin == none) sites[marks[i]].twin = first->second[i];
    }
  }
}

}  // namespace jit::inspect
