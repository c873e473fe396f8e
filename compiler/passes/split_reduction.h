#pragma once

#include <optional>

#include "compiler/passes/workshop.h"

namespace jit::passes {

/// A reduction in two steps.
struct SplitReduction {
  ir::Axis chunks;
  ir::Nest partial;  ///< reduces the chunk that `chunks` is at
  ir::Nest total;    ///< combines the chunks' results and runs the epilogue
};

/// Cuts a large reduction into chunks where its kept axes alone would share it badly among threads.
/// The chunks follow from the shape, so the result does not depend on the number of threads.
std::optional<SplitReduction> split_reduction(const ir::Nest& nest, Workshop& workshop);

/// Likewise for a wide matmul whose result is too small to cut up, but whose sum is long.
std::optional<SplitReduction> split_deep_product(const ir::Nest& nest, Workshop& workshop);

/// The two steps for a nest that reduces, or is going to, only the chunk that `chunks` is at.
SplitReduction in_chunks(const ir::Nest& nest, const ir::Axis& chunks, Workshop& workshop);

}  // namespace jit::passes
