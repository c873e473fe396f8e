#include "table.h"

#define REDUCTION(name) FUNCTION(name, operand, axes, reduced_axes)
#define ACCUMULATION(name) FUNCTION(name, operand, axes, dtype, reduced_axes)
#define DISPERSION(name) FUNCTION(name, operand, axes, jit::ddof, reduced_axes)
#define RUNNING(name) FUNCTION(name, operand, MaybeAxis, MaybeDtype, bool)

namespace driver {

Table reductions_table() {
  return {
      // clang-format off
      REDUCTION(sum), REDUCTION(prod), REDUCTION(mean), REDUCTION(var), REDUCTION(std),
      REDUCTION(max), REDUCTION(min), REDUCTION(argmax), REDUCTION(argmin),
      REDUCTION(all), REDUCTION(any),
      REDUCTION(count_nonzero), REDUCTION(ptp), REDUCTION(nansum), REDUCTION(nanprod),
      REDUCTION(nanmean), REDUCTION(nanvar), REDUCTION(nanstd), REDUCTION(nanmax),
      REDUCTION(nanmin), REDUCTION(nanargmax), REDUCTION(nanargmin),
      REDUCTION(logsumexp), REDUCTION(softmax), REDUCTION(log_softmax),
      ACCUMULATION(sum), ACCUMULATION(prod), ACCUMULATION(mean),
      ACCUMULATION(nansum), ACCUMULATION(nanprod), ACCUMULATION(nanmean),
      DISPERSION(var), DISPERSION(std), DISPERSION(nanvar), DISPERSION(nanstd),
      RUNNING(cumsum), RUNNING(cumprod), RUNNING(nancumsum), RUNNING(nancumprod),
      RUNNING(cumulative_sum), RUNNING(cumulative_prod),
      // clang-format on
      FUNCTION(average, operand, axes, MaybeArray, reduced_axes),
      FUNCTION(diff, operand, int, int, MaybeArray, MaybeArray),
      FUNCTION(trapezoid, operand, MaybeArray, operand, int),
  };
}

}  // namespace driver
