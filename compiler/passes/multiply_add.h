#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Folds each floating multiply whose one use is an add or a subtract into an `fma`. Deciding this
/// here, and never in LLVM, means that a value recomputed in two kernels is the same in both.
ir::Graph fuse_multiply_adds(const ir::Graph& graph);

}  // namespace jit::passes
