#pragma once

#include "compiler/ir/graph.h"

namespace jit::ir {

using OperandTypes = detail::small_vector<const Type*, 3>;

/// The type that `node`'s primitive gives it. Throws `internal_error` if its operands or attributes
/// break the primitive's rule.
Type infer_type(const Node& node, const OperandTypes& operands);

/// Throws `internal_error`, naming the node, unless `graph` is in SSA order and well typed.
void verify(const Graph& graph);

}  // namespace jit::ir
