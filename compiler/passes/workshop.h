#pragma once

#include "compiler/ir/program.h"
#include "compiler/passes/nest_edits.h"
#include "compiler/target.h"

namespace jit::passes {

/// What scheduling one kernel draws on.
struct Workshop {
  ir::Program& program;  ///< receives new buffers
  const compiler::Target& target;
  AxisNames names{};
};

}  // namespace jit::passes
