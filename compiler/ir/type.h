#pragma once

#include <span>
#include <string>

#include <jit/detail/scalar.h>
#include <jit/detail/small_vector.h>
#include <jit/dtype.h>
#include <jit/shape.h>

#include "compiler/ir/dim.h"

namespace jit::ir {

using Scalar = detail::scalar;
using Shape = detail::small_vector<Dim, 4>;
using Axes = detail::small_vector<int, 6>;

struct Type {
  dtype element;
  Shape shape;

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  bool operator==(const Type&) const = default;
};

Dim element_count(const Shape& shape);

/// Where `index` is in a row-major array, and back.
Dim flatten(const Shape& index, const Shape& shape);
Shape unflatten(const Dim& position, const Shape& shape);

Shape to_dims(const shape& sizes);
/// Every size must be constant.
shape to_sizes(const Shape& dims);
bool is_constant(const Shape& dims);

/// The axes from `first` up to, but not including, `last`.
Axes axis_range(int first, int last);
bool contains(const Axes& axes, int axis);
/// The axes below `rank` that are not in `axes`.
Axes other_axes(const Axes& axes, int rank);
Axes inverse_permutation(const Axes& permutation);
/// The permutation that moves one axis and keeps the others in order.
Axes moving_axis(int from, int to, int rank);

/// The entries of `values` at the positions `axes`.
template <class Vector>
Vector pick(const Vector& values, const Axes& axes) {
  Vector picked;
  for (const int axis : axes) picked.push_back(values[axis]);
  return picked;
}

/// The entries of `values` from position `first` on.
template <class Vector>
Vector drop_front(const Vector& values, std::size_t first) {
  return Vector(values.begin() + first, values.end());
}

/// The first `count` entries of `values`.
template <class Vector>
Vector take_front(const Vector& values, std::size_t count) {
  return Vector(values.begin(), values.begin() + count);
}

/// The entries of `values` but the last `count`.
template <class Vector>
Vector drop_back(const Vector& values, std::size_t count) {
  return Vector(values.begin(), values.end() - count);
}

template <class Vector>
Vector join(Vector front, const Vector& back) {
  for (const auto& value : back) front.push_back(value);
  return front;
}

/// As NumPy prints a shape: "(3, s0)".
std::string to_string(const Shape& shape);
/// "float32[3, s0]"
std::string to_string(const Type& type);

}  // namespace jit::ir

template <>
struct fmt::formatter<jit::ir::Shape> : formatter<std::string_view> {
  auto format(const jit::ir::Shape& shape, format_context& context) const {
    return formatter<std::string_view>::format(jit::ir::to_string(shape), context);
  }
};
