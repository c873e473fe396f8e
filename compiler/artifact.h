#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/ir/graph.h"
#include "runtime/executable.h"

namespace jit::compiler {

/// All that a compilation makes, before any of it is loaded. This is what the disk cache holds.
struct Artifact {
  std::string object;
  std::string ptx;
  std::string entry_name;          ///< for debuggers
  runtime::Executable executable;  ///< with no code yet, and its constants where the graph's are
};

/// Constants and locations are not stored, but found again in the graph. So there is nothing to
/// store if passes made one of their own.
std::optional<std::string> to_bytes(const Artifact& artifact, const ir::Graph& graph);

/// `bytes` must be intact, and for a graph that has the same `cache_key`.
Artifact from_bytes(std::string_view bytes, const ir::Graph& graph);

}  // namespace jit::compiler
