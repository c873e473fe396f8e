// Reductions run along the given axes, or along all. Pass `keepdims` to leave those axes in the
// result, with size 1.
#pragma once

#include <jit/array.h>

namespace jit {

#define JIT_REDUCTION(name)                              \
  array name(const operand& x, const axes& along = none, \
             reduced_axes keep = reduced_axes::dropped); \
  inline array name(const operand& x, keepdims_t keep) { return name(x, none, keep); }

/// The sum, with the error bound of pairwise summation. Integers and bools add up in 64 bits.
JIT_REDUCTION(sum)
/// The product. Integers and bools multiply in 64 bits.
JIT_REDUCTION(prod)
/// The average. That of integers is a float64.
JIT_REDUCTION(mean)
/// The mean squared distance from the mean.
JIT_REDUCTION(var)
/// The square root of `var`.
JIT_REDUCTION(std)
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

#undef JIT_REDUCTION

/// exp(x), scaled to sum to 1 along the axes. Large values do not overflow.
array softmax(const operand& x, const axes& along = -1);
/// The logarithm of `softmax`, accurate where that would underflow.
array log_softmax(const operand& x, const axes& along = -1);
/// log(sum(exp(x))), without overflow.
array logsumexp(const operand& x, const axes& along = none,
                reduced_axes keep = reduced_axes::dropped);

// Without these, an unqualified `max(a, b)` could find `std::max`. Use `maximum` and `minimum`.
template <std::same_as<array> T>
void max(const T& a, const T& b) = delete;
template <std::same_as<array> T>
void min(const T& a, const T& b) = delete;

// And without these, the `{0}` of `max(x, {0})` would be taken for that second array.
inline array max(const array& x, std::initializer_list<detail::any_integer> along,
                 detail::here where = detail::here::current()) {
  return x.max(along, reduced_axes::dropped, where);
}
inline array min(const array& x, std::initializer_list<detail::any_integer> along,
                 detail::here where = detail::here::current()) {
  return x.min(along, reduced_axes::dropped, where);
}

}  // namespace jit
