#include "compiler/passes/sink_products.h"

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/region.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t fewest_steps = 8;
constexpr std::int64_t smallest_product = 256;

/// A carry that is `carry + views(product)` at each step.
struct Accumulation {
  std::size_t result;
  std::vector<NodeId> views;  ///< from the outside in
  NodeId product;
};

std::optional<Accumulation> accumulation_of(const Graph& body, const std::vector<int>& uses,
                                            Region::Carry carry) {
  const NodeId total = body.parameters[carry.operand];
  const NodeId sum = body.outputs[carry.result];
  const NodeIds& terms = body[sum].operands;
  if (body[sum].op != Op::add || uses[total] != 1 || uses[sum] != 1 ||
      (terms[0] != total && terms[1] != total))
    return std::nullopt;
  Accumulation found{carry.result, {}, terms[terms[0] == total ? 1 : 0]};
  while (body[found.product].op == Op::reshape || body[found.product].op == Op::transpose) {
    if (uses[found.product] != 1) return std::nullopt;
    found.views.push_back(std::exchange(found.product, body[found.product].operands[0]));
  }
  const Node& product = body[found.product];
  if (product.op != Op::matmul || uses[found.product] != 1 || is_half(product.type.element))
    return std::nullopt;
  return found;
}

/// The sum over the steps of the products of stacked factors.
Value product_of_stacks(Value left, Value right) {
  left = move_axis(left, 0, left.rank() - 2);
  right = move_axis(right, 0, right.rank() - 3);
  const Dim depth = left.shape()[left.rank() - 2] * left.shape().back();
  const Value wide = reshape(left, join(drop_back(left.shape(), 2), {depth}));
  return matmul(wide,
                reshape(right, join(drop_back(right.shape(), 3), {depth, right.shape().back()})));
}

Values sink_from_scan(Builder& builder, const Node& node, const Values& x) {
  Region scan = node.region();
  Graph& body = scan.bodies.front();
  body = sink_products(body);
  const std::vector<int> uses = count_uses(body);
  const auto size_of = [&](NodeId id) { return element_count(body[id].type.shape); };

  // Memory may grow only in proportion to what the scan reads anyway.
  Dim room;
  for (const NodeId row : filter(body.parameters, having(scan.operands, Role::stacked)))
    room = room + 2 * size_of(row);
  const bool is_short = scan.length.is_constant() && scan.length.constant() < fewest_steps;

  std::vector<Accumulation> sunk;
  for (const Region::Carry carry : scan.carries()) {
    const std::optional<Accumulation> found = accumulation_of(body, uses, carry);
    if (!found || is_short) continue;
    const NodeIds& factors = body[found->product].operands;
    const Dim stacked = size_of(factors[0]) + size_of(factors[1]);
    if (!is_at_most(stacked, room) ||
        !is_at_most(max(2 * stacked, smallest_product), size_of(found->product)))
      continue;
    room = room - stacked;
    body.outputs[carry.result] = body.parameters[carry.operand];
    body.outputs.insert(body.outputs.end(), factors.begin(), factors.end());
    scan.results.resize(body.outputs.size(), Role::stacked);
    sunk.push_back(*found);
  }

  Values results = add_region(builder, Op::scan, x, scan);
  std::size_t next = node.region().types.size();
  for (const auto& [result, views, product] : sunk) {
    Value sum = product_of_stacks(results[next], results[next + 1]);
    next += 2;
    for (std::size_t i = views.size(); i-- > 0;) sum = builder.replay(body[views[i]], {&sum, 1});
    results[result] = results[result] + sum;
  }
  return take_front(results, node.region().types.size());
}

}  // namespace

Graph sink_products(const Graph& graph) {
  return rewrite_regions(graph, [](Builder& builder, const Node& node, const Values& x) {
    return node.op == Op::scan ? sink_from_scan(builder, node, x)
                               : add_with_bodies(builder, node, x, sink_products);
  });
}

}  // namespace jit::passes
