// Values that the host needs now, because a shape depends on them.
#pragma once

#include <optional>

#include "frontend/array_access.h"

namespace jit::frontend {

/// `x` with its elements in memory. A traced array is computed if it depends only on constants.
std::optional<array> try_known(const array& x, const Site& site);

}  // namespace jit::frontend
