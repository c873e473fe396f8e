// Functions that rearrange elements. A negative axis counts from the end.
#pragma once

#include <vector>

#include <jit/array.h>

namespace jit {

/// The same elements under another shape. One size may be -1, to take what is left.
array reshape(const operand& x, const shape& sizes);
/// The elements in one axis.
array ravel(const operand& x);
/// Adds axes of size 1, at these positions of the result.
array expand_dims(const operand& x, const axes& positions);
/// Removes these axes, which must have size 1, or all that have.
array squeeze(const operand& x, const axes& positions = none);

/// Axis `i` of the result is axis `order[i]` of `x`. By default, reverses the axes.
array transpose(const operand& x, const axes& order = none);
/// Exchanges two axes.
array swapaxes(const operand& x, int first, int second);
/// Moves one axis and keeps the others in order.
array moveaxis(const operand& x, int from, int to);

/// Repeats `x` to fill a shape.
array broadcast_to(const operand& x, const shape& sizes);
/// Converted elements. A float saturates when it becomes an integer, and NaN becomes 0.
array astype(const operand& x, dtype type);

/// Joins arrays along an axis that they have.
array concatenate(const std::vector<array>& parts, int axis = 0,
                  detail::here where = detail::here::current());
/// Joins arrays of one shape along a new axis.
array stack(const std::vector<array>& parts, int axis = 0,
            detail::here where = detail::here::current());

}  // namespace jit
