#include "compiler/ir/verifier.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "compiler/primitives/primitive.h"

namespace jit::ir {

std::string list_text(const std::vector<Type>& types) {
  std::vector<std::string> texts;
  for (const Type& type : types) texts.push_back(to_string(type));
  return fmt::format("({})", fmt::join(texts, ", "));
}

IllTyped::IllTyped(Op op, const std::vector<Type>& operands, std::string_view rule,
                   const Location& location)
    : IllTyped({primitives::primitive(op).name, location},
               fmt::format("ill-typed on {}: {}", list_text(operands), rule)) {}

Type infer_type(const Node& node, const OperandTypes& operands) {
  const primitives::Primitive& primitive = primitives::primitive(node.op);
  const auto ill_typed = [&](std::string_view rule) {
    std::vector<Type> types;
    for (const Type* type : operands) types.push_back(*type);
    return IllTyped(node.op, types, rule, node.location);
  };
  try {
    primitives::require(primitive.arity.admits(operands.size()), "the number of operands is wrong");
    return primitive.infer(node, operands);
  } catch (const primitives::BrokenRule& broken) {
    throw ill_typed(broken.what());
  } catch (const std::bad_variant_access&) {
    throw ill_typed("the attributes are another primitive's");
  }
}

void verify(const Graph& graph) {
  const auto require = [](bool holds, NodeId id, std::string_view problem) {
    if (!holds) throw internal_error(fmt::format("verifier: %{} {}", id, problem));
  };
  std::vector<int> listed(graph.size());
  for (const NodeId id : graph.parameters) {
    require(id >= 0 && id < graph.size(), id, "is a parameter but not a node");
    ++listed[id];
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    require(listed[id] == (node.op == Op::parameter ? 1 : 0), id,
            "must be listed as a parameter once if it is one, and never otherwise");
    OperandTypes types;
    for (const NodeId operand : node.operands) {
      require(operand >= 0 && operand < id, id, "uses a value before its definition");
      if (node.op == Op::result) {
        require(is_region(graph[operand].op), id, "is the result of no region");
      } else {
        require(has_value(graph[operand].op), id, "uses an effect as a value");
      }
      types.push_back(&graph[operand].type);
    }
    require(infer_type(node, types) == node.type, id, "does not have the type that its rule gives");
    if (!is_region(node.op)) continue;
    for (const Graph& body : node.region().bodies) verify(body);
    NodeId next = id;
    for (const Type& type : node.region().types) {
      ++next;
      require(next < graph.size() && graph[next].op == Op::result && graph[next].type == type, id,
              "is not followed by its results");
    }
  }
  for (const NodeId id : graph.outputs) {
    require(id >= 0 && id < graph.size() && has_value(graph[id].op), id,
            "is an output but not a value");
  }
}

}  // namespace jit::ir
