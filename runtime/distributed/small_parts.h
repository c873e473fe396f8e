#pragma once

#include "runtime/collective.h"
#include "runtime/distributed/roll_call.h"

namespace jit::runtime {

/// Computes a part whose operands have all come with the roll call, at `offset` in the payloads.
/// Sums go in the order of the ranks, so each gets the same bits.
void finish_small_part(const Part& part, const RollCall& roll, std::int64_t offset);

}  // namespace jit::runtime
