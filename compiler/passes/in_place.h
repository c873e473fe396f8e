#pragma once

#include "compiler/passes/chain.h"

namespace jit::passes {

/// Drops the copy that an update or a scatter starts with, and writes into the array itself,
/// wherever nothing is still to read that array. It must be a temporary, or a writable argument.
void overwrite_in_place(std::vector<Chain>& chains, ir::Program& program, ir::Arguments arguments);

}  // namespace jit::passes
