// Order statistics, covariance, counting and interpolation.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <jit/array.h>
#include <jit/tree.h>

namespace jit {

/// The middle element or the mean of the middle two, or NaN if there is a NaN.
array median(const operand& x, const axes& along = none, reduced_axes keep = reduced_axes::dropped);
inline array median(const operand& x, keepdims_t keep) { return median(x, none, keep); }
/// The `median` of the elements that are not NaN.
array nanmedian(const operand& x, const axes& along = none,
                reduced_axes keep = reduced_axes::dropped);
inline array nanmedian(const operand& x, keepdims_t keep) { return nanmedian(x, none, keep); }

/// What a quantile that falls between two elements is.
enum class quantile_method : std::uint8_t { linear, lower, higher, nearest, midpoint };

// The axes of `q` come first in the result.
#define JIT_QUANTILE(name)                                                                    \
  array name(const operand& x, const operand& q, const axes& along = none,                    \
             quantile_method method = quantile_method::linear,                                \
             reduced_axes keep = reduced_axes::dropped);                                      \
  inline array name(const operand& x, const operand& q, const axes& along, keepdims_t keep) { \
    return name(x, q, along, quantile_method::linear, keep);                                  \
  }

/// The value that a fraction `q` of the elements lie below, or NaN if there is a NaN.
JIT_QUANTILE(quantile)
/// The `quantile` at `q` / 100.
JIT_QUANTILE(percentile)
/// The `quantile` of the elements that are not NaN.
JIT_QUANTILE(nanquantile)
/// The `percentile` of the elements that are not NaN.
JIT_QUANTILE(nanpercentile)

#undef JIT_QUANTILE

/// The covariances of the rows (or else columns) of `x` and `y`, over n - 1, n or n - `correction`.
array cov(const operand& x, const std::optional<array>& y = none, bool rowvar = true,
          bool bias = false, std::optional<ddof> correction = none);
/// The Pearson correlations of the rows (or else columns) of `x` and `y`.
array corrcoef(const operand& x, const std::optional<array>& y = none, bool rowvar = true);

/// How often each integer from 0 up occurs in a vector, or the sum of its weights. With a `length`
/// the result's size does not depend on the data, and integers beyond that are left out.
array bincount(const operand& x, const std::optional<array>& weights = none,
               const dim& minlength = 0, const std::optional<dim>& length = none);

/// The outer edges of a histogram: `{low, high}`, or `none` for the extremes of the data.
struct bin_range {
  bin_range(std::nullopt_t) {}
  template <class Low, class High>
    requires std::is_arithmetic_v<Low> && std::is_arithmetic_v<High>
  bin_range(Low low, High high) : ends(std::in_place, low, high) {}

  std::optional<std::pair<double, double>> ends;
};

struct histogram_result {
  array hist;
  array bin_edges;
};
JIT_TREE(histogram_result, hist, bin_edges);

/// How many elements fall in each of `bins` equal bins, of which only the last includes its end.
histogram_result histogram(const operand& x, std::int64_t bins = 10, const bin_range& range = none,
                           bool density = false, const std::optional<array>& weights = none);
/// The same, for the bins between ascending `edges`.
histogram_result histogram(const operand& x, const array& edges, bool density = false,
                           const std::optional<array>& weights = none);

/// The piecewise linear function through ascending `xp` and `fp`, and `left` or `right` outside.
array interp(const operand& x, const operand& xp, const operand& fp,
             const std::optional<array>& left = none, const std::optional<array>& right = none);

}  // namespace jit
