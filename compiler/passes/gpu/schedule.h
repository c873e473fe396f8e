#pragma once

#include "compiler/passes/chain.h"

namespace jit::passes::gpu {

/// Turns chains into a GPU's kernels and library calls, for the given runner to run.
void schedule(std::vector<Chain> chains, ir::Program& program, const compiler::Target& target,
              ir::Runner runner, const ir::Arguments& arguments);

}  // namespace jit::passes::gpu
