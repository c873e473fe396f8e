#pragma once

#include "compiler/ir/program.h"

namespace jit::passes {

/// Joins neighbouring collectives of one group that are independent, so that they are sent
/// together. The last of a run holds on to the memory of all.
void join_exchanges(ir::Program& program);

}  // namespace jit::passes
