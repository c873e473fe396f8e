#pragma once

#include "compiler/ir/graph.h"

namespace jit::transforms {

struct Jvp {
  /// (parameters..., a tangent for each active one...) -> (outputs..., a tangent for each active
  /// one...)
  ir::Graph graph;
  /// The outputs whose tangent is not known to be zero.
  ir::Mask active_outputs;
};

/// Forward-mode differentiation in the parameters that `active` marks, which must be inexact.
Jvp jvp(const ir::Graph& graph, const ir::Mask& active);

}  // namespace jit::transforms
