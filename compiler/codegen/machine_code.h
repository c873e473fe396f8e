#pragma once

#include "compiler/codegen/backend.h"

namespace llvm {
class Module;
}

namespace jit::codegen {

/// Optimises a module and gives it in a form from `Form::llvm` on. Not thread-safe.
std::string generate_from_llvm(llvm::Module& module, const compiler::Target& target, Form form);

}  // namespace jit::codegen
