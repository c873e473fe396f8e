// How windows slide along the spatial axes of an array, for convolutions and for pools.
#pragma once

#include <array>

#include <jit/convolution.h>

#include "frontend/sizes.h"

namespace jit::frontend {

/// Along one axis.
struct Slide {
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t keeps_size = 0;  ///< if not 0, the padding follows from the sizes instead

  /// The elements that a window of so many taps spans.
  [[nodiscard]] ir::Dim span(const ir::Dim& taps) const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] ir::Dim lead(const ir::Dim& size, const ir::Dim& taps) const;
  [[nodiscard]] ir::Dim padded(const ir::Dim& size, const ir::Dim& taps) const;
  [[nodiscard]] ir::Dim count(const ir::Dim& size, const ir::Dim& taps) const;
};

/// The user's options, checked.
struct Sliding {
  Sliding(const Site& site, int spatial_axes, const per_axis& stride, const margins& padding,
          const per_axis& dilation, bool has_channels_last);

  /// The same array with its batch axes as one. Throws `shape_error` unless the windows fit in it.
  [[nodiscard]] array as_batch(const Site& site, const array& x, const ir::Shape& taps) const;
  /// A result of that, with the batch axes of `x` again.
  [[nodiscard]] array with_batch_of(const Site& site, const array& x, const array& result) const;

  /// Such a batch with its channels last, and back.
  [[nodiscard]] ir::Value to_channels_last(ir::Value x) const;
  [[nodiscard]] ir::Value from_channels_last(ir::Value x) const;

  std::array<Slide, 2> slides{};
  int rank;
  int channels_last;
};

/// One positive number for each of `rank` axes. An error calls them `what`.
std::array<std::int64_t, 2> for_each_axis(const Site& site, const per_axis& given, int rank,
                                          std::string_view what);

/// An eager convolution or pool is compiled for all its sizes but that of the batch.
bool is_batch_size(std::size_t input, const shape& sizes, std::size_t axis);

/// `x` with two axes in place of one: `count` windows, and the taps of each.
ir::Value windows_along(ir::Value x, int axis, const ir::Dim& count, const ir::Dim& taps,
                        const Slide& slide);

}  // namespace jit::frontend
