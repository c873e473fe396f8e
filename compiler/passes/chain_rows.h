// Whether nests can go through the same rows together, and how many rows they should take at once.
#pragma once

#include <optional>
#include <set>

#include "compiler/passes/chain.h"

namespace jit::passes {

using Nests = std::vector<const ir::Nest*>;

template <class Visit>
void for_each_access(const Nests& nests, const Visit& visit) {
  for (const ir::Nest* nest : nests) {
    for (const ir::Instruction& instruction : nest->body) {
      if (instruction.is_access()) visit(*nest, instruction);
    }
  }
}

std::set<ir::BufferId> written_by(const Nests& nests);

/// Whether the nests have the same rows, and each row needs only that row of what they write.
bool work_by_rows(const Nests& nests, std::size_t row_axes, const ir::Program& program);

/// A nest that reduces over rows, as one that only goes through them: what it reads and writes
/// while it does so must stay in the row, like any other nest's accesses.
struct RowReduction {
  std::size_t axis;
  ir::Nest by_rows;
  std::set<ir::BufferId> results;
};

std::optional<RowReduction> as_row_reduction(const ir::Nest& nest);

/// A matmul whose shared operand is large would read it again for every tile. That is the lesser
/// evil only if the operand is thin, and so far smaller than the rows that go through it.
bool rereads_too_much(const ir::Nest& nest, const compiler::Target& target);

/// Chooses a chain's rows and its tile. False if tiles would leave threads without work.
bool choose_rows(const Nests& nests, bool reduces_rows, const ir::Program& program,
                 const compiler::Target& target, Chain& chain);

}  // namespace jit::passes
