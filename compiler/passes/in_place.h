#pragma once

#include "compiler/passes/chain.h"

namespace jit::passes {

/// Drops the copy that an update, a scatter or a carry starts with, and writes into the array
/// itself, wherever nothing is still to read that array. It must be a temporary, or a writable
/// argument. An output that replaces an argument goes into its memory too, if that harms no read of
/// it, and on a CPU any array into that of a temporary which it is the last to read.
void overwrite_in_place(std::vector<Chain>& chains, ir::Program& program,
                        const ir::Arguments& arguments, const compiler::Target& target);

}  // namespace jit::passes
