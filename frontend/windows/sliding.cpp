#include "frontend/windows/sliding.h"

#include "frontend/movement.h"

namespace jit::frontend {
namespace {

using ir::Dim;
using ir::Shape;
using ir::Value;

constexpr std::int64_t largest_option = 1 << 20;

void require_one_or_each(const Site& site, std::size_t count, int rank, std::string_view what) {
  if (count == 1 || std::cmp_equal(count, rank)) return;
  site.fail<shape_error>("the {} has {} entries for {} spatial {}; give one, or one for each", what,
                         count, rank, rank == 1 ? "axis" : "axes");
}

std::int64_t checked_option(const Site& site, std::int64_t number, std::int64_t least,
                            std::string_view what) {
  if (number < least)
    site.fail<shape_error>("the {} is {}, and must be at least {}", what, number, least);
  if (number > largest_option)
    site.fail<limit_error>("the {} is {}, and the limit is {}", what, number, largest_option);
  return number;
}

}  // namespace

Dim Slide::padded(const Dim& size, const Dim& taps) const {
  if (keeps_size == 0) return size + before + after;
  return max(size, (count(size, taps) - 1) * stride + span(taps));
}

Dim Slide::lead(const Dim& size, const Dim& taps) const {
  return keeps_size != 0 ? floor_div(padded(size, taps) - size, 2) : before;
}

Dim Slide::count(const Dim& size, const Dim& taps) const {
  if (keeps_size != 0) return ceil_div(size, stride);
  return max(floor_div(padded(size, taps) - span(taps), stride) + 1, 0);
}

std::array<std::int64_t, 2> for_each_axis(const Site& site, const per_axis& given, int rank,
                                          std::string_view what) {
  require_one_or_each(site, given.numbers.size(), rank, what);
  return {checked_option(site, given.numbers.front(), 1, what),
          checked_option(site, given.numbers.back(), 1, what)};
}

Sliding::Sliding(const Site& site, int spatial_axes, const per_axis& stride, const margins& padding,
                 const per_axis& dilation, bool has_channels_last)
    : rank(spatial_axes), channels_last(has_channels_last ? 1 : 0) {
  const auto strides = for_each_axis(site, stride, rank, "stride");
  const auto dilations = for_each_axis(site, dilation, rank, "dilation");
  const std::string rule = padding.name.value_or("valid");
  if (rule != "same" && rule != "valid")
    site.fail<error>(R"(the padding {:?} is unknown; use "same", "valid" or numbers)", rule);
  if (!padding.name) require_one_or_each(site, padding.widths.size(), rank, "padding");
  for (int i = 0; i < rank; ++i) {
    const margins::sides sides = padding.name ? 0 : padding.widths[i % padding.widths.size()];
    slides.at(i) = {strides.at(i), dilations.at(i),
                    checked_option(site, sides.before, 0, "padding"),
                    checked_option(site, sides.after, 0, "padding"), rule == "same" ? 1 : 0};
  }
}

array Sliding::as_batch(const Site& site, const array& x, const Shape& taps) const {
  const Shape sizes = type_of(x, site).shape;
  if (std::ssize(sizes) <= rank) {
    site.fail<shape_error>("the input needs an axis of channels and {} more, but has shape {}",
                           rank, sizes);
  }
  const Shape image = ir::drop_front(sizes, sizes.size() - rank - 1);
  for (int i = 0; i < rank; ++i) {
    const Slide& slide = slides.at(i);
    const Dim& size = image[i + 1 - channels_last];
    require_sizes(site, at_most(1, taps[i]), "a window of shape {} is empty", taps);
    if (slide.keeps_size != 0) continue;
    require_sizes(
        site, at_most(slide.span(taps[i]), slide.padded(size, taps[i])),
        "a window spans {} elements, and spatial axis {} of shape {} has {} with its padding",
        slide.span(taps[i]), i, sizes, slide.padded(size, taps[i]));
  }
  return reshaped(site, {x, site},
                  ir::join({ir::element_count(ir::drop_back(sizes, rank + 1))}, image));
}

array Sliding::with_batch_of(const Site& site, const array& x, const array& result) const {
  return reshaped(site, {result, site},
                  ir::join(ir::drop_back(type_of(x, site).shape, rank + 1),
                           ir::drop_front(type_of(result, site).shape, 1)));
}

Value Sliding::to_channels_last(Value x) const {
  return channels_last != 0 ? x : ir::move_axis(x, 1, rank + 1);
}

Value Sliding::from_channels_last(Value x) const {
  return channels_last != 0 ? x : ir::move_axis(x, rank + 1, 1);
}

bool is_batch_size(std::size_t input, const shape&, std::size_t axis) {
  return input == 0 && axis == 0;
}

Value windows_along(Value x, int axis, const Dim& count, const Dim& taps, const Slide& slide) {
  const Shape both{count, taps};
  const Shape split = ir::join(ir::join(ir::take_front(x.shape(), axis), both),
                               ir::drop_front(x.shape(), axis + 1));
  if (ir::element_count(both) == 0) return x.builder().zeros({x.element(), split});
  if (taps == slide.stride && slide.dilation == 1)
    return ir::reshape(ir::slice_axis(x, axis, 0, count * taps), split);
  const Value starts = x.builder().iota(both, 0) * slide.stride;
  const std::array places{starts + x.builder().iota(both, 1) * slide.dilation};
  const Value windows = ir::gather(ir::move_axis(x, axis, 0), places);
  return ir::transpose(windows, ir::join(ir::join(ir::axis_range(2, axis + 2), {0, 1}),
                                         ir::axis_range(axis + 2, windows.rank())));
}

}  // namespace jit::frontend
