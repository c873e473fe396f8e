#pragma once

#include <span>
#include <string_view>

#include "compiler/ir/kernel.h"

namespace jit::passes {

/// The nests, in order, of a root that shares its loops with no other: a long concatenation, an
/// update, a scatter, a running total, a sort, a carry or a check. A step that works on buffers has
/// none.
std::vector<ir::Nest> solitary_nests(const ir::Graph& graph,
                                     std::span<const std::string_view> roots, ir::NodeId id);

}  // namespace jit::passes
