// Values for a graph's symbolic sizes.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"
#include "tools/commands.h"

namespace jit::tools {

/// By number. Those that are not known stay symbolic.
using KnownSizes = std::vector<std::optional<std::int64_t>>;

/// What `--size` says.
KnownSizes given_sizes(const ir::Graph& graph, const Words& assignments);

/// Those of the `assignments` that are to sizes of this graph.
Words assignments_for(const ir::Graph& graph, Words assignments);

/// `size` with those that are known put in.
ir::Dim with_known(const ir::Dim& size, const KnownSizes& known);

/// `graph` for these sizes. The others are numbered anew.
ir::Graph specialized(const ir::Graph& graph, const KnownSizes& known);

}  // namespace jit::tools
