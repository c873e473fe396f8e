#pragma once

#include "compiler/passes/script.h"
#include "compiler/passes/workshop.h"

namespace jit::passes {

/// One row of keys of 32 or 64 bits, none of them a NaN. Keys that compare equal count as the same.
struct NetworkRow {
  ir::Nest source;  ///< over one axis; it computes `key`
  ir::InstructionId key;
  /// Stores the key that belongs at a position.
  std::function<void(Script&, ir::InstructionId key, const ir::Dim& position)> deliver;
};

/// 1 if a row is long enough for threads to share its sort, and otherwise 0.
ir::Dim is_worth_sharing(const ir::Dim& length, dtype key);

/// Sorts a row with minima and maxima of whole vectors. Threads share it unless `shares` is 0.
std::vector<ir::Statement> sort_by_network(const NetworkRow& row, const ir::Dim& shares,
                                           Workshop& workshop);

}  // namespace jit::passes
