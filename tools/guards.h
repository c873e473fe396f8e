#pragma once

#include "tools/sizes.h"

namespace jit::tools {

/// `graph`, made safe to run. With symbolic sizes, types cannot tell whether a window is inside its
/// array. The front end sees to that as it traces, but a text may say anything. This throws where
/// the known sizes are wrong for a node, or so large that offsets would overflow, and adds a
/// requirement wherever only running can tell.
ir::Graph guarded(const ir::Graph& graph, const KnownSizes& known);

}  // namespace jit::tools
