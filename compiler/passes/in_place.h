#pragma once

#include "compiler/passes/chain.h"

namespace jit::passes {

/// Drops the copy that an update, a scatter or a carry starts with, and writes into the array
/// itself, wherever nothing is still to read that array. It must be a temporary, or a writable
/// argument. An output that replaces an argument goes into its memory too, if that harms no read of
/// it.
void overwrite_in_place(std::vector<Chain>& chains, ir::Program& program,
                        const ir::Arguments& arguments);

}  // namespace jit::passes
