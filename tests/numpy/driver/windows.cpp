#include "table.h"

namespace driver {

READS(jit::per_axis) {
  jit::per_axis each;
  each.numbers = required<std::vector<std::int64_t>>(argument);
  return each;
}

READS(jit::margins) {
  if (const auto* name = argument.as<std::string>()) return jit::margins(name->c_str());
  jit::margins padding = 0;
  padding.widths.clear();
  for (const auto& sides : required<std::vector<std::vector<std::int64_t>>>(argument))
    padding.widths.emplace_back(sides.at(0), sides.at(1));
  return padding;
}

namespace {

using jit::margins;
using jit::per_axis;

template <class F>
Table::value_type convolution(const char* name, F f) {
  return row<operand, operand, per_axis, margins, per_axis, int, bool>(
      name, [f](const operand& x, const operand& filters, const per_axis& stride,
                const margins& padding, const per_axis& dilation, int groups, bool is_last) {
        return f(x, filters, {stride, padding, dilation, groups, is_last});
      });
}

template <class F>
Table::value_type pool(const char* name, F f) {
  return row<operand, per_axis, per_axis, margins, per_axis, bool, bool>(
      name, [f](const operand& x, const per_axis& window, const per_axis& stride,
                const margins& padding, const per_axis& dilation, bool counts, bool is_last) {
        return f(x, window, {stride, padding, dilation, counts, is_last});
      });
}

}  // namespace

Table windows_table() {
  return {
      convolution("conv1d", jit::conv1d),
      convolution("conv2d", jit::conv2d),
      pool("max_pool1d", jit::max_pool1d),
      pool("max_pool2d", jit::max_pool2d),
      pool("avg_pool1d", jit::avg_pool1d),
      pool("avg_pool2d", jit::avg_pool2d),
      FUNCTION(sliding_window_view, operand, shape, axes),
  };
}

}  // namespace driver
