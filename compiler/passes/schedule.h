#pragma once

#include "compiler/passes/chain.h"
#include "compiler/target.h"

namespace jit::passes {

/// Turns chains into the program's kernels: their tasks, their blocks and their register
/// tiles. The number of threads decides only how independent results are shared out.
void schedule(std::vector<Chain> chains, ir::Program& program, const compiler::Target& target);

}  // namespace jit::passes
