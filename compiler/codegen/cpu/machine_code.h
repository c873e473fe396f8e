#pragma once

#include "compiler/codegen/cpu/backend.h"

namespace llvm {
class Module;
}

namespace jit::codegen::cpu {

/// Optimises a module and gives it in a form from `Form::llvm` on. Not thread-safe.
std::string generate_from_llvm(llvm::Module& module, const compiler::Target& target, Form form);

/// Registers LLVM's x86 and AArch64 back ends, once.
void initialize_llvm();

}  // namespace jit::codegen::cpu
