#pragma once

#include <string>

#include "compiler/ir/program.h"
#include "compiler/target.h"

namespace jit::codegen::cpu {

/// How far down to take a program.
enum class Form : std::uint8_t { mlir, llvm, assembly, object };

/// A program as text, or as the bytes of an object file.
std::string generate(const ir::Program& program, const compiler::Target& target, Form form);

}  // namespace jit::codegen::cpu
