// The order in which `einsum` multiplies its operands, two at a time.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "frontend/numpy/subscripts.h"

namespace jit::frontend {

using LabelSet = std::bitset<label_count>;
using LabelSizes = std::array<std::int64_t, label_count>;

/// One product. The operands are numbered first, and each step's result takes the next number.
struct ContractionStep {
  int left;
  int right;
  LabelSet kept;  ///< the labels that the result or a later step needs
};

/// Up to so many operands, no order has fewer multiplications than the one chosen.
inline constexpr int most_optimal_operands = 8;

/// Steps that leave one array. Beyond `most_optimal_operands`, the first steps are chosen greedily.
/// Every label is in two operands or more, or in the result.
std::vector<ContractionStep> contraction_order(std::span<const LabelSet> operands,
                                               const LabelSet& result, const LabelSizes& sizes);

}  // namespace jit::frontend
