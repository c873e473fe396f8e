#pragma once

#include "compiler/passes/gpu/workshop.h"

namespace jit::passes::gpu {

/// Expands a nest that `is_sort` into nests that sort stably, with a thread for each key.
std::vector<ir::Nest> merge_sort(ir::Nest keys, Workshop& workshop);

}  // namespace jit::passes::gpu
