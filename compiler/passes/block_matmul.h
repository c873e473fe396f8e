#pragma once

#include <optional>

#include "compiler/passes/workshop.h"

namespace jit::passes {

/// Whether a matmul nest has rows and columns enough for an outer-product register tile. Thinner
/// ones are scheduled as any other reduction is.
bool is_wide_matmul(const ir::Nest& nest, const compiler::Target& target);

/// Gives a wide matmul its register tile, and nothing else.
void choose_matmul_tile(ir::Nest& nest, const compiler::Target& target);

/// Gives a wide matmul its register tile. If it is small, and its operands can be read where they
/// are, that is all. Otherwise returns it cut into blocks that fit the caches, with its operands
/// packed; producers then run in the packing, once for each block. With `for_threads` the blocks
/// are also made numerous enough to share.
std::optional<ir::Kernel> block_matmul(ir::Nest& nest, Workshop& workshop, bool for_threads);

}  // namespace jit::passes
