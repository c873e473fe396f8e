// Sorting, searching and sets. All use one order: NaNs come last whatever their sign, 0.0 and -0.0
// tie, and complex numbers go by their real and then their imaginary parts. Positions are int64.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <jit/array.h>
#include <jit/tree.h>

namespace jit {

/// The elements in order along an axis, or flattened if that is `none`; ties keep their order.
array sort(const operand& x, std::optional<int> axis = -1, bool descending = false);
/// The positions that `sort` takes its elements from.
array argsort(const operand& x, std::optional<int> axis = -1, bool descending = false);

struct top_k_result {
  array values;
  array indices;
};
JIT_TREE(top_k_result, values, indices);

/// The `k` greatest elements along an axis, NaNs and then the greatest first, and their positions.
top_k_result top_k(const operand& x, const dim& k, int axis = -1);

/// Which end of a run of equal elements a search finds.
enum class side : bool { left, right };

/// Where `values` would go in a vector that is sorted, or that the positions `sorter` would sort.
array searchsorted(const operand& sorted, const operand& values, side end = side::left,
                   const std::optional<array>& sorter = none);
/// The bin that each element is in, among monotonic edges that bins include on the left or `right`.
array digitize(const operand& x, const operand& bins, bool right = false);
/// Whether each element of `x` equals some element of `candidates`.
array isin(const operand& x, const operand& candidates);

// The sizes of the results below depend on the values of `x`, so if that is traced they are
// symbolic.

/// The positions of the nonzero elements, one to a row.
array argwhere(const operand& x);
/// Another name for `nonzero`.
std::vector<array> where(const operand& x);

struct unique_counts_result {
  array values;
  array counts;
};
JIT_TREE(unique_counts_result, values, counts);

struct unique_inverse_result {
  array values;
  array inverse_indices;
};
JIT_TREE(unique_inverse_result, values, inverse_indices);

struct unique_all_result {
  array values;
  array indices;
  array inverse_indices;
  array counts;
};
JIT_TREE(unique_all_result, values, indices, inverse_indices, counts);

/// The distinct elements in order, with one NaN for all.
array unique(const operand& x);
/// The distinct elements in order, with every NaN distinct.
array unique_values(const operand& x);
/// `unique_values`, and how often each occurs.
unique_counts_result unique_counts(const operand& x);
/// `unique_values`, and the positions among them that rebuild `x`.
unique_inverse_result unique_inverse(const operand& x);
/// All of those, and where each value first occurs in the flattened array.
unique_all_result unique_all(const operand& x);

}  // namespace jit
