// Batching rules for regions whose elements go different ways.
//
// A body runs for all the elements, if any needs it. One that does not need it computes on the
// inputs of one that does, and its results are dropped. So it cannot loop forever, fail a check or
// put a NaN into a gradient, and no mask has to reach the nodes inside.
#pragma once

#include "compiler/primitives/region_rules.h"

namespace jit::primitives {

BatchedValues divergent_cond(const RegionCall& call, const Mask& batched);
BatchedValues divergent_while(const RegionCall& call, const Mask& batched, const Dim& size);

/// Its scans take as many steps as the longest element needs, and the others sit the rest out.
BatchedValues divergent_recompute(const RegionCall& call, const Mask& batched, const Dim& size);

}  // namespace jit::primitives
