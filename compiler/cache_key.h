#pragma once

#include <optional>

#include "compiler/ir/program.h"
#include "compiler/target.h"
#include "runtime/disk_cache.h"

namespace jit::compiler {

/// What stands for a compilation in the disk cache. It covers everything that passes and emitters
/// read. There is none if the library was linked without a build id.
std::optional<runtime::Digest> cache_key(const ir::Graph& graph, const Target& target,
                                         const ir::Arguments& arguments, bool has_clocks);

}  // namespace jit::compiler
