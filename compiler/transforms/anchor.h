// Reverse mode transposes only what follows from a tangent of its inputs. A collective's tangent
// may follow from none on one rank, while other ranks wait for its transpose. So every such tangent
// is made to follow from one that is sure to be transposed, the anchor.
#pragma once

#include "compiler/primitives/region_rules.h"

namespace jit::transforms {

/// The tangents of a collective's or a custom function's operands, each tied to `anchor`.
ir::Values anchored(ir::Values tangents, const ir::Node& node, const ir::Values& x,
                    ir::Value anchor);

/// A region's derivative, in whose bodies the tangent of the last parameter is an anchor.
primitives::Duals anchored_jvp(const primitives::RegionCall& call, const ir::Values& tangents,
                               ir::Value anchor);

}  // namespace jit::transforms
