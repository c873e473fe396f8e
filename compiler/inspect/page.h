#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/compile.h"

namespace jit::inspect {

/// One HTML page that needs no other file: the graph with its kernels, every stage beside the
/// user's source, the reasons against fusions, and the memory plan. Source files are read from the
/// paths that the graph's locations give. Symbolic sizes are first drawn at the values `sizes`, if
/// there are any. Throws `io_error` if Graphviz is not installed.
std::string to_html(const compiler::Lowered& lowered, std::string_view title,
                    std::span<const std::int64_t> sizes = {});

}  // namespace jit::inspect
