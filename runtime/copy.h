#pragma once

#include "runtime/executable.h"

namespace jit::runtime {

/// The same elements in memory of their own. Threads share a large copy.
Tensor copied(const Tensor& source, const Site& caller);

}  // namespace jit::runtime
