// These decide a shape, so they run on the host, on elements that are known.
#include <algorithm>

#include <jit/indexing.h>

#include "frontend/known.h"
#include "frontend/map_op.h"
#include "frontend/placement.h"
#include "frontend/trace.h"
#include "runtime/executable.h"

namespace jit {
namespace {

using namespace frontend;

Tensor known_mask(const Site& site, const operand& x) {
  const array values = known(Argument(x, site).to_array(), site);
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
  const Tensor mask = known_mask(site, x);
  if (mask.sizes().empty())
    site.fail<shape_error>("an array of rank 0 has no indices; use flatnonzero");
  return coordinates(site, mask, mask.sizes());
}

array flatnonzero(const operand& x) {
  const Site site = site_of("flatnonzero", x);
  const Tensor mask = known_mask(site, x);
  return coordinates(site, mask, mask.count()).front();
}

}  // namespace jit
