#include "frontend/indexing/positions.h"

#include <array>

#include "frontend/indexing/index_plan.h"
#include "frontend/shapes.h"

namespace jit::frontend {

using ir::Op;
using ir::Value;

Value as_position(Value index) {
  if (index.element() == uint64)
    index = ir::apply(Op::minimum, index, ir::full_like(index, Scalar::highest(int64)));
  return ir::convert(index, int64);
}

void Positions::add(Value index, const ir::Dim& axis, const ir::Dim& size) {
  const auto beside = [&](const ir::Dim& number) {
    return broadcast_value(index.builder().dimension(number), index.shape());
  };
  if (axis == unchecked) {
    indices.push_back(broadcast_value(index, common_));
    return;
  }
  const Value n = beside(size);
  if (mode_ == bounds::wrap) {
    const Value wide = index.element() == uint64 ? index : as_position(index);
    const Value rest = ir::apply(Op::remainder, wide, ir::convert(n, wide.element()));
    indices.push_back(broadcast_value(ir::convert(rest, int64), common_));
    return;
  }

  // The primitives clamp, so clipping takes nothing more.
  const Value i = as_position(index);
  const Value below = ir::less(i, n);
  const Value inside = below & ir::less_equal(-n, i);
  if (mode_ == bounds::check && (index.rank() == 0 || ir::element_count(common_) != 0)) {
    ir::check(inside, std::array{i, beside(axis), n},
              {ir::Failure::Kind::index, std::string(site_of("index", detail::here()).op),
               std::string(out_of_bounds)});
  } else if (mode_ == bounds::fill) {
    valid = valid ? valid & broadcast_value(inside, common_) : broadcast_value(inside, common_);
  }
  const Value position =
      is_signed_integer(index.element()) ? ir::select(ir::less(i, 0), i + n, i) : i;
  indices.push_back(broadcast_value(position, common_));
}

}  // namespace jit::frontend
