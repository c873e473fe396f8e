// Ahead-of-time compilation: graphs go in, and a C header and a static library come out.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/ir/graph.h"
#include "compiler/target.h"

namespace jit::aot {

/// A graph to export. Its symbolic sizes are the C function's first parameters.
struct Function {
  std::string name;  ///< a C identifier
  ir::Graph graph;
  /// What the header calls the graph's parameters and outputs. Any text will do, and names that are
  /// left out or empty are made up.
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  std::string summary{};  ///< for the header
};

/// The target whose code runs on nearly every processor of this machine's architecture.
compiler::Target portable_target();

/// Writes `folder/NAME.h` and `folder/libNAME.a`, and makes the folder if need be. `name` is a C
/// identifier. Throws `error` for a bad name and `io_error` if a file cannot be written.
void write_library(const std::string& name, const std::vector<Function>& functions,
                   const compiler::Target& target, const std::filesystem::path& folder);

}  // namespace jit::aot
