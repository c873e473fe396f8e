#pragma once

#include <vector>

#include "compiler/passes/fuse.h"
#include "compiler/target.h"

namespace jit::passes {

/// Stages that run one after the other. If there are several, each is one nest, and they work row
/// by row: a row, which is a point of their first `row_axes` axes, needs only the same row of the
/// nests before. They can then run as one kernel over a tile of rows that stays in cache. On a CPU,
/// a nest may also reduce over the rows, if no later one needs its result.
struct Chain {
  std::vector<Stage> stages;
  std::size_t row_axes = 0;
  ir::Dim tile;                        ///< how many steps of the last row axis are taken together
  std::vector<ir::BufferId> internal;  ///< needed by no other chain, so a tile of each is enough
};

/// Puts stages in an order to run them in, steps in their own order, and forms chains on the way.
std::vector<Chain> form_chains(std::vector<Stage> stages, const ir::Program& program,
                               const compiler::Target& target);

}  // namespace jit::passes
