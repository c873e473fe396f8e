#pragma once

#include "compiler/ir/builder.h"

namespace jit::transforms {

/// Appends the transpose of a graph that is linear in the parameters for which `x` is empty. Their
/// cotangents are added to `totals`, which has a place for every parameter. An empty value is zero.
void transpose_into(ir::Builder& builder, const ir::Graph& graph, const ir::Values& x,
                    const ir::Values& cotangents, ir::Values& totals);

}  // namespace jit::transforms
