#pragma once

#include "compiler/ir/program.h"

namespace jit::passes {

/// Gives every temporary an offset in one workspace, reusing the memory of those that have died,
/// and every scratch buffer an offset in its kernel's scratch space.
void plan_memory(ir::Program& program);

}  // namespace jit::passes
