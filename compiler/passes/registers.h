#pragma once

#include "compiler/ir/program.h"
#include "compiler/target.h"

namespace jit::passes {

/// Fits the program of a body for running many times over. Its tiny nests become straight-line code
/// inside the loop, and its small temporaries become local, so that small state never leaves
/// registers.
void keep_in_registers(ir::Program& body, const compiler::Target& target);

}  // namespace jit::passes
