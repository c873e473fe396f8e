#pragma once

#include "tests/support/reference_node.h"

namespace tests {

/// Fills `y` with the values of a reduction, a matmul or a convolution.
void reference_reduction(const ir::Node& node, const Operands& x, const Sizes& sizes,
                         Precision precision, Data& y);

}  // namespace tests
