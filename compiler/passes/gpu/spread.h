// Sharing a nest among threads. Its axes give way to expressions in the thread's number, so what is
// left is an ordinary, small nest that one thread runs, and the CPU's emitter serves for it.
#pragma once

#include "compiler/passes/gpu/workshop.h"

namespace jit::passes::gpu {

/// Neighbouring threads of a block that work on one nest together.
struct Crew {
  ir::Dim member;  ///< a thread's number among them
  int size;
  bool has_grid;  ///< rounds are blocks, and not the steps of a loop
};

/// A whole block.
Crew block_crew(const Workshop& workshop);

struct Spread {
  std::vector<ir::Axis> rounds;  ///< outermost first
  ir::Nest nest;                 ///< what one thread does in one round
  /// If several blocks share each reduction: the nest that is to combine their results.
  std::optional<ir::Nest> total{};
};

/// Neighbouring threads get neighbouring elements, in the widest vectors that are aligned.
Spread spread(ir::Nest nest, const Crew& crew, Workshop& workshop);

}  // namespace jit::passes::gpu
