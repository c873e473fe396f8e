#pragma once

#include "compiler/passes/chain.h"
#include "compiler/target.h"

namespace jit::passes {

/// Turns chains into the program's kernels: their tasks, their blocks and their register
/// tiles. Everything follows from shapes and the target, and nothing from the number of threads.
void schedule(std::vector<Chain> chains, ir::Program& program, const compiler::Target& target);

}  // namespace jit::passes
