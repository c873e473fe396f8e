#pragma once

#include "tests/support/reference_node.h"

namespace tests {

/// A node that takes or gives complex numbers. Their infinities and NaNs are moved and added, but
/// not bounded through a product or a function: `tests/frontend` has those.
Data reference_complex(const ir::Node& node, const Operands& x, const Sizes& sizes,
                       Precision precision);

}  // namespace tests
