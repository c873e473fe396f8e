// Graphs from files, and text to them.
#pragma once

#include "compiler/ir/parser.h"
#include "tools/commands.h"

namespace jit::tools {

/// What messages call a path, which may be "-".
std::string display_name(const std::string& path);

ir::Parsed read_graph(const std::string& path, ir::Unlocated unlocated);

/// The position of a parameter, whose name may have its '%'.
std::size_t parameter_named(std::string_view name, const Words& names, const runtime::Site& site);

/// Writes to standard output if `path` is empty or "-". A file is replaced only as a whole.
void write_text(const std::string& path, std::string_view text);

}  // namespace jit::tools
