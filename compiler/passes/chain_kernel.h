#pragma once

#include "compiler/passes/chain.h"
#include "compiler/passes/workshop.h"

namespace jit::passes {

struct ChainKernel {
  ir::Kernel kernel;
  std::vector<ir::Nest> totals;  ///< finish the reductions over the rows, and are not scheduled
};

/// Makes a CPU's kernel of a chain of several stages. A task takes tiles of rows, one after the
/// other, through all the nests.
ChainKernel chain_kernel(Chain& chain, Workshop& workshop);

}  // namespace jit::passes
