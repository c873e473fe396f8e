#pragma once

#include "compiler/ir/graph.h"

namespace jit::primitives {

/// Whether a region only says how to differentiate, or how else to run, what it computes.
constexpr bool is_marker(ir::Op op) {
  return op == ir::Op::checkpoint || op == ir::Op::mapped || ir::is_custom(op);
}

/// What a marker computes, as a graph from its operands to its results.
ir::Graph meaning_of(const ir::Node& marker);

}  // namespace jit::primitives
