#pragma once

#include "compiler/codegen/code_builder.h"
#include "compiler/ir/program.h"

namespace jit::codegen::cpu {

/// Emits a function for each distinct kernel, and the entry point that runs the steps in order.
void emit_program(CodeBuilder& builder, const ir::Program& program);

}  // namespace jit::codegen::cpu
