#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Replaces every complex value by its real and imaginary parts. Complex parameters and outputs
/// keep their memory layout: they become real arrays with a last axis of 2.
ir::Graph lower_complex(ir::Graph graph);

}  // namespace jit::passes
