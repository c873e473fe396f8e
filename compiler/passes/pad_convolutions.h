#pragma once

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Gives the input of each convolution the zeros that its windows reach, so that the sum's loads
/// need no guards. Whatever computes the input writes them along with it.
ir::Graph pad_convolutions(const ir::Graph& graph);

}  // namespace jit::passes
