#pragma once

#include "compiler/ir/program.h"
#include "frontend/trace.h"

namespace jit::frontend {

/// A graph, made ready to compile for `invoke`.
struct Callable {
  /// With `overwrites`, it may write over any argument, and otherwise only over its variables.
  Callable(const ir::Graph& traced, const Context& context, bool overwrites);

  ir::Graph graph;
  ir::Arguments arguments;
};

/// `graph`, starting with an `assign` of the first value of each variable that it writes.
ir::Graph with_opening_assignments(const ir::Graph& graph, const Context& context);

}  // namespace jit::frontend
