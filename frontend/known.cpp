#include "frontend/known.h"

#include <algorithm>

#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "frontend/call_graph.h"

namespace jit::frontend {
namespace {

bool is_known(Trace& trace, ir::NodeId id, const Site& site);

bool is_known(const array& x, const Site& site) {
  const detail::traced_value* traced = Access::traced(x);
  return traced == nullptr || is_known(Trace::owner_of(*traced, site), traced->node, site);
}

/// Whether a node follows from concrete arrays alone. Each is judged once, however often asked.
bool is_known(Trace& trace, ir::NodeId id, const Site& site) {
  ir::Mask& known = trace.known_nodes;
  for (auto next = static_cast<ir::NodeId>(known.size()); next <= id; ++next) {
    const ir::Node& node = trace.builder()[next];
    bool is_it = std::ranges::all_of(node.operands,
                                     [&](ir::NodeId operand) -> bool { return known[operand]; }) &&
                 !ir::has_op(node, ir::Op::collective);
    ir::for_each_size(node, [&](const ir::Atom& size) { is_it &= size.id == ir::Dim::steps_id; });
    if (node.op == ir::Op::parameter) {
      const array* captured = trace.captured_by(next);
      is_it &= captured != nullptr && is_known(*captured, site);
    }
    known.push_back(is_it);
  }
  return known[id];
}

/// Computes a known array, by the part of its trace that it needs.
array evaluated(const array& x, const Site& site) {
  const detail::traced_value* traced = Access::traced(x);
  if (traced == nullptr) return x;
  Trace& trace = Trace::owner_of(*traced, site);
  const ir::Builder& nodes = trace.builder();
  std::map<ir::NodeId, ir::Value> became{{traced->node, {}}};
  for (std::vector pending{traced->node}; !pending.empty();) {
    const ir::Node& node = nodes[pending.back()];
    pending.pop_back();
    for (const ir::NodeId operand : node.operands) {
      if (became.try_emplace(operand).second) pending.push_back(operand);
    }
  }
  ir::Builder builder;
  Arrays arguments;
  for (auto& [id, value] : became) {
    if (value) continue;
    ir::Values operands;
    for (const ir::NodeId operand : nodes[id].operands) operands.push_back(became.at(operand));
    if (nodes[id].op == ir::Op::parameter) {
      arguments.push_back(evaluated(*trace.captured_by(id), site));
      value = builder.parameter(nodes[id].type);
    } else if (ir::is_region(nodes[id].op)) {
      ir::NodeId result = id;
      for (const ir::Value made : ir::add_without_effects(builder, nodes[id], operands))
        became[++result] = made;
    } else {
      value = builder.replay(nodes[id], operands);
    }
  }
  const ir::Graph graph = builder.finish({&became.at(traced->node), 1});
  const Trace::Pause eagerly;
  return Access::with_weakness(call_graph(graph, arguments, site).front(), Access::is_weak(x));
}

}  // namespace

std::optional<array> try_known(const array& x, const Site& site) {
  require_value(x, site);
  return is_known(x, site) ? std::optional(evaluated(x, site)) : std::nullopt;
}

}  // namespace jit::frontend
