#pragma once

#include "frontend/indexing/index_plan.h"

namespace jit::frontend {

/// `x` with a write through index arrays, in `x`'s own memory if nothing else refers to that.
/// `values` has `x`'s dtype, and is seen in the shape `aligned`, which has the selection's rank.
array scattered(const Site& site, const array& x, const IndexPlan& plan, const array& values,
                const ir::Shape& aligned, std::optional<ir::Op> combiner, bounds mode);

}  // namespace jit::frontend
