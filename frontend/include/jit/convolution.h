// Convolution and pooling, as neural networks have them: a filter is not flipped. An input is
// [batch..., channels, spatial...], or with `channels_last` [batch..., spatial..., channels].
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include <jit/array.h>

namespace jit {

/// One number for all the spatial axes, or one for each.
struct per_axis {
  per_axis() = default;
  template <std::integral T>
  per_axis(T all) : numbers{static_cast<std::int64_t>(all)} {}
  per_axis(std::initializer_list<std::int64_t> each) : numbers(each) {}

  std::vector<std::int64_t> numbers;
};

/// The padding of the spatial axes: `1`, `{1, 2}` by axis, `{{0, 1}, {2, 2}}` by side, "valid" for
/// none, or "same" for as many results as there are strides, with any odd one after.
struct margins {
  struct sides {
    template <std::integral T>
    sides(T both) : before(static_cast<std::int64_t>(both)), after(before) {}
    sides(std::int64_t first, std::int64_t last) : before(first), after(last) {}

    std::int64_t before;
    std::int64_t after;
  };

  template <std::integral T>
  margins(T all) : widths{sides(all)} {}
  margins(std::initializer_list<sides> each) : widths(each) {}
  margins(const char* rule) : name(rule) {}

  std::vector<sides> widths;
  std::optional<std::string> name;
};

struct conv_options {
  per_axis stride = 1;
  margins padding = 0;
  per_axis dilation = 1;
  std::int64_t groups = 1;
  bool channels_last = false;
};

/// Slides filters [out, in / groups, width] along `x`; with `channels_last`, [width, in / groups,
/// out].
array conv1d(const operand& x, const operand& filters, const conv_options& options = {});
/// The same in two axes, with height before width.
array conv2d(const operand& x, const operand& filters, const conv_options& options = {});

struct pool_options {
  per_axis stride = {};  ///< by default, the window
  margins padding = 0;
  per_axis dilation = 1;
  bool count_padding = true;  ///< whether an average includes the padding's zeros
  bool channels_last = false;
};

/// The greatest element of each window along one axis; padding never wins.
array max_pool1d(const operand& x, const per_axis& window, const pool_options& options = {});
/// The same in two axes.
array max_pool2d(const operand& x, const per_axis& window, const pool_options& options = {});
/// The mean of each window along one axis.
array avg_pool1d(const operand& x, const per_axis& window, const pool_options& options = {});
/// The same in two axes.
array avg_pool2d(const operand& x, const per_axis& window, const pool_options& options = {});

/// Every window of these sizes along these axes, or along all, in new last axes.
array sliding_window_view(const operand& x, const shape& window, const axes& along = none);

}  // namespace jit
