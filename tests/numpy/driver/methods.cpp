#include "table.h"

/// The row of `x.name(...)`, which is called ".name".
#define METHOD(name, ...)                \
  row<array __VA_OPT__(, ) __VA_ARGS__>( \
      "." #name, [](const array& x, const auto&... values) RETURNS(x.name(values...)))
#define REDUCTION(name) METHOD(name, axes, reduced_axes)
#define REDUCTION_WITH(name, Option) REDUCTION(name), METHOD(name, axes, Option, reduced_axes)

namespace driver {

Table methods_table() {
  return {
      // clang-format off
      METHOD(T), METHOD(mT), METHOD(ravel), METHOD(flatten), METHOD(copy), METHOD(nonzero),
      METHOD(real), METHOD(imag), METHOD(conj),
      REDUCTION(max), REDUCTION(min), REDUCTION(argmax), REDUCTION(argmin), REDUCTION(all),
      REDUCTION(any),
      // clang-format on
      REDUCTION_WITH(sum, dtype),
      REDUCTION_WITH(prod, dtype),
      REDUCTION_WITH(mean, dtype),
      REDUCTION_WITH(var, jit::ddof),
      REDUCTION_WITH(std, jit::ddof),
      METHOD(astype, dtype),
      METHOD(reshape, shape),
      METHOD(squeeze, axes),
      METHOD(transpose, axes),
      METHOD(swapaxes, int, int),
      METHOD(diagonal, int),
      METHOD(trace, int),
      METHOD(round, int),
      METHOD(clip, MaybeArray, MaybeArray),
      METHOD(dot, operand),
      METHOD(cumsum, MaybeAxis),
      METHOD(cumprod, MaybeAxis),
      METHOD(argsort, MaybeAxis),
  };
}

}  // namespace driver
