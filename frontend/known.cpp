#include "frontend/known.h"

#include "frontend/call_graph.h"

namespace jit::frontend {
namespace {

/// The part of a trace that computes one node, unless a parameter is in it.
std::optional<ir::Graph> constant_graph(const ir::Builder& trace, ir::NodeId result) {
  ir::Mask needed(result + 1);
  needed[result] = true;
  for (ir::NodeId id = result; id >= 0; --id) {
    if (!needed[id]) continue;
    if (trace[id].op == ir::Op::parameter) return std::nullopt;
    for (const ir::NodeId operand : trace[id].operands) needed[operand] = true;
  }
  ir::Builder builder;
  ir::Values became(result + 1);
  for (ir::NodeId id = 0; id <= result; ++id) {
    if (!needed[id]) continue;
    ir::Values operands;
    for (const ir::NodeId operand : trace[id].operands) operands.push_back(became[operand]);
    became[id] = builder.replay(trace[id], operands);
  }
  return builder.finish({&became.back(), 1});
}

}  // namespace

std::optional<array> try_known(const array& x, const Site& site) {
  require_value(x, site);
  const detail::traced_value* traced = Access::traced(x);
  if (traced == nullptr) return x;
  const std::optional<ir::Graph> graph =
      constant_graph(Trace::owner_of(*traced, site).builder(), traced->node);
  if (!graph) return std::nullopt;
  const Trace::Pause eagerly;
  return Access::with_weakness(call_graph(*graph, {}, site).front(), Access::is_weak(x));
}

array known(const array& x, const Site& site) {
  if (std::optional<array> value = try_known(x, site)) return std::move(*value);
  throw trace_error(why_unknown(x, site));
}

std::string why_unknown(const array& x, const Site& site) {
  return site.message(
      fmt::format("the result's shape depends on the elements of {} which has none yet; choose "
                  "with jit::where, "
                  "or compute that array outside the function and capture it",
                  origin_of(*Access::traced(x))));
}

}  // namespace jit::frontend
