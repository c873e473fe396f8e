#pragma once

#include "compiler/passes/workshop.h"

namespace jit::passes {

/// A scatter writes one element at a time, but its indices and updates can be computed in vectors.
/// This cuts a long, tiled one into blocks, and has each compute those into scratch space first.
/// Any other nest comes back as it is.
std::vector<ir::Statement> stage_scatter(ir::Nest nest, Workshop& workshop);

}  // namespace jit::passes
