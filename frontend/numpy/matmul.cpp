#include <jit/matmul.h>

#include <array>

#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/contraction.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {

using namespace frontend;
using ir::Shape;

array matmul(const operand& a, const operand& b) {
  const Site site = site_of("matmul", a);
  const std::array given{Argument(a, site), Argument(b, site)};
  const auto fail = [&](std::string_view cause) {
    site.fail<shape_error>("shapes {} and {} do not multiply; {}", to_string(given[0].shape()),
                           to_string(given[1].shape()), cause);
  };
  if (given[0].rank() == 0 || given[1].rank() == 0) fail("to scale an array, use *");
  Shape left = given[0].rank() == 1 ? ir::join({1}, given[0].shape()) : given[0].shape();
  const Shape right = given[1].rank() == 1 ? ir::join(given[1].shape(), {1}) : given[1].shape();
  const ir::Dim depth = left.back();
  require_sizes(
      site, same(depth, right[right.size() - 2]),
      "shapes {} and {} do not multiply; the left has {} columns and the right {} rows, so "
      "transpose or reshape one",
      given[0].shape(), given[1].shape(), depth, right[right.size() - 2]);
  const std::optional<Shape> batch = common_shape(ir::drop_back(left, 2), ir::drop_back(right, 2));
  if (!batch) fail("the axes before the last two must broadcast");

  Shape result = batch.value_or(Shape());
  if (given[0].rank() > 1) result.push_back(left[left.size() - 2]);
  if (given[1].rank() > 1) result.push_back(right.back());
  // A batch against one matrix is one taller matrix, and so is its gradient.
  if (right.size() == 2) left = {ir::element_count(ir::drop_back(left, 1)), depth};
  const dtype type = result_type(given, site);
  const array rows =
      with_size(site, reshaped(site, given[1], right), static_cast<int>(right.size()) - 2, depth);
  return multiplied(site, {reshaped(site, given[0], left)}, {rows}, {type, type}, result);
}

}  // namespace jit
