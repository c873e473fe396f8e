#pragma once

#include <string>

#include "compiler/codegen/statement_emitter.h"

namespace jit::codegen::cpu {

/// Emits the loops of a kernel whose steps threads share. Each becomes a function of its own, with
/// a name that starts with `name`. To be called at the start of the kernel's function.
LoopSharer loop_sharer(const Scope& scope, const ir::Kernel& kernel, Code host, std::string name);

}  // namespace jit::codegen::cpu
