#pragma once

#include <string>

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// How far down to take a module. A GPU's assembly is PTX, and it has no object files.
enum class Form : std::uint8_t { mlir, llvm, assembly, object };

/// What `emit` builds, as text or as the bytes of an object file. With an `entry_name`, the entry
/// point is called that, and is hidden from other shared libraries.
std::string generate(const compiler::Target& target, Form form,
                     const std::function<void(CodeBuilder&)>& emit,
                     std::string_view entry_name = {});

}  // namespace jit::codegen
