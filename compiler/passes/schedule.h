#pragma once

#include "compiler/passes/fuse.h"
#include "compiler/target.h"

namespace jit::passes {

/// Turns fused stages into kernels: their order, their tasks, their blocks and their register
/// tiles. Everything follows from shapes and the target, and nothing from the number of threads.
ir::Program schedule(Fused fused, const compiler::Target& target);

}  // namespace jit::passes
