#pragma once

#include "frontend/indexing/index_plan.h"

namespace jit::frontend {

/// `x(entries...)`. With `bounds::fill`, `fill` is what an index out of range gives.
array read(const Site& site, const array& x, IndexEntries entries, bounds mode = bounds::check,
           const std::optional<array>& fill = std::nullopt);

}  // namespace jit::frontend
