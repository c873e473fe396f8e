#pragma once

#include "compiler/ir/graph.h"

namespace jit::transforms {

struct Batched {
  /// Batched parameters and outputs have a new first axis; the others keep their types.
  ir::Graph graph;
  ir::Mask batched_outputs;
};

/// Maps `graph` over a new axis of length `size` in the parameters that `batched` marks. Work that
/// depends on none of them is still done once. The outputs that `forced` marks get the axis anyway.
Batched vmap(const ir::Graph& graph, const ir::Mask& batched, const ir::Dim& size,
             const ir::Mask& forced = {});

}  // namespace jit::transforms
