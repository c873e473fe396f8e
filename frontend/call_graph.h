#pragma once

#include "frontend/trace.h"

namespace jit::frontend {

/// Applies a graph to arrays. Under a trace it is inlined. Otherwise it is run: its constants
/// become arguments, so that code compiled for a graph of the same structure serves again.
Arrays call_graph(const ir::Graph& graph, const Arrays& arguments, const Site& site);

}  // namespace jit::frontend
