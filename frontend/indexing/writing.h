#pragma once

#include "frontend/indexing/index_plan.h"

namespace jit::frontend {

/// Replaces the selected elements of `x` by `values`, or by what `combiner` makes of both. It
/// happens in `x`'s memory if nothing else refers to that. If it throws, `x` is as it was.
void write(const Site& site, array& x, IndexEntries entries, array values,
           std::optional<ir::Op> combiner = std::nullopt, bounds mode = bounds::check);

/// For an expression that is one mask among whole axes: the mask, shaped to broadcast against `x`,
/// provided that `values` does not vary among the elements that it picks. `where` can then do the
/// write, whose shapes do not depend on the mask's elements.
std::optional<array> mask_for_where(const Site& site, const array& x, IndexEntries entries,
                                    const array& values);

/// `values` as NumPy converts what is assigned to an array of dtype `type`.
array as_assigned(const Site& site, const array& values, dtype type);

}  // namespace jit::frontend
