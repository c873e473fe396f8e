#pragma once

#include <string_view>

#include "compiler/codegen/code_builder.h"
#include "compiler/ir/program.h"

namespace jit::codegen::cpu {

/// The one exported symbol, a `runtime::EntryFunction`.
inline constexpr std::string_view entry_symbol = "arrayjit_entry";

/// Emits a function for each distinct kernel, and the entry point that runs the steps in order.
void emit_program(CodeBuilder& builder, const ir::Program& program);

}  // namespace jit::codegen::cpu
