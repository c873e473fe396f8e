#include <jit/matmul.h>

#include <array>

#include "frontend/movement.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Shape;
using ir::Value;

/// The inputs are matrices, with batch axes that broadcast.
Value matmul_body(const BodyArguments& in) {
  const Shape batch = ir::drop_back(in.sizes, 3);
  // Bools are counted in floats, where a sum of ones cannot wrap back to zero.
  const dtype type = in.x[0].element();
  const auto prepared = [&](Value x) {
    const Value numbers = ir::convert(x, type == bool_ ? float32 : type);
    return broadcast_value(numbers, ir::join(batch, ir::drop_front(x.shape(), x.rank() - 2)));
  };
  const Value a = prepared(in.x[0]);
  return ir::convert(ir::matmul(a, prepared(in.x[1])), type);
}

}  // namespace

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
  if (depth != right[right.size() - 2]) {
    fail(fmt::format("the left has {} columns and the right {} rows, so transpose or reshape one",
                     depth, right[right.size() - 2]));
  }
  Shape left_batch = ir::drop_back(left, 2);
  const Shape right_batch = ir::drop_back(right, 2);
  const std::optional<Shape> common = common_shape(left_batch, right_batch);
  if (!common) fail("the axes before the last two must broadcast");
  Shape batch = common.value_or(Shape());

  Shape result = batch;
  if (given[0].rank() > 1) result.push_back(left[left.size() - 2]);
  if (given[1].rank() > 1) result.push_back(right.back());
  // A batch against one matrix is one taller matrix, and so is its gradient.
  if (right_batch.empty()) {
    left = {ir::element_count(ir::drop_back(left, 1)), depth};
    left_batch = batch = {};
  }

  OpCall call(site, matmul_body);
  detail::small_vector<View, 3> views(2, View());
  if (!batch.empty())
    views =
        add_broadcast_sizes(call, batch, std::array<const Shape*, 2>{&left_batch, &right_batch});
  // One row or one column is worth code of its own.
  const auto side = [&](const ir::Dim& size) {
    const int position = call.add_size(size);
    return size == 1 ? fixed(1) : position;
  };
  const int m = side(left[left.size() - 2]);
  const int n = side(right.back());
  const int k = call.add_size(depth);
  const dtype type = result_type(given, site);
  const array rows = reshaped(site, given[0], left);
  const array columns = reshaped(site, given[1], right);
  call.add_input({rows, site}, type, ir::join(views[0], {m, k}));
  call.add_input({columns, site}, type, ir::join(views[1], {k, n}));
  return call.run(result);
}

}  // namespace jit
