// Reductions run along the given axes, or along all. Pass `keepdims` to leave those axes in the
// result, with size 1. 16-bit floats are reduced in float32 and rounded once. Complex numbers are
// ordered by their real parts, and then by their imaginary parts.
#pragma once

#include <concepts>
#include <optional>

#include <jit/array.h>

namespace jit {

#define JIT_REDUCTION(name)                              \
  array name(const operand& x, const axes& along = none, \
             reduced_axes keep = reduced_axes::dropped); \
  inline array name(const operand& x, keepdims_t keep) { return name(x, none, keep); }

// These may also be told the dtype to convert to first, which is then the result's. The template
// keeps the `{}` of `sum(x, {})` from being taken for a dtype.
#define JIT_ACCUMULATION(name)                                \
  JIT_REDUCTION(name)                                         \
  array name(const operand& x, const axes& along, dtype type, \
             reduced_axes keep = reduced_axes::dropped);      \
  template <std::same_as<dtype> Dtype>                        \
  array name(const operand& x, Dtype type) {                  \
    return name(x, none, type);                               \
  }

// These may also be told to divide by `ddof` less than the number of elements.
#define JIT_DISPERSION(name)                                       \
  JIT_REDUCTION(name)                                              \
  array name(const operand& x, const axes& along, ddof correction, \
             reduced_axes keep = reduced_axes::dropped);           \
  inline array name(const operand& x, ddof correction) { return name(x, none, correction); }

/// The sum, with the error bound of pairwise summation. Integers and bools add up in 64 bits.
JIT_ACCUMULATION(sum)
/// The product. Integers and bools multiply in 64 bits.
JIT_ACCUMULATION(prod)
/// The average. That of integers is a float64.
JIT_ACCUMULATION(mean)
/// The mean squared distance from the mean, which is real.
JIT_DISPERSION(var)
/// The square root of `var`.
JIT_DISPERSION(std)
/// The greatest element, or NaN if there is one. An empty axis is a `shape_error`.
JIT_REDUCTION(max)
/// The least element, or NaN if there is one. An empty axis is a `shape_error`.
JIT_REDUCTION(min)
/// Where along one axis, or in the flattened array, the first NaN or else the first maximum is.
JIT_REDUCTION(argmax)
/// Where along one axis, or in the flattened array, the first NaN or else the first minimum is.
JIT_REDUCTION(argmin)
/// Whether every element is nonzero.
JIT_REDUCTION(all)
/// Whether some element is nonzero.
JIT_REDUCTION(any)
/// How many elements are nonzero.
JIT_REDUCTION(count_nonzero)
/// The greatest element less the least.
JIT_REDUCTION(ptp)

/// The `sum` of the elements that are not NaN.
JIT_ACCUMULATION(nansum)
/// The `prod` of the elements that are not NaN.
JIT_ACCUMULATION(nanprod)
/// The `mean` of the elements that are not NaN, or NaN if there are none.
JIT_ACCUMULATION(nanmean)
/// The `var` of the elements that are not NaN, or NaN if there are no more than `ddof` of them.
JIT_DISPERSION(nanvar)
/// The square root of `nanvar`.
JIT_DISPERSION(nanstd)
/// The greatest element that is not NaN, or NaN if all are.
JIT_REDUCTION(nanmax)
/// The least element that is not NaN, or NaN if all are.
JIT_REDUCTION(nanmin)
/// The `argmax` with NaN counting as minus infinity; an `index_error` if all elements are NaN.
JIT_REDUCTION(nanargmax)
/// The `argmin` with NaN counting as infinity; an `index_error` if all elements are NaN.
JIT_REDUCTION(nanargmin)

#undef JIT_DISPERSION
#undef JIT_ACCUMULATION
#undef JIT_REDUCTION

/// The mean under `weights`, which have the shape of `x` or that of the axes, and a nonzero sum.
array average(const operand& x, const axes& along = none,
              const std::optional<array>& weights = none,
              reduced_axes keep = reduced_axes::dropped);

/// exp(x), scaled to sum to 1 along the axes. Large values do not overflow.
array softmax(const operand& x, const axes& along = -1);
/// The logarithm of `softmax`, accurate where that would underflow.
array log_softmax(const operand& x, const axes& along = -1);
/// log(sum(exp(x))), without overflow.
array logsumexp(const operand& x, const axes& along = none,
                reduced_axes keep = reduced_axes::dropped);

// Without these, an unqualified `max(a, b)` could find `std::max`. Use `maximum` and `minimum`.
template <detail::leaf_type T>
void max(const T& a, const T& b) = delete;
template <detail::leaf_type T>
void min(const T& a, const T& b) = delete;

// And without these, the `{0}` of `max(x, {0})` would be taken for that second array.
inline array max(const array& x, std::initializer_list<dim> along,
                 detail::here where = detail::here::current()) {
  return x.max(along, reduced_axes::dropped, where);
}
inline array min(const array& x, std::initializer_list<dim> along,
                 detail::here where = detail::here::current()) {
  return x.min(along, reduced_axes::dropped, where);
}

}  // namespace jit
