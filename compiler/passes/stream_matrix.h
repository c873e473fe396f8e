#pragma once

#include <optional>

#include "compiler/passes/workshop.h"

namespace jit::passes {

struct StreamedProduct {
  ir::Kernel chunks;
  ir::Nest total;  ///< adds up the chunks and runs the epilogue; it is not scheduled
};

/// Schedules a few rows times a large row-major matrix, which is as fast as that can be read. A
/// task takes whole rows of the matrix, in bands narrow enough for a prefetcher to follow. None for
/// any other nest.
std::optional<StreamedProduct> stream_matrix(const ir::Nest& nest, Workshop& workshop);

}  // namespace jit::passes
