// Linear algebra for the interpreter, by the textbook and in extended precision.
#pragma once

#include "compiler/ir/graph.h"
#include "tests/support/data.h"

namespace tests {

/// Fills `y` with a `solve`, `linalg` or `library` node's values, unrounded, and with the slack
/// that the matrices' condition allows. Of decompositions it knows only Cholesky's.
void reference_matrices(const jit::ir::Node& node, const std::vector<const Data*>& x, Data& y);

}  // namespace tests
