// How the interpreter reaches the elements of its arrays.
#pragma once

#include <cmath>
#include <stdexcept>

#include "tests/support/reference_math.h"

namespace tests {

using Index = Sizes;

inline std::int64_t position_of(const Index& index, const Sizes& sizes) {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    if (index[axis] < 0 || index[axis] >= sizes[axis]) throw std::out_of_range("a bad index");
    position = (position * sizes[axis]) + index[axis];
  }
  return position;
}

/// Calls `visit(index, position)` for every element of `data`, in row-major order.
template <class Visit>
void for_each_index(const Data& data, const Visit& visit) {
  Index index(data.sizes.size());
  for (std::size_t position = 0; position < data.count(); ++position) {
    visit(index, position);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      if (++index[axis] < data.sizes[axis]) break;
      index[axis] = 0;
    }
  }
}

inline Element read(const Data& data, std::size_t position) {
  return {data.values[position], data.slack[position]};
}

inline Element read(const Data& data, const Index& index) {
  return read(data, position_of(index, data.sizes));
}

inline void write(Data& data, std::size_t position, Element element) {
  data.values[position] = element.value;
  data.slack[position] = element.slack;
}

inline Element rounded(Element exact, dtype type, Precision precision) {
  if (precision == Precision::extended) return {exact.value};
  const Number value = nearest(type, exact.value);
  return {value, exact.slack + (std::isfinite(value) ? std::abs(value - exact.value) : 0)};
}

}  // namespace tests
