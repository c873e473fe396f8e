// Functions that change shapes and join arrays. A negative axis counts from the end.
#pragma once

#include <optional>
#include <vector>

#include <jit/array.h>
#include <jit/detail/literal.h>

namespace jit {

/// The same elements under another shape. One size may be -1, to take what is left.
array reshape(const operand& x, const shape& sizes);
/// The elements in one axis.
array ravel(const operand& x);
/// Adds axes of size 1, at these positions of the result.
array expand_dims(const operand& x, const axes& positions);
/// Removes these axes, which must have size 1, or all that have, if the shape is not symbolic.
array squeeze(const operand& x, const axes& positions = none);
/// `x`, with a number made a vector.
array atleast_1d(const operand& x);
/// `x`, with a number or a vector made a row.
array atleast_2d(const operand& x);
/// `atleast_2d(x)`, with a matrix given a last axis of size 1.
array atleast_3d(const operand& x);

/// Axis `i` of the result is axis `order[i]` of `x`. By default, reverses the axes.
array transpose(const operand& x, const axes& order = none);
/// The array API standard's name for `transpose`.
array permute_dims(const operand& x, const axes& order = none);
/// Exchanges the last two axes.
array matrix_transpose(const operand& x);
/// Exchanges two axes.
array swapaxes(const operand& x, int first, int second);
/// Moves one axis or several, and keeps the others in order.
array moveaxis(const operand& x, const axes& from, const axes& to);

/// Repeats `x` to fill a shape.
array broadcast_to(const operand& x, const shape& sizes);
/// Each array, repeated to fill the shape that they all broadcast to.
std::vector<array> broadcast_arrays(const std::vector<array>& arrays,
                                    detail::here where = detail::here::current());
/// The shape that all of these broadcast to.
shape broadcast_shapes(const std::vector<shape>& shapes,
                       detail::here where = detail::here::current());
shape broadcast_shapes(const shape& a, const shape& b,
                       detail::here where = detail::here::current());
/// Converted elements. A float saturates when it becomes an integer, and NaN becomes 0.
array astype(const operand& x, dtype type);

/// Joins arrays along an axis that they have, or flattened if the axis is `none`.
array concatenate(const std::vector<array>& parts, std::optional<int> axis = 0,
                  detail::here where = detail::here::current());
/// The array API standard's name for `concatenate`.
array concat(const std::vector<array>& parts, std::optional<int> axis = 0,
             detail::here where = detail::here::current());
/// `x` and then `values`, along an axis or flattened.
array append(const operand& x, const operand& values, std::optional<int> axis = none);
/// Joins arrays of one shape along a new axis.
array stack(const std::vector<array>& parts, int axis = 0,
            detail::here where = detail::here::current());
/// Joins arrays along axis 1, or numbers and vectors end to end.
array hstack(const std::vector<array>& parts, detail::here where = detail::here::current());
/// Joins arrays along axis 0, with vectors as rows.
array vstack(const std::vector<array>& parts, detail::here where = detail::here::current());
/// Joins arrays along axis 2, after `atleast_3d`.
array dstack(const std::vector<array>& parts, detail::here where = detail::here::current());
/// Joins arrays along axis 1, with vectors as columns.
array column_stack(const std::vector<array>& parts, detail::here where = detail::here::current());
/// Joins the arrays in nested braces, the innermost along the last axis, as in `{{a, b}, {c, d}}`.
array block(const detail::literal& blocks);

}  // namespace jit
