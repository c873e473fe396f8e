#include <jit/sorting.h>

#include <jit/creation.h>
#include <jit/cumulative.h>
#include <jit/elementwise.h>
#include <jit/indexing.h>
#include <jit/manipulation.h>

#include "frontend/composite.h"

namespace jit {
namespace {

using namespace frontend;

/// The runs of equal elements in a sorted vector.
struct Runs {
  explicit Runs(array elements, bool nans_are_equal = false) : sorted(std::move(elements)) {
    const array before = sorted(slice(-1));
    array differs = sorted(slice(1, none)) != before;
    if (nans_are_equal) differs &= before == before;  // only NaNs follow a NaN
    is_first = concatenate({ones(minimum(sorted.dim(0), 1), bool_), differs});
    starts = flatnonzero(is_first);
  }

  [[nodiscard]] array values() const { return sorted(starts); }
  [[nodiscard]] array counts() const {
    return diff(starts, 1, 0, none, full({}, sorted.dim(0), int64));
  }

  array sorted;
  array is_first;
  array starts;
};

unique_all_result everything_about(const array& x) {
  const array flat = ravel(x);
  const array order = argsort(flat);
  const Runs runs(flat(order));
  const array inverse = zeros_like(order).at(order).set(cumsum(runs.is_first) - 1);
  return {runs.values(), order(runs.starts), inverse.reshape(x.shape()), runs.counts()};
}

}  // namespace

array unique(const operand& x) {
  const Composite call("unique", x);
  return Runs(sort(x, none), true).values();
}

array unique_values(const operand& x) {
  const Composite call("unique_values", x);
  return Runs(sort(x, none)).values();
}

unique_counts_result unique_counts(const operand& x) {
  const Composite call("unique_counts", x);
  const Runs runs(sort(x, none));
  return {runs.values(), runs.counts()};
}

unique_inverse_result unique_inverse(const operand& x) {
  const Composite call("unique_inverse", x);
  const unique_all_result all = everything_about(call.input(x));
  return {all.values, all.inverse_indices};
}

unique_all_result unique_all(const operand& x) {
  const Composite call("unique_all", x);
  return everything_about(call.input(x));
}

}  // namespace jit
