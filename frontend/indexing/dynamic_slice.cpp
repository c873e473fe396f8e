// Eagerly the starts are known, and a block is a window. Under a trace it is a gather or a scatter
// whose indices are a clamped start plus an iota, which the compiler turns back into a window.
#include <array>

#include <jit/indexing.h>

#include "frontend/indexing/positions.h"
#include "frontend/indexing/writing.h"
#include "frontend/placement.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"
#include "frontend/window.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Shape;
using ir::Value;

constexpr std::string_view sticks_out =
    "a block of {} from index {} is out of bounds for axis {} with size {}; to move it in, pass "
    "bounds::clip";

void check_block(const Site& site, const Shape& shape, const Shape& block, const Arrays& starts,
                 bounds mode) {
  if (mode != bounds::check && mode != bounds::clip)
    site.fail<index_error>("a block can be checked or clipped; to fill or wrap, index with .at");
  if (starts.size() != shape.size() || block.size() != shape.size()) {
    site.fail<shape_error>(
        "{} starts and a block of shape {} do not suit an array of shape {}; give a start and a "
        "size for each axis",
        starts.size(), to_string(block), to_string(shape));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    require_sizes(site, at_most(block[axis], shape[axis]),
                  "a block of shape {} is larger than the array, of shape {}", block, shape);
    if (const ir::Type start = type_of(starts[axis], site);
        start.rank() != 0 || !is_integer(start.element)) {
      site.fail<index_error>("each start must be one integer, not {}", to_string(start));
    }
  }
}

ir::Window window_at(const Site& site, const Shape& shape, const Shape& block, const Arrays& starts,
                     bounds mode) {
  ir::Window window{block, {}, Shape(block.size(), 1)};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t size = shape[axis].constant();
    const std::int64_t last = size - block[axis].constant();
    const Scalar scalar = number_in(concrete_elements(starts[axis], site));
    const auto given = fits(scalar, int64) ? scalar.as<std::int64_t>() : INT64_MAX;
    const std::int64_t start = given < 0 ? given + size : given;
    if (mode == bounds::check && (start < 0 || start > last))
      site.fail<index_error>(sticks_out, block[axis], given, axis, size);
    window.starts.push_back(std::clamp<std::int64_t>(start, 0, last));
  }
  return window;
}

/// The inputs are the array, the starts and, for an update, the block. `sizes` is the block's
/// shape, and `option` the mode.
Value block_body(const BodyArguments& in) {
  const Value x = in.x[0];
  const bool updates = std::ssize(in.x) > x.rank() + 1;
  if (x.rank() == 0) return in.x.back();
  ir::Values indices;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Value size = in.builder.dimension(x.shape()[axis]);
    const Value last = in.builder.dimension(x.shape()[axis] - in.sizes[axis]);
    const Value given = as_position(in.x[axis + 1]);
    const Value start = ir::select(ir::less(given, 0), given + size, given);
    if (static_cast<bounds>(in.option) == bounds::check) {
      const Value is_inside = ir::less_equal(0, start) & ir::less_equal(start, last);
      ir::check(
          is_inside,
          std::array{in.builder.dimension(in.sizes[axis]), given, in.builder.dimension(axis), size},
          {ir::Failure::Kind::index, updates ? "dynamic_update_slice" : "dynamic_slice",
           std::string(sticks_out)});
    }
    const Value clamped = ir::clamp(start, x.shape()[axis] - in.sizes[axis]);
    indices.push_back(broadcast_value(clamped, in.sizes) + in.builder.iota(in.sizes, axis));
  }
  return updates ? ir::scatter(std::nullopt, x, in.x.back(), indices, true)
                 : ir::gather(x, indices);
}

void add_block_inputs(OpCall& call, const Site& site, const Argument& x, const Shape& block,
                      const Arrays& starts, bounds mode) {
  call.option = static_cast<std::int64_t>(mode);
  for (const ir::Dim& size : block) call.add_size(size);
  call.add_input(x, x.element());
  for (const array& start : starts) call.add_input({start, site}, start.dtype());
}

}  // namespace

array dynamic_slice(const operand& x, const Arrays& starts, const shape& sizes, bounds mode) {
  const Site site = site_of("dynamic_slice", x);
  const Argument source(x, site);
  const Shape block = checked_shape(sizes, site);
  check_block(site, source.shape(), block, starts, mode);
  OpCall call(site, block_body);
  if (call.is_eager())
    return sliced(site, source, window_at(site, source.shape(), block, starts, mode), block);
  add_block_inputs(call, site, source, block, starts, mode);
  return call.run(block);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): owning `x` is what allows writing into it
array dynamic_update_slice(array x, const operand& block, const Arrays& starts, bounds mode) {
  const Site site = site_of("dynamic_update_slice", block);
  const Argument target(x, site);
  Placement placement(site);
  placement.add(x);
  placement.add(Argument(block, site).to_array());
  const array values = as_assigned(site, Argument(block, site).to_array(), target.element());
  const Argument update(values, site);
  check_block(site, target.shape(), update.shape(), starts, mode);
  OpCall call(site, block_body);
  if (call.is_eager()) {
    return with_window(site, x, window_at(site, target.shape(), update.shape(), starts, mode),
                       values, update.shape());
  }
  add_block_inputs(call, site, target, update.shape(), starts, mode);
  call.add_input(update, target.element());
  return call.run(target.shape());
}

}  // namespace jit
