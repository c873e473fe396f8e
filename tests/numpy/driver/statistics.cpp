#include "table.h"

#define QUANTILE(name) FUNCTION(name, operand, operand, axes, jit::quantile_method, reduced_axes)

namespace driver {

READS(jit::side) { return enumerator<jit::side>(argument, {"left", "right"}); }

READS(jit::quantile_method) {
  return enumerator<jit::quantile_method>(argument,
                                          {"linear", "lower", "higher", "nearest", "midpoint"});
}

READS(jit::bin_range) {
  const auto ends = Reader<std::vector<double>>::read(argument);
  return ends ? jit::bin_range(ends->at(0), ends->at(1)) : jit::bin_range(jit::none);
}

Table statistics_table() {
  return {
      FUNCTION(sort, operand, MaybeAxis, bool),
      FUNCTION(argsort, operand, MaybeAxis, bool),
      FUNCTION(top_k, operand, dim, int),
      FUNCTION(searchsorted, operand, operand, jit::side, MaybeArray),
      FUNCTION(digitize, operand, operand, bool),
      FUNCTION(isin, operand, operand),
      FUNCTION(argwhere, operand),
      FUNCTION(nonzero, operand),
      FUNCTION(flatnonzero, operand),
      FUNCTION(unique, operand),
      FUNCTION(unique_values, operand),
      FUNCTION(unique_counts, operand),
      FUNCTION(unique_inverse, operand),
      FUNCTION(unique_all, operand),
      FUNCTION(median, operand, axes, reduced_axes),
      FUNCTION(nanmedian, operand, axes, reduced_axes),
      QUANTILE(quantile),
      QUANTILE(percentile),
      QUANTILE(nanquantile),
      QUANTILE(nanpercentile),
      FUNCTION(cov, operand, MaybeArray, bool, bool, std::optional<jit::ddof>),
      FUNCTION(corrcoef, operand, MaybeArray, bool),
      FUNCTION(bincount, operand, MaybeArray, dim),
      FUNCTION(histogram, operand, int, jit::bin_range, bool, MaybeArray),
      FUNCTION(histogram, operand, array, bool, MaybeArray),
      FUNCTION(interp, operand, operand, operand, MaybeArray, MaybeArray),
  };
}

}  // namespace driver
