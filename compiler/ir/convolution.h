// Convolution, as three views of one sum of products over channels-last arrays:
//
//     input    [batch, spatial..., groups, input channels]
//     filter   [taps..., groups, input channels, output channels]
//     output   [batch, spatial..., groups, output channels]
//
// Each function gives one of them from the other two. `how.shape` is its spatial sizes.
#pragma once

#include "compiler/ir/builder.h"

namespace jit::ir {

Value convolve(Value input, Value filter, Convolution how);
Value filter_gradient(Value input, Value output, Convolution how);
/// This is a `convolve` too, with no stride, and with a set of channels for each phase of one.
Value input_gradient(Value output, Value filter, const Convolution& how);

/// The spatial sizes of an input or an output.
inline Shape spatial_sizes(const Shape& shape) { return drop_front(drop_back(shape, 2), 1); }
/// Those of a filter.
inline Shape taps_of(const Shape& filter) { return drop_back(filter, 3); }

/// Where in the input's spatial axes a position of the output and a tap meet.
Shape meeting_place(const Convolution& how, const Shape& position, const Shape& tap);

/// A convolution node's sum: over `join(result, reduced)`, the products of two elements.
struct ConvolutionSum {
  ConvolutionSum(const Node& convolution, const Shape& first, const Shape& second);

  /// The elements of both operands, given those of the result and of `reduced`.
  [[nodiscard]] std::array<Shape, 2> factors_at(const Shape& index, const Shape& term) const;

  const Node& node;
  Shape reduced;
  Shape reach;  ///< one past the last place that is read, along each spatial axis
};

}  // namespace jit::ir
