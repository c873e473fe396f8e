#include "compiler/ir/type.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "runtime/diagnostics.h"

namespace jit::ir {

Dim element_count(const Shape& shape) {
  Dim count = 1;
  for (const Dim& size : shape) count = count * size;
  return count;
}

Dim flatten(const Shape& index, const Shape& shape) {
  Dim position;
  for (std::size_t i = 0; i < shape.size(); ++i) position = position * shape[i] + index[i];
  return position;
}

Shape unflatten(const Dim& position, const Shape& shape) {
  Shape index;
  Dim outer;  // the position among the axes so far
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) {
      index.push_back(0);
      continue;
    }
    const Dim next = floor_div(position, element_count(drop_front(shape, i + 1)));
    index.push_back(next - outer * shape[i]);
    outer = next;
  }
  return index;
}

Shape to_dims(const shape& sizes) { return {sizes.begin(), sizes.end()}; }

bool is_constant(const Shape& dims) { return std::ranges::all_of(dims, &Dim::is_constant); }

shape to_sizes(const Shape& dims) {
  runtime::ensure(is_constant(dims), "a shape is constant");
  shape sizes;
  for (const Dim& dim : dims) sizes.push_back(dim.constant());
  return sizes;
}

Axes axis_range(int first, int last) {
  Axes axes;
  for (int axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

bool contains(const Axes& axes, int axis) { return std::ranges::find(axes, axis) != axes.end(); }

Axes other_axes(const Axes& axes, int rank) {
  Axes others;
  for (int axis = 0; axis < rank; ++axis) {
    if (!contains(axes, axis)) others.push_back(axis);
  }
  return others;
}

Axes inverse_permutation(const Axes& permutation) {
  Axes inverse = permutation;
  for (std::size_t i = 0; i < permutation.size(); ++i)
    inverse[permutation[i]] = static_cast<int>(i);
  return inverse;
}

Axes moving_axis(int from, int to, int rank) {
  const Axes others = other_axes({from}, rank);
  Axes permutation(others.begin(), others.begin() + to);
  permutation.push_back(from);
  return join(permutation, drop_front(others, to));
}

std::string to_string(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string to_string(const Type& type) {
  return fmt::format("{}[{}]", type.element, fmt::join(type.shape, ", "));
}

}  // namespace jit::ir
