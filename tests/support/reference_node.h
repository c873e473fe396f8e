#pragma once

#include "tests/support/interpreter.h"

namespace tests {

using Operands = std::vector<const Data*>;

/// The value of a node that is no region.
Data reference_node(const ir::Node& node, const Operands& x, const Sizes& sizes,
                    Precision precision);

}  // namespace tests
