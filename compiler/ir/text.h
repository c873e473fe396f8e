#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace jit::ir {

enum class Locations : bool { omit, show };

/// The graph as text, a node to a line:
///
///     graph(%0: float32[2, 3]) {
///       %1: float32[2] = reduce %0 {add, axes=[1]}  # main.cpp:7
///       return %1
///     }
std::string to_text(const Graph& graph, Locations locations = Locations::show);

/// What comes before a region's operand or result.
std::string role_text(Role role);

/// What comes after its operands.
std::string region_attributes(Op op, const Region& region);

/// "main.cpp:7"
std::string short_text(const Location& location);

}  // namespace jit::ir
