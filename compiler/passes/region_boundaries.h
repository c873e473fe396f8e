#pragma once

#include "compiler/ir/region.h"

namespace jit::passes {

/// Moves work across the boundary of each of a graph's own regions, to the side where it is
/// cheaper. Fills, broadcasts and iotas go in, where they need no memory. Then `tidy` simplifies
/// the bodies, and what no step of a loop changes comes out.
ir::Graph move_across_boundaries(const ir::Graph& graph, const ir::Pass& tidy);

}  // namespace jit::passes
