#pragma once

#include <optional>
#include <vector>

#include "compiler/passes/workshop.h"

namespace jit::passes {

struct BlockedConvolution {
  std::optional<ir::Nest> packing;  ///< runs first, and is not scheduled
  std::vector<ir::Axis> grid;
  std::vector<ir::Axis> blocks;   ///< loops around the nest, within a task
  ir::Nest nest;                  ///< has its register tile
  std::optional<ir::Nest> total;  ///< runs last, and is not scheduled
};

/// Schedules a convolution as a matmul whose rows are read where they lie in the input. A factor
/// with many columns is packed in panels, once. A long sum with few results, as a filter's gradient
/// is, is cut into chunks for the threads, and those into blocks that stay in cache.
BlockedConvolution block_convolution(ir::Nest nest, Workshop& workshop);

}  // namespace jit::passes
