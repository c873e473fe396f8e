// Nests with sequential axes, rewritten so that many threads can share them. Each function returns
// nests to run in order. An axis that is still sequential is one thread's to walk.
#pragma once

#include "compiler/passes/gpu/workshop.h"

namespace jit::passes::gpu {

/// Sums and extremes become atomic. To keep the last of several writes, they first hold an
/// election.
std::vector<ir::Nest> parallel_scatter(ir::Nest nest, Workshop& workshop);

/// A long running total is cut into pieces, each of which starts from the total of those before.
std::vector<ir::Nest> parallel_totals(ir::Nest nest, Workshop& workshop);

}  // namespace jit::passes::gpu
