#include "compiler/ir/convolution.h"

#include "frontend/call_body.h"
#include "frontend/composite.h"
#include "frontend/windows/sliding.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Dim;
using ir::Shape;
using ir::Value;

struct Grouped {
  Sliding sliding;
  std::int64_t groups;
};

/// The order of a filter's axes that has its taps first, and then its inputs and its outputs.
ir::Axes taps_first(const Sliding& sliding) {
  const int rank = sliding.rank;
  return sliding.channels_last != 0 ? ir::axis_range(0, rank + 2)
                                    : ir::join(ir::axis_range(2, rank + 2), {1, 0});
}

ir::Values convolution_body(const ir::Values& x, const Grouped& options, const Site&) {
  const auto& [sliding, groups] = options;
  const Value input = sliding.to_channels_last(x[0]);
  const Value filters = ir::transpose(x[1], taps_first(sliding));
  const Shape taps = ir::drop_back(filters.shape(), 2);
  const Dim& inputs = filters.shape()[sliding.rank];
  const Dim& outputs = filters.shape().back();

  ir::Convolution how;
  for (int i = 0; i < sliding.rank; ++i) {
    const Slide& slide = sliding.slides.at(i);
    how.shape.push_back(slide.count(input.shape()[i + 1], taps[i]));
    how.leads.push_back(slide.lead(input.shape()[i + 1], taps[i]));
    how.strides.push_back(static_cast<int>(slide.stride));
    how.dilations.push_back(static_cast<int>(slide.dilation));
  }
  const Value by_group =
      refitted(filters, ir::join(taps, {inputs, groups, floor_div(outputs, groups)}));
  const Value y =
      ir::convolve(refitted(input, ir::join(ir::drop_back(input.shape(), 1), {groups, inputs})),
                   ir::move_axis(by_group, sliding.rank + 1, sliding.rank), how);
  return {
      sliding.from_channels_last(refitted(y, ir::join(ir::drop_back(y.shape(), 2), {outputs})))};
}

array convolved(std::string_view name, int rank, const operand& x, const operand& filters,
                const conv_options& options) {
  const Composite call(name, x);
  const Site& site = call.site;
  const Sliding sliding(site, rank, options.stride, options.padding, options.dilation,
                        options.channels_last);
  const Arrays given = call.promoted({x, filters});
  if (given[0].dtype() == bool_)
    site.fail<dtype_error>("it takes numbers, not bools; convert them with astype");
  const Shape own = type_of(given[1], site).shape;
  const std::string_view taps = rank == 1 ? "width" : "height, width";
  const std::string layout = options.channels_last ? fmt::format("[{}, in / groups, out]", taps)
                                                   : fmt::format("[out, in / groups, {}]", taps);
  if (std::ssize(own) != rank + 2)
    site.fail<shape_error>("the filters must be {}, not shape {}", layout, own);
  const Shape sizes = ir::pick(own, taps_first(sliding));

  const array batch = sliding.as_batch(site, given[0], ir::drop_back(sizes, 2));
  const Dim channels = type_of(batch, site).shape[options.channels_last ? rank + 1 : 1];
  const std::int64_t groups = options.groups;
  if (groups < 1)
    site.fail<shape_error>("there are {} groups, and there must be at least 1", groups);
  require_sizes(
      site, same(channels, sizes[rank] * groups),
      "an input of shape {} has {} channels, and filters of shape {}, as {} with {} {}, take {}",
      type_of(given[0], site).shape, channels, own, layout, groups,
      groups == 1 ? "group" : "groups", sizes[rank] * groups);
  require_sizes(site, same(floor_div(sizes.back(), groups) * groups, sizes.back()),
                "{} filters do not divide into {} groups", sizes.back(), groups);
  return sliding.with_batch_of(site, given[0],
                               call_body(site, convolution_body, {batch, given[1]},
                                         Grouped{sliding, groups}, is_batch_size)[0]);
}

}  // namespace

array conv1d(const operand& x, const operand& filters, const conv_options& options) {
  return convolved("conv1d", 1, x, filters, options);
}

array conv2d(const operand& x, const operand& filters, const conv_options& options) {
  return convolved("conv2d", 2, x, filters, options);
}

}  // namespace jit
