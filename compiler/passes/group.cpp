#include "compiler/passes/group.h"

#include "compiler/ir/convolution.h"
#include "compiler/passes/nest_builder.h"
#include "compiler/passes/roots.h"
#include "compiler/passes/solitary.h"

namespace jit::passes {
namespace {

using namespace ir;
using Roots = std::span<const std::string_view>;

Group squeezed(Group::Kind kind, const Shape& domain, const Axes& reduced, NodeId root) {
  Group group{.kind = kind, .domain = {}, .reduced = {}, .members = {{root, !reduced.empty()}}};
  for (std::size_t i = 0; i < domain.size(); ++i) {
    if (domain[i] == 1) continue;
    if (contains(reduced, static_cast<int>(i))) {
      group.reduced.push_back(static_cast<int>(group.domain.size()));
    }
    group.domain.push_back(domain[i]);
  }
  return group;
}

/// The element of an array of `shape` that is as far along as `point` is in `domain`.
Shape same_element(const Shape& point, const Shape& domain, const Shape& shape) {
  return shape == domain ? point : unflatten(flatten(point, domain), shape);
}

ConvolutionSum sum_of(const Graph& graph, const Node& node) {
  return {node, graph[node.operands[0]].type.shape, graph[node.operands[1]].type.shape};
}

bool is_pairing(const Graph& graph, const Node& node) {
  return node.op == Op::concatenate && node.operands.size() == 2 &&
         node.get<int>() == node.type.rank() - 1 && node.type.shape.back() == 2 &&
         graph[node.operands[0]].type.shape.back() == 1;
}

Nest shared_nest(const Graph& graph, Roots roots, const Group& group, const Mask& stored) {
  NestBuilder builder(graph, roots, group.makes_pairs ? join(group.domain, {2}) : group.domain,
                      group.reduced);
  const Shape kept = group.kept();
  const Shape kept_point =
      pick(builder.point(), other_axes(group.reduced, static_cast<int>(group.domain.size())));
  const auto inner_element = [&](NodeId id) {
    return same_element(builder.point(), group.domain, graph[id].type.shape);
  };

  for (const auto& [id, inner] : group.members) {
    const Node& node = graph[id];
    const bool reduces = accumulates(node.op);
    Shape index;
    if (is_pairing(graph, node)) {
      index = join(same_element(kept_point, kept, drop_back(node.type.shape, 1)),
                   {builder.point().back()});
    } else {
      index =
          inner && !reduces ? inner_element(id) : same_element(kept_point, kept, node.type.shape);
    }
    builder.set_inner(inner);
    builder.location = node.location;
    InstructionId value = no_instruction;
    if (node.op == Op::reduce) {
      const NodeId x = node.operands[0];
      value = builder.reduce(node.get<Reduction>().combiner, {builder.read(x, inner_element(x))});
    } else if (node.op == Op::matmul) {
      const Dim& k = builder.point().back();
      value = builder.reduce(
          Op::add, {builder.read(node.operands[0], join(drop_back(index, 1), {k})),
                    builder.read(node.operands[1], join(drop_back(index, 2), {k, index.back()}))});
    } else if (convolves(node.op)) {
      const ConvolutionSum sum = sum_of(graph, node);
      const auto [left, right] =
          sum.factors_at(index, same_element(pick(builder.point(), group.reduced),
                                             pick(group.domain, group.reduced), sum.reduced));
      value = builder.reduce(
          Op::add, {builder.read(node.operands[0], left), builder.read(node.operands[1], right)});
    } else {
      value = builder.compute(id, index);
    }
    builder.define(id, value);
    builder.set_inner(inner && !reduces);
    if (stored[id]) builder.store(id, flatten(index, node.type.shape), value);
  }
  Nest nest = builder.finish();
  nest.is_convolution = group.kind == Group::Kind::convolution;
  nest.is_matmul = group.kind == Group::Kind::matmul || nest.is_convolution;
  return nest;
}

}  // namespace

Shape Group::kept() const {
  return pick(domain, other_axes(reduced, static_cast<int>(domain.size())));
}

Group group_of(const Graph& graph, NodeId root) {
  const Node& node = graph[root];
  if (is_pairing(graph, node)) {
    Group pairs = squeezed(Group::Kind::map, drop_back(node.type.shape, 1), {}, root);
    pairs.makes_pairs = true;
    return pairs;
  }
  if (!has_value(node.op)) return squeezed(Group::Kind::solitary, {}, {}, root);
  switch (node.op) {
    case Op::reduce:
      return squeezed(Group::Kind::reduction, graph[node.operands[0]].type.shape,
                      node.get<Reduction>().axes, root);
    case Op::matmul:
      return squeezed(Group::Kind::matmul,
                      join(node.type.shape, {graph[node.operands[0]].type.shape.back()}),
                      {node.type.rank()}, root);
    case Op::convolve:
    case Op::filter_gradient: {
      const Shape domain = join(node.type.shape, sum_of(graph, node).reduced);
      return squeezed(Group::Kind::convolution, domain,
                      axis_range(node.type.rank(), static_cast<int>(domain.size())), root);
    }
    case Op::concatenate:
      if (is_short_concatenation(node)) break;
      [[fallthrough]];
    case Op::update:
    case Op::scatter:
    case Op::cumulative:
    case Op::copy:
    case Op::library:
    case Op::collective:
    case Op::sort:
    case Op::argsort: return squeezed(Group::Kind::solitary, {}, {}, root);
    default: break;
  }
  return squeezed(Group::Kind::map, node.type.shape, {}, root);
}

std::vector<Nest> build_nests(const Graph& graph, Roots roots, const Group& group,
                              const Mask& stored) {
  if (group.kind != Group::Kind::solitary) return {shared_nest(graph, roots, group, stored)};
  return solitary_nests(graph, roots, group.members.front().node);
}

}  // namespace jit::passes
