#pragma once

#include "compiler/ir/program.h"
#include "compiler/target.h"

namespace jit::passes {

/// The passes from graph to graph. They come after every transform.
ir::Graph optimize(const ir::Graph& graph, const compiler::Target& target);

/// The passes from an optimized graph to kernels, in `plan_kernels.cpp`.
ir::Program plan_kernels(const ir::Graph& graph, const compiler::Target& target,
                         const ir::Arguments& arguments = {});

}  // namespace jit::passes
