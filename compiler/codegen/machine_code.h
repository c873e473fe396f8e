#pragma once

#include "compiler/codegen/backend.h"

namespace llvm {
class Module;
}

namespace jit::codegen {

/// Optimises a module and gives it in a form from `Form::llvm` on.
std::string generate_from_llvm(llvm::Module& module, const compiler::Target& target, Form form);

/// Whether code for a CPU may use a feature, by LLVM's name for it.
bool may_use(const compiler::Target& target, std::string_view feature);

}  // namespace jit::codegen
