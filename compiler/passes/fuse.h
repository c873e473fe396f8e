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
  /// Along each axis of that first nest, the first position and the count of a large box that the
  /// next nest writes over anyway.
  std::vector<std::pair<ir::Dim, ir::Dim>> hole;
  /// In a chain, the nest reduces over the rows: this axis, and any others of them after it.
  std::optional<std::size_t> reduced_rows;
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
