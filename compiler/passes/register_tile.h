#pragma once

#include "compiler/ir/kernel.h"
#include "compiler/target.h"

namespace jit::passes {

/// Chooses, by cost, the axis that fills the vector lanes and how far each axis is unrolled.
void choose_register_tile(ir::Nest& nest, const compiler::Target& target);

}  // namespace jit::passes
