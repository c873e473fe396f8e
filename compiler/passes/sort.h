#pragma once

#include "compiler/passes/workshop.h"

namespace jit::passes {

/// Expands a nest that `is_sort` into a stable sort, with a task for each row. It is made of
/// ordinary nests, so it needs no library and no code of its own in a back end.
ir::Kernel sort_kernel(const ir::Nest& keys, Workshop& workshop);

}  // namespace jit::passes
