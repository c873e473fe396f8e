// These decide a shape. On elements that are known they run on the host, and on others they measure
// a size.
#include <algorithm>

#include <jit/elementwise.h>
#include <jit/indexing.h>

#include "frontend/composite.h"
#include "frontend/known.h"
#include "frontend/map_op.h"
#include "frontend/placement.h"
#include "frontend/trace.h"
#include "runtime/executable.h"

namespace jit {
namespace {

using namespace frontend;

/// Each position goes to its rank among the true ones, or from the far end among the false ones.
/// No two meet, so the scatter is parallel.
array traced_positions(const Site& site, const array& x) {
  Trace& trace = *Trace::current();
  ir::Builder& builder = trace.builder();
  builder.location = site.location;
  const ir::Value given = trace.value_of(x, site);
  ir::Value& positions = trace.positions_in_masks[given.id()];
  if (positions) return trace.wrap(positions);

  const ir::Shape flat{ir::element_count(given.shape())};
  const ir::Value mask = ir::reshape(ir::convert(given, bool_), flat);
  const ir::Value ones = ir::convert(mask, int64);
  const ir::Value so_far = ir::cumulative(ir::Op::add, ones, 0);
  const ir::Value i = builder.iota(flat, 0);
  const ir::Value end = ir::broadcast(builder.dimension(flat[0]), flat, {});
  const ir::Value place = ir::select(mask, so_far, end - i + so_far) - 1;
  const ir::Value sorted = ir::scatter(std::nullopt, i, i, std::array{place}, true);
  positions = ir::slice_axis(sorted, 0, 0, trace.measure(ir::reduce(ir::Op::add, ones, {0})));
  return trace.wrap(positions);
}

Tensor mask_of(const Site& site, const array& values) {
  const Trace::Pause eagerly;
  const Argument argument(values, site);
  return Access::tensor_of(converted(site, argument, bool_, argument.shape()));
}

std::int64_t count_set(std::span<const std::uint8_t> bytes) {
  std::int64_t count = 0;
  // Blocks of a constant length become vector code.
  constexpr std::size_t block = 128;
  for (; bytes.size() >= block; bytes = bytes.subspan(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += bytes[i] != 0 ? 1 : 0;
    count += in_block;
  }
  return count + std::ranges::count_if(bytes, [](std::uint8_t byte) { return byte != 0; });
}

/// For each axis of `sizes`, where the mask is set.
std::vector<array> coordinates(const Site& site, const Tensor& given, const shape& sizes) {
  const Tensor mask = given.on(cpu());
  const auto* bytes = static_cast<const std::uint8_t*>(mask.data());
  const std::int64_t total = count_set({bytes, static_cast<std::size_t>(mask.count())});
  std::vector<array> result;
  std::vector<std::int64_t*> axes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    // One more, because the loop below stores before it knows whether to keep.
    const Tensor room = runtime::allocate_result(int64, total + 1, site);
    axes.push_back(static_cast<std::int64_t*>(room.data()));
    result.push_back(Access::make(room.view(total)));
  }

  std::int64_t* const columns = axes.back();
  const std::int64_t width = sizes.back();
  for (std::int64_t row = 0, found = 0; found < total; ++row, bytes += width) {
    const std::int64_t first = found;
    for (std::int64_t i = 0; i < width; ++i) {
      columns[found] = i;
      found += bytes[i] != 0 ? 1 : 0;
    }
    std::int64_t rest = row;
    for (std::size_t axis = sizes.size() - 1; found > first && axis-- > 0; rest /= sizes[axis]) {
      std::fill(axes[axis] + first, axes[axis] + found, rest % sizes[axis]);
    }
  }
  for (array& positions : result) positions = moved_to(positions, given.place());
  return result;
}

}  // namespace

std::vector<array> nonzero(const operand& x) {
  const Site site = site_of("nonzero", x);
  const array given = Argument(x, site).to_array();
  if (given.ndim() == 0)
    site.fail<shape_error>("an array of rank 0 has no indices; use flatnonzero");
  if (const std::optional<array> values = try_known(given, site))
    return coordinates(site, mask_of(site, *values), given.shape());

  const Composite call(site);
  std::vector<array> axes(given.ndim());
  axes[0] = traced_positions(site, given);
  for (int axis = given.ndim(); --axis > 0;) {
    const array outer = floor_divide(axes[0], given.dim(axis));
    axes[axis] = axes[0] - outer * given.dim(axis);
    axes[0] = outer;
  }
  return axes;
}

array flatnonzero(const operand& x) {
  const Site site = site_of("flatnonzero", x);
  const array given = Argument(x, site).to_array();
  const std::optional<array> values = try_known(given, site);
  return values ? coordinates(site, mask_of(site, *values), given.size()).front()
                : traced_positions(site, given);
}

}  // namespace jit
