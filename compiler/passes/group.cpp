#include "compiler/passes/group.h"

#include "compiler/passes/nest_builder.h"
#include "compiler/passes/roots.h"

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

Nest shared_nest(const Graph& graph, Roots roots, const Group& group, const Mask& stored) {
  NestBuilder builder(graph, roots, group.domain, group.reduced);
  const Shape kept = group.kept();
  const Shape kept_point =
      pick(builder.point(), other_axes(group.reduced, static_cast<int>(group.domain.size())));
  const auto inner_element = [&](NodeId id) {
    return same_element(builder.point(), group.domain, graph[id].type.shape);
  };

  for (const auto& [id, inner] : group.members) {
    const Node& node = graph[id];
    const bool reduces = accumulates(node.op);
    const Shape index =
        inner && !reduces ? inner_element(id) : same_element(kept_point, kept, node.type.shape);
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
    } else {
      value = builder.compute(id, index);
    }
    builder.define(id, value);
    builder.set_inner(inner && !reduces);
    if (stored[id]) builder.store(id, flatten(index, node.type.shape), value);
  }
  Nest nest = builder.finish();
  nest.is_matmul = group.kind == Group::Kind::matmul;
  return nest;
}

/// Writes `source` into the buffer of `target`, `start` places along `axis`.
Nest copy_nest(const Graph& graph, Roots roots, NodeId source, NodeId target, int axis = 0,
               const Dim& start = 0) {
  NestBuilder builder(graph, roots, graph[source].type.shape);
  Shape at = builder.point();
  at[axis] = at[axis] + start;
  builder.store(target, flatten(at, graph[target].type.shape),
                builder.read(source, builder.point()));
  return builder.finish();
}

std::vector<Nest> concatenation_nests(const Graph& graph, Roots roots, NodeId id) {
  const int axis = graph[id].get<int>();
  std::vector<Nest> nests;
  Dim start;
  for (const NodeId part : graph[id].operands) {
    nests.push_back(copy_nest(graph, roots, part, id, axis, start));
    start = start + graph[part].type.shape[axis];
  }
  return nests;
}

std::vector<Nest> scatter_nests(const Graph& graph, Roots roots, NodeId id) {
  const Node& node = graph[id];
  const NodeId updates = node.operands[1];
  NestBuilder builder(graph, roots, graph[updates].type.shape,
                      axis_range(0, graph[node.operands[2]].type.rank()), Axis::Role::sequential);
  builder.location = node.location;
  const Shape at =
      builder.follow(std::span(node.operands).subspan(2), builder.point(), node.type.shape);
  const Dim offset = flatten(at, node.type.shape);
  const dtype type = node.type.element;
  builder.store(
      id, offset,
      builder.apply(Op::add, type,
                    {builder.load(id, type, offset), builder.read(updates, builder.point())}));
  return {copy_nest(graph, roots, node.operands[0], id), builder.finish()};
}

Nest verdict_nest(const Graph& graph, Roots roots, NodeId id) {
  NestBuilder builder(graph, roots, {});
  std::int64_t position = 0;
  for (const NodeId operand : graph[id].operands) {
    builder.store(id, position++, builder.apply(Op::convert, int64, {builder.read(operand, {})}));
  }
  return builder.finish();
}

}  // namespace

Shape Group::kept() const {
  return pick(domain, other_axes(reduced, static_cast<int>(domain.size())));
}

Group group_of(const Graph& graph, NodeId root) {
  const Node& node = graph[root];
  switch (node.op) {
    case Op::reduce:
      return squeezed(Group::Kind::reduction, graph[node.operands[0]].type.shape,
                      node.get<Reduction>().axes, root);
    case Op::matmul:
      return squeezed(Group::Kind::matmul,
                      join(node.type.shape, {graph[node.operands[0]].type.shape.back()}),
                      {node.type.rank()}, root);
    case Op::concatenate:
      if (is_short_concatenation(node)) break;
      [[fallthrough]];
    case Op::scatter_add:
    case Op::check: return squeezed(Group::Kind::solitary, {}, {}, root);
    default: break;
  }
  return squeezed(Group::Kind::map, node.type.shape, {}, root);
}

std::vector<Nest> build_nests(const Graph& graph, Roots roots, const Group& group,
                              const Mask& stored) {
  if (group.kind != Group::Kind::solitary) return {shared_nest(graph, roots, group, stored)};
  const NodeId only = group.members.front().node;
  switch (graph[only].op) {
    case Op::concatenate: return concatenation_nests(graph, roots, only);
    case Op::scatter_add: return scatter_nests(graph, roots, only);
    default: return {verdict_nest(graph, roots, only)};
  }
}

}  // namespace jit::passes
