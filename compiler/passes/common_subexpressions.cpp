#include "compiler/passes/common_subexpressions.h"

#include <unordered_map>

#include <jit/detail/key.h>

#include "compiler/ir/builder.h"

namespace jit::passes {
namespace {

using namespace ir;

/// Covers the attributes that commonly are all that tells many nodes apart.
std::size_t hash_of(const Node& node, const NodeIds& operands) {
  detail::key key;
  key.add(static_cast<std::uint64_t>(node.op));
  for (const NodeId operand : operands) key.add(operand);
  for (const Dim& size : node.type.shape) key.add(size.constant());
  if (const auto* fill = std::get_if<Fill>(&node.attributes)) key.add(fill->value.bits());
  if (const auto* tensor = std::get_if<Tensor>(&node.attributes)) {
    key.add(reinterpret_cast<std::uintptr_t>(tensor->data()));
  }
  if (const auto* window = std::get_if<Window>(&node.attributes)) {
    for (const Dim& start : window->starts) key.add(start.constant());
  }
  return key.hash();
}

}  // namespace

Graph merge_common_subexpressions(const Graph& graph) {
  Builder builder;
  std::unordered_multimap<std::size_t, Value> seen;
  const auto merge = [&](NodeId, const Node& node, const Values& values) {
    if (!has_value(node.op) || has_effects(node)) return builder.replay(node, values);
    NodeIds operands;
    for (const Value& value : values) operands.push_back(value.id());
    const std::size_t hash = hash_of(node, operands);
    for (auto [it, end] = seen.equal_range(hash); it != end; ++it) {
      const Node& earlier = it->second.node();
      if (earlier.op == node.op && earlier.operands == operands &&
          earlier.attributes == node.attributes) {
        return it->second;
      }
    }
    return seen.emplace(hash, builder.replay(node, values))->second;
  };
  return builder.finish(rewrite_into(builder, graph, builder.parameters_like(graph), merge));
}

}  // namespace jit::passes
