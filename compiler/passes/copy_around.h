#pragma once

#include "compiler/passes/chain.h"

namespace jit::passes {

/// An update that could not be made in place starts with a copy. If it then writes over most of
/// that, as a stencil does, only the rest is copied.
std::vector<Chain> copy_around_updates(std::vector<Chain> chains, const compiler::Target& target);

}  // namespace jit::passes
