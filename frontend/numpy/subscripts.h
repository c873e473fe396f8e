// The language of `einsum`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/array_access.h"

namespace jit::frontend {

/// Labels are numbers: first the letters in the order of their codes, and then the axes that an
/// ellipsis stands for.
inline constexpr int letter_count = 52;
inline constexpr int label_count = letter_count + max_rank;

/// A label for each axis of each operand, and of the result.
struct Subscripts {
  std::vector<ir::Axes> operands;
  ir::Axes result;
};

/// Reads `text` for operands of these ranks. Throws `shape_error` if it is malformed, or does not
/// suit them.
Subscripts parse_subscripts(std::string_view text, std::span<const int> ranks, const Site& site);

/// "label 'i'", or "an axis of the ellipsis".
std::string describe_label(int label);

}  // namespace jit::frontend
