#include "compiler/passes/region_boundaries.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/algebra.h"

namespace jit::passes {
namespace {

using namespace ir;

/// Gives a body the makings of an operand in place of the operand.
void sink_operands(Op op, Values& x, Region& region) {
  const Values before = x;
  const Roles roles = region.operands;
  Builder& outer = x.front().builder();
  std::vector<std::function<Value(Value, const Values&)>> remake(x.size());
  std::optional<std::size_t> counter;

  for (std::size_t i = is_steered(op) ? 1 : 0; i < before.size(); ++i) {
    if (roles[i] == Role::carried) continue;
    const Type row = in_body(x[i].type(), roles[i]);
    if (const std::optional<Scalar> value = filled_with(x[i])) {
      remake[i] = [=](Value own, const Values&) { return full_like(own, *value); };
    } else if (x[i].op() == Op::iota && roles[i] == Role::whole) {
      remake[i] = [node = x[i].node()](Value own, const Values&) {
        return own.builder().replay(node, {});
      };
    } else if (x[i].op() == Op::broadcast) {
      Axes axes = x[i].node().get<Placement>().axes;
      x[i] = x[i].operand(0);
      if (roles[i] == Role::stacked) {
        if (!contains(axes, 0)) region.operands[i] = Role::whole;
        axes = drop_front(axes, contains(axes, 0) ? 1 : 0);
        for (int& axis : axes) --axis;
      }
      remake[i] = [=](Value own, const Values&) { return broadcast(own, row.shape, axes); };
    } else if (x[i].op() == Op::iota && roles[i] == Role::stacked && row.rank() == 0) {
      if (!counter) {
        counter = x.size();
        x.push_back(outer.dimension(region.is_reversed ? region.length - 1 : 0));
        region.operands.push_back(Role::carried);
        region.results.push_back(Role::carried);
      }
      // The clamp changes nothing, but it is what later proves bounds checks.
      remake[i] = [last = region.length - 1](Value, const Values& in) {
        return clamp(in.back(), last);
      };
    }
  }

  for (Graph& body : region.bodies) {
    body = build_graph(in_body(x, region.operands), outer.location,
                       [&](Builder& builder, const Values& in) {
                         Values arguments = take_front(in, before.size());
                         for (std::size_t i = 0; i < arguments.size(); ++i) {
                           if (remake[i]) arguments[i] = remake[i](arguments[i], in);
                         }
                         Values outputs = builder.inline_graph(body, arguments);
                         if (counter) outputs.push_back(in.back() + (region.is_reversed ? -1 : 1));
                         return outputs;
                       });
  }
}

/// The nodes of a loop's body that are worth computing before it, among those that can be.
Mask worth_hoisting(const Graph& body, const Values& outside) {
  constexpr std::int64_t small = 1024;
  Mask worth(body.size());
  Shape largest_source(body.size(), small);
  for (NodeId id = 0; id < body.size(); ++id) {
    const Node& node = body[id];
    // A product reads a transposed matrix faster once it has been laid out.
    for (const NodeId operand : node.operands) {
      if (node.op == Op::matmul && body[operand].op == Op::transpose && !outside[id] &&
          outside[operand] &&
          is_at_most(element_count(body[operand].type.shape), largest_source[operand]))
        worth[operand] = true;
    }
    if (!outside[id]) continue;
    const Dim count = element_count(node.type.shape);
    if (node.op == Op::parameter || accumulates(node.op)) largest_source[id] = max(count, small);
    for (const NodeId operand : node.operands)
      largest_source[id] = max(largest_source[id], largest_source[operand]);
    // What is larger than all that it comes from is better fused into its uses.
    worth[id] = !node.operands.empty() && !is_view(node.op) && !is_ramp(outside[id]) &&
                is_at_most(count, largest_source[id]);
  }
  return worth;
}

void hoist_invariants(Values& x, Region& loop) {
  Builder& outer = x.front().builder();
  Graph& body = loop.bodies.front();
  const Mask is_whole = having(loop.operands, Role::whole);
  const Values outside = replay_available(outer, body, spread_over(filter(x, is_whole), is_whole));
  const Mask worth = worth_hoisting(body, outside);
  const std::size_t count = x.size();
  x = join(std::move(x), filter(outside, worth));
  loop.operands.resize(x.size(), Role::whole);
  body = build_graph(
      in_body(x, loop.operands), outer.location, [&](Builder& builder, const Values& in) {
        const Values hoisted = spread_over(drop_front(in, count), worth);
        return rewrite_into(builder, body, take_front(in, count),
                            [&](NodeId id, const Node& node, const Values& operands) {
                              return worth[id] ? hoisted[id] : builder.replay(node, operands);
                            });
      });
}

}  // namespace

Graph move_across_boundaries(const Graph& graph, const Pass& tidy) {
  return rewrite_regions(graph, [&](Builder& builder, const Node& node, Values x) {
    Region region = node.region();
    if (!x.empty()) sink_operands(node.op, x, region);
    for (Graph& body : region.bodies) body = tidy(body);
    if (is_loop(node.op) && !x.empty()) hoist_invariants(x, region);
    return take_front(add_region(builder, node.op, x, std::move(region)),
                      node.region().types.size());
  });
}

}  // namespace jit::passes
