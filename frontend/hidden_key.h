// The state behind `random::rand` and its kin. A traced function that draws from it takes a key as
// one more argument, so each call gets fresh numbers.
#pragma once

#include "frontend/array_access.h"

namespace jit::frontend {

/// A key that has not been given out before.
array next_hidden_key(const Site& site);

/// Throws `trace_error` under a trace, where it would take effect once and not at each call.
void seed_hidden_key(std::int64_t seed, const Site& site);

}  // namespace jit::frontend
