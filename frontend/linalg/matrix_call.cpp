#include "frontend/linalg/matrix_call.h"

#include <limits>

#include <jit/dtype_info.h>
#include <jit/elementwise.h>

#include "compiler/passes/linalg/unrolled.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/operands.h"
#include "frontend/shapes.h"

namespace jit::frontend {

using ir::Shape;
using ir::Value;

MatrixCall::MatrixCall(std::string_view name, const operand& a, Form form) : Composite(name, a) {
  take({input(a)}, form);
}

MatrixCall::MatrixCall(std::string_view name, const operand& a, const operand& b, Form form)
    : Composite(name, a) {
  take(promoted({a, b}), form);
  const Shape left = type_of(inputs_[0], site).shape;
  const Shape given = type_of(inputs_[1], site).shape;
  if (given.empty())
    site.fail<shape_error>("the right-hand side must be a vector or matrices, not one number");
  has_vector_ = given.size() == 1;
  const Shape right = has_vector_ ? ir::join(given, {1}) : given;
  const ir::Dim& rows = left[left.size() - 2];
  require_sizes(site, same(rows, right[right.size() - 2]),
                "matrices of shape {} have {} rows, and a right-hand side of shape {} has {}{}",
                left, rows, given, right[right.size() - 2],
                has_vector_ ? "" : "; for a batch of vectors, add a last axis of size 1");
  if (!common_shape(ir::drop_back(left, 2), ir::drop_back(right, 2))) {
    site.fail<shape_error>("in shapes {} and {}, the axes before the last two must broadcast", left,
                           given);
  }
  inputs_[1] = with_size(site, reshaped(site, {inputs_[1], site}, right),
                         static_cast<int>(right.size()) - 2, rows);
}

void MatrixCall::take(Arrays operands, Form form) {
  inputs_ = std::move(operands);
  const Shape sizes = type_of(inputs_[0], site).shape;
  if (sizes.size() < 2)
    site.fail<shape_error>("it takes matrices, with two axes or more, not shape {}", sizes);
  const ir::Dim& rows = sizes[sizes.size() - 2];
  if (form == Form::square) {
    require_sizes(site, same(rows, sizes.back()), "it takes square matrices, not shape {}", sizes);
    inputs_[0] = with_size(site, inputs_[0], static_cast<int>(sizes.size()) - 1, rows);
  }
  if (const ir::Dim count = rows * sizes.back();
      count.is_constant() && count.constant() > runtime::most_matrix_elements) {
    site.fail<limit_error>("a matrix of {} by {} is too large; the limit is {} elements", rows,
                           sizes.back(), runtime::most_matrix_elements);
  }
  type_ = as_quotient(inputs_[0].dtype());
  for (array& x : inputs_) {
    if (x.dtype() != as_accumulator(type_)) x = x.astype(as_accumulator(type_));
  }
}

void MatrixCall::add_tolerance(const std::optional<array>& rtol) {
  const Shape sizes = type_of(inputs_[0], site).shape;
  const dtype real = real_dtype(inputs_[0].dtype());
  if (rtol) require_real(*rtol, "rtol", site);
  const array longer = users_dim(max(sizes.back(), sizes[sizes.size() - 2]));
  const array given = rtol ? *rtol : longer.astype(real) * finfo(real).eps;
  const array each = converted(site, {given, site}, real, ir::drop_back(sizes, 2));
  inputs_.push_back(reshaped(site, {each, site}, ir::join(ir::drop_back(sizes, 2), {1, 1})));
}

Arrays MatrixCall::run(MatrixBody body, const MatrixOptions& options) const {
  const auto is_general = [](std::size_t, const shape& sizes, std::size_t axis) {
    return axis + 2 < sizes.size() || sizes[axis] > passes::largest_unrolled_matrix;
  };
  Arrays results = call_body(site, body, inputs_, options, is_general);
  if (has_vector_)
    results[0] =
        reshaped(site, {results[0], site}, ir::drop_back(type_of(results[0], site).shape, 1));
  for (array& result : results) {
    if (is_half(type_) && is_floating(result.dtype())) result = result.astype(type_);
  }
  return results;
}

Value guarded_by(Value is_good, Value result, linalg::on_failure outcome, const Site& site,
                 std::string_view problem) {
  if (outcome == linalg::on_failure::raise) {
    ir::check_elements(
        is_good, {},
        {ir::Failure::Kind::linalg, std::string(site.op),
         fmt::format("the matrix is {}; on_failure::nan gives NaNs instead", problem)});
    return result;
  }
  // As a factor, it gives a failed element's derivatives NaNs too.
  const Value ones = ir::convert(ir::full_like(is_good, true), real_dtype(result.element()));
  const Value factor =
      ir::select(is_good, ones, ir::full_like(ones, std::numeric_limits<double>::quiet_NaN()));
  const Value spread =
      ir::throughout(broadcast_value(factor, ir::batch_of(result)), result.shape());
  return result * ir::convert(spread, result.element());
}

Shape common_batch(Value a, Value b) {
  return common_shape(ir::batch_of(a), ir::batch_of(b)).value_or(Shape());
}

Value with_batch(Value a, const Shape& batch) {
  return broadcast_value(a, ir::join(batch, {ir::rows_of(a), ir::columns_of(a)}));
}

}  // namespace jit::frontend
