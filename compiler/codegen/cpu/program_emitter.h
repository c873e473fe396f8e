#pragma once

#include "compiler/codegen/code_builder.h"
#include "compiler/ir/program.h"

namespace jit::codegen {
class Clocks;
}

namespace jit::codegen::cpu {

/// A workspace of a constant size up to this is on the entry point's stack.
inline constexpr std::int64_t largest_stack_workspace = 16 << 10;

/// Emits a function for each distinct kernel, and the entry point that runs the steps in order.
void emit_program(CodeBuilder& builder, const ir::Program& program, Clocks* clocks = nullptr);

}  // namespace jit::codegen::cpu
