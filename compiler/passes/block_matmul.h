#pragma once

#include <optional>

#include "compiler/passes/matmul_tile.h"
#include "compiler/passes/workshop.h"

namespace jit::passes {

/// Gives a wide matmul its register tile. If it is small, and its operands can be read where they
/// are, that is all. Otherwise returns it cut into blocks that fit the caches, with its operands
/// packed; producers then run in the packing, once for each block. With `for_threads` the blocks
/// are also made numerous enough to share.
std::optional<ir::Kernel> block_matmul(ir::Nest& nest, Workshop& workshop, bool for_threads);

}  // namespace jit::passes
