#pragma once

#include "runtime/collective.h"
#include "runtime/distributed/roll_call.h"

namespace jit::runtime {

/// Runs parts, which the ranks have agreed on, as MPI's own collectives.
void exchange_large_parts(std::span<const Part* const> parts, const RollCall& roll);

}  // namespace jit::runtime
