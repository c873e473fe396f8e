#pragma once

#include "compiler/ir/graph.h"

namespace jit::ir {

using OperandTypes = detail::small_vector<const Type*, 3>;

/// "(float32[3], int64[])"
std::string list_text(const std::vector<Type>& types);

/// A node that breaks its primitive's rule: arrayjit's fault, unless the node comes from a text.
struct IllTyped : internal_error {
  IllTyped(Op op, const std::vector<Type>& operands, std::string_view rule,
           const Location& location);

  /// "ill-typed on (the operands' types): the rule"
  std::string problem;

 private:
  IllTyped(const runtime::Site& site, std::string text)
      : internal_error(site.message(text)), problem(std::move(text)) {}
};

/// The type that `node`'s primitive gives it. Throws `IllTyped` if its operands or attributes
/// break the primitive's rule.
Type infer_type(const Node& node, const OperandTypes& operands);

/// Throws `internal_error`, naming the node, unless `graph` is in SSA order and well typed.
void verify(const Graph& graph);

}  // namespace jit::ir
