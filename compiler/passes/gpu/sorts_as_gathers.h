#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes::gpu {

/// A GPU sorts by finding each key's place, and so has the positions anyway.
ir::Graph sorts_as_gathers(const ir::Graph& graph);

}  // namespace jit::passes::gpu
