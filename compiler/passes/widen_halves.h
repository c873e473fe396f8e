#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Computes each op on 16-bit floats in float32, and rounds after it, as NumPy does. A sum, a
/// product or a matmul is one op, so it accumulates in float32.
ir::Graph widen_halves(ir::Graph graph);

}  // namespace jit::passes
