#include "frontend/call_body.h"
#include "frontend/composite.h"
#include "frontend/shapes.h"
#include "frontend/windows/sliding.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Shape;
using ir::Value;
using ir::Values;

struct Pool {
  Sliding sliding;
  std::array<std::int64_t, 2> taps;
  std::int64_t counts_padding;
};

/// `combiner` over each window of a batch with its channels last. Padding changes no result.
Value combined(Op combiner, Value x, const Pool& pool) {
  const int rank = pool.sliding.rank;
  const Shape sizes = x.shape();
  ir::Window padded = ir::whole_window(sizes);
  for (int i = 0; i < rank; ++i) {
    padded.starts[i + 1] = pool.sliding.slides.at(i).lead(sizes[i + 1], pool.taps.at(i));
    padded.shape[i + 1] = pool.sliding.slides.at(i).padded(sizes[i + 1], pool.taps.at(i));
  }
  const Value is_inside = ir::pad(x.builder().fill(true, sizes), padded);
  x = ir::pad(x, padded);
  if (combiner != Op::add)
    x = ir::select(is_inside, x, ir::full_like(x, ir::identity_of(combiner, x.element())));
  ir::Axes taps;
  for (int i = 0; i < rank; ++i) {
    const Slide& slide = pool.sliding.slides.at(i);
    x = windows_along(x, (2 * i) + 1, slide.count(sizes[i + 1], pool.taps.at(i)), pool.taps.at(i),
                      slide);
    taps.push_back((2 * i) + 2);
  }
  return ir::reduce(combiner, x, taps);
}

Values max_body(const Values& x, const Pool& pool, const Site&) {
  return {pool.sliding.from_channels_last(
      combined(Op::maximum, pool.sliding.to_channels_last(x[0]), pool))};
}

Values average_body(const Values& x, const Pool& pool, const Site&) {
  const Value input =
      ir::convert(pool.sliding.to_channels_last(x[0]), as_accumulator(x[0].element()));
  const Value sums = combined(Op::add, input, pool);
  Value counts = ir::full_like(sums, pool.taps[0] * (pool.sliding.rank > 1 ? pool.taps[1] : 1));
  if (pool.counts_padding == 0) {
    Shape plane = input.shape();
    plane[0] = plane.back() = 1;
    counts = broadcast_value(
        combined(Op::add, sums.builder().fill(Scalar(1).to(sums.element()), plane), pool),
        sums.shape());
  }
  return {pool.sliding.from_channels_last(ir::convert(sums / counts, x[0].element()))};
}

array pooled(std::string_view name, int rank, const operand& x, const per_axis& window,
             const pool_options& options) {
  const Composite call(name, x);
  const Site& site = call.site;
  const std::array<std::int64_t, 2> taps = for_each_axis(site, window, rank, "window");
  const Pool pool{{site, rank, options.stride.numbers.empty() ? window : options.stride,
                   options.padding, options.dilation, options.channels_last},
                  taps,
                  options.count_padding ? 1 : 0};
  array input = call.input(x);
  const bool is_max = name.starts_with("max");
  if (is_max && is_complex(input.dtype()))
    site.fail<dtype_error>("it takes real numbers, not {}", input.dtype());
  if (!is_max && !is_inexact(input.dtype())) input = input.astype(call.as_quotient(input.dtype()));
  const array batch = pool.sliding.as_batch(site, input, {taps.begin(), taps.begin() + rank});
  return pool.sliding.with_batch_of(
      site, input,
      call_body(site, is_max ? max_body : average_body, {batch}, pool, is_batch_size)[0]);
}

/// The axes of an eager call are merged into those before and after the one that it slides along.
Value sliding_body(const BodyArguments& in) {
  const int axis = in.axes[0];
  const Value windows = windows_along(in.x[0], axis, in.sizes[0], in.sizes[1], {});
  return ir::move_axis(windows, axis + 1, windows.rank() - 1);
}

}  // namespace

array max_pool1d(const operand& x, const per_axis& window, const pool_options& options) {
  return pooled("max_pool1d", 1, x, window, options);
}

array max_pool2d(const operand& x, const per_axis& window, const pool_options& options) {
  return pooled("max_pool2d", 2, x, window, options);
}

array avg_pool1d(const operand& x, const per_axis& window, const pool_options& options) {
  return pooled("avg_pool1d", 1, x, window, options);
}

array avg_pool2d(const operand& x, const per_axis& window, const pool_options& options) {
  return pooled("avg_pool2d", 2, x, window, options);
}

array sliding_window_view(const operand& x, const shape& window, const axes& along) {
  const Composite call("sliding_window_view", x);
  const Site& site = call.site;
  array result = call.input(x);
  const Shape given = type_of(result, site).shape;
  const Shape taps = checked_shape(window, site);
  const std::size_t count = along.list ? along.list->size() : given.size();
  if (taps.size() != count) {
    site.fail<shape_error>(
        "the window {} must have a size for each of {} axes; name those to slide along", taps,
        count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const int axis = along.list ? checked_axis((*along.list)[i], given, site) : static_cast<int>(i);
    Shape sizes = type_of(result, site).shape;
    require_sizes(site, at_most(taps[i], sizes[axis]),
                  "a window of {} does not fit in axis {}, of size {}", taps[i], axis, sizes[axis]);
    const ir::Dim windows = max(sizes[axis] - taps[i] + 1, 0);
    OpCall step(site, sliding_body);
    step.add_size(windows);
    step.add_size(taps[i]);
    step.axes = {step.is_eager() ? 1 : axis};
    step.add_input(
        {result, site}, result.dtype(),
        {step.add_size(ir::element_count(ir::take_front(sizes, axis))), step.add_size(sizes[axis]),
         step.add_size(ir::element_count(ir::drop_front(sizes, axis + 1)))});
    sizes[axis] = windows;
    result = step.run(ir::join(sizes, {taps[i]}));
  }
  return result;
}

}  // namespace jit
