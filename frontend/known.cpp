#include "frontend/known.h"

#include <algorithm>

#include "compiler/ir/region.h"
#include "compiler/ir/sizes.h"
#include "frontend/call_graph.h"

namespace jit::frontend {
namespace {

bool communicates(const ir::Node& node) {
  const auto has_one = [](const ir::Graph& body) { return ir::has_op(body, ir::Op::collective); };
  return node.op == ir::Op::collective ||
         (ir::is_region(node.op) && std::ranges::any_of(node.region().bodies, has_one));
}

/// The part of a trace that computes one node, unless that takes a parameter whose value is not
/// known. The values of the others go into `arguments`.
std::optional<ir::Graph> constant_graph(Trace& trace, ir::NodeId result, Arrays& arguments,
                                        const Site& site) {
  const ir::Builder& nodes = trace.builder();
  ir::Mask needed(result + 1);
  needed[result] = true;
  ir::Builder builder;
  ir::Values became(nodes.size());
  for (ir::NodeId id = result; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const ir::NodeId operand : nodes[id].operands) needed[operand] = true;
    bool is_symbolic = false;
    ir::for_each_size(nodes[id],
                      [&](const ir::Atom& size) { is_symbolic |= size.id != ir::Dim::steps_id; });
    if (is_symbolic || communicates(nodes[id])) return std::nullopt;
    if (nodes[id].op != ir::Op::parameter) continue;
    const array* captured = trace.captured_by(id);
    const std::optional<array> value =
        captured != nullptr ? try_known(*captured, site) : std::nullopt;
    if (!value) return std::nullopt;
    arguments.push_back(*value);
    became[id] = builder.parameter(nodes[id].type);
  }
  for (ir::NodeId id = 0; id <= result; ++id) {
    if (!needed[id] || became[id]) continue;
    ir::Values operands;
    for (const ir::NodeId operand : nodes[id].operands) operands.push_back(became[operand]);
    if (ir::is_region(nodes[id].op)) {
      std::ranges::copy(ir::add_without_effects(builder, nodes[id], operands),
                        became.begin() + id + 1);
    } else {
      became[id] = builder.replay(nodes[id], operands);
    }
  }
  return builder.finish({&became[result], 1});
}

}  // namespace

std::optional<array> try_known(const array& x, const Site& site) {
  require_value(x, site);
  const detail::traced_value* traced = Access::traced(x);
  if (traced == nullptr) return x;
  Arrays arguments;
  const std::optional<ir::Graph> graph =
      constant_graph(Trace::owner_of(*traced, site), traced->node, arguments, site);
  if (!graph) return std::nullopt;
  const Trace::Pause eagerly;
  return Access::with_weakness(call_graph(*graph, arguments, site).front(), Access::is_weak(x));
}

}  // namespace jit::frontend
