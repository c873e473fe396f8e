#pragma once

#include "frontend/trace.h"
#include "runtime/cache.h"
#include "runtime/executable.h"

namespace jit::frontend {

/// Gives a graph's code for the chosen device.
using Code = std::function<const runtime::Executable&()>;

/// The code for a graph that has no constants, compiled once for each structure and device.
runtime::Pin<runtime::Executable> executable_for(const ir::Graph& graph, const Context& context,
                                                 const Site& site);

/// Applies a graph to arrays. Under a trace it is inlined. Otherwise it is run, as `compiled` if
/// that is given. If not, its constants become arguments, so that code compiled for a graph of the
/// same structure serves again. The arguments give any symbolic sizes their values.
Arrays call_graph(const ir::Graph& graph, const Arrays& arguments, const Site& site,
                  const Context& context = {}, const Code& compiled = nullptr);

/// The same for a traced function, whose results keep their weakness.
Arrays call_closure(const Closure& closure, const Arrays& arguments, const Site& site,
                    const Code& compiled = nullptr);

/// Runs `body` in the current trace. With none, traces it, and runs the result.
Arrays in_a_trace(const Site& site, const std::function<Arrays(Trace&)>& body);

}  // namespace jit::frontend
