#pragma once

#include "compiler/passes/gpu/workshop.h"

namespace jit::passes::gpu {

/// For a map that reads an array across the direction that it writes in: a kernel that turns square
/// tiles of it in shared memory, so that both sides are coalesced.
std::optional<ir::Kernel> transposing_kernel(const ir::Nest& nest, Workshop& workshop);

}  // namespace jit::passes::gpu
