#include <jit/sharing.h>

#include <algorithm>

#include "frontend/host_memory.h"
#include "frontend/sharing/foreign.h"

namespace jit {

using namespace frontend;

array borrow(const detail::loan& values) { return borrow(values, values.length); }

array borrow(const detail::loan& values, const shape& sizes, detail::here where) {
  const Site site{"borrow", where};
  const ForeignLayout layout(values.type, sizes, site);
  if (layout.count() != values.length) {
    site.fail<shape_error>(
        "shape {} has {} elements, but the range has {}; give a shape that fits, or a subspan",
        sizes, layout.count(), values.length);
  }
  return layout.at(values.data, nullptr);
}

array borrow(const detail::loan& values, const shape& sizes, const shape& strides,
             std::optional<std::int64_t> first, detail::here where) {
  const Site site{"borrow", where};
  const ForeignLayout layout(values.type, sizes, strides, site);
  if (layout.count() == 0) return layout.at(nullptr, nullptr);

  const auto [lowest, highest] = layout.reach();
  const std::int64_t start = first.value_or(-lowest);
  if (start < -lowest || start >= values.length - highest) {
    site.fail<shape_error>(
        "shape {} with strides {} reaches {} elements before element {} and {} after it, but the "
        "range has only {}; count strides in elements, and give a range that holds them all",
        sizes, strides, -lowest, start, highest, values.length);
  }
  return layout.at(static_cast<const std::byte*>(values.data) + (start * itemsize(values.type)),
                   nullptr);
}

bool shares_memory(const array& a, const array& b, detail::here where) {
  const auto addresses_of = [&](const array& x) {
    const Tensor& values = memory_of(x, {"shares_memory", where});
    const auto begin = reinterpret_cast<std::uintptr_t>(values.data());
    return std::pair(begin, begin + values.bytes());
  };
  const auto [a_begin, a_end] = addresses_of(a);
  const auto [b_begin, b_end] = addresses_of(b);
  return std::max(a_begin, b_begin) < std::min(a_end, b_end);
}

}  // namespace jit
