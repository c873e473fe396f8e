#pragma once

#include <functional>

#include "frontend/indexing/index_plan.h"

namespace jit::frontend {

/// Replaces the selected elements of `x` by `values`, or by what `combiner` makes of both. It
/// happens in `x`'s memory if nothing else refers to that. If it throws, `x` is as it was.
void write(const Site& site, array& x, IndexEntries entries, array values,
           std::optional<ir::Op> combiner = std::nullopt, bounds mode = bounds::check);

/// The same for `x.at(...).add(values)` and its kin, which also subtract, and refuse values of a
/// higher kind than `x`.
void combine(const Site& site, array& x, IndexEntries entries, const operand& values,
             ir::Op combiner, bounds mode = bounds::check);

/// Writes through a mask by `where`, whose shapes do not depend on the mask's elements. `replace`
/// makes the new elements from the old and `values`. False, and nothing done, unless there is one
/// mask, no index array, and the same value for every element that the mask picks.
bool write_by_where(const Site& site, array& x, IndexEntries entries, const array& values,
                    const std::function<array(array old, const array& values)>& replace);

/// `values` as NumPy converts what is assigned to an array of dtype `type`.
array as_assigned(const Site& site, const array& values, dtype type);

}  // namespace jit::frontend
