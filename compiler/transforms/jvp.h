#pragma once

#include <map>

#include "compiler/ir/graph.h"

namespace jit::transforms {

struct Jvp {
  /// (parameters..., a tangent for each active one...) -> (outputs..., a tangent for each active
  /// one...)
  ir::Graph graph;
  /// The outputs whose tangent is not known to be zero.
  ir::Mask active_outputs;
};

/// For some nodes, a parameter that holds the node's value already.
using SavedValues = std::map<ir::NodeId, ir::NodeId>;

/// Forward-mode differentiation in the parameters that `active` marks, which must be inexact. The
/// outputs that `forced` marks get a tangent even if it is zero.
Jvp jvp(const ir::Graph& graph, const ir::Mask& active, const ir::Mask& forced = {},
        const SavedValues& saved = {});

}  // namespace jit::transforms
