#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/program.h"

namespace jit::passes {

/// Loops that have to run together and in order, and the step that follows them, if any.
struct Stage {
  std::vector<ir::Nest> nests;
  std::optional<ir::Step> step;  ///< these keep their order; a control has no bodies yet
  /// The buffer that the first nest merely copies, for the others to write over.
  std::optional<ir::BufferId> copied;
};

struct Fused {
  ir::Program program;        ///< its buffers, constants and outputs; no steps yet
  std::vector<Stage> stages;  ///< by their first node, which is not yet an order to run them in
};

/// Gathers the roots of a simplified graph into as few loop nests as dependences allow: a root with
/// those that it reads element by element, a reduction or matmul with its epilogue, and siblings
/// that read the same array. If a library is to make the large matmuls, what follows one fuses with
/// its own readers instead.
Fused fuse(const ir::Graph& graph, bool has_library);

}  // namespace jit::passes
