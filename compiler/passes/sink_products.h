#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Where a scan does nothing with a carry but add a thin matrix product to it, as the gradient of a
/// recurrent weight does, stacks the factors instead and multiplies them once, after the scan.
ir::Graph sink_products(const ir::Graph& graph);

}  // namespace jit::passes
