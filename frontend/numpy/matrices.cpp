#include <jit/matrices.h>

#include <jit/creation.h>

#include <algorithm>
#include <array>

#include "compiler/ir/sizes.h"
#include "frontend/axis_views.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;

enum class Region : std::uint8_t { on, below, above };

/// Whether each element of the matrices in the last two axes is in that relation to diagonal `k`.
Value mask_of(Region region, Value k, const Shape& shape) {
  const int rank = static_cast<int>(shape.size());
  const Value own = k.builder().iota(shape, rank - 1) - k.builder().iota(shape, rank - 2);
  k = broadcast_value(k, shape);
  if (region == Region::on) return ir::equal(own, k);
  return region == Region::below ? ir::less_equal(own, k) : ir::less_equal(k, own);
}

Value kept_where(Value mask, Value x) { return ir::select(mask, x, ir::full_like(x, 0)); }

Value mask_body(const BodyArguments& in) {
  return mask_of(static_cast<Region>(in.option), in.x[0], in.sizes);
}

array mask(const Site& site, Region region, const shape& sizes, const dim& k, dtype type) {
  const Shape result = checked_shape(sizes, site);
  OpCall call(site, mask_body);
  call.option = static_cast<std::int64_t>(region);
  call.gives = type;
  for (const Dim& size : result) call.add_size(size);
  call.add_input({operand(k), site}, int64);
  return call.run(result);
}

Value triangle_body(const BodyArguments& in) {
  return kept_where(mask_of(static_cast<Region>(in.option), in.x[1], in.x[0].shape()), in.x[0]);
}

array triangle(const UnaryCall& op, Region region, const dim& k) {
  op.require_axes(1);
  const auto& [site, x] = op;
  // As in NumPy, a vector stands for every row of a square matrix.
  const Shape result = x.rank() == 1 ? ir::join(x.shape(), x.shape()) : x.shape();
  const array matrices = converted(site, x, x.element(), result);
  OpCall call(site, triangle_body);
  call.option = static_cast<std::int64_t>(region);
  const int rank = static_cast<int>(result.size());
  add_along(call, {{{matrices, site}, x.element()}}, {rank - 2, rank - 1});
  call.add_input({operand(k), site}, int64);
  return call.run(result);
}

/// `sizes` starts with the row and the column at which the diagonal does.
Value embedding_body(const BodyArguments& in) {
  const Dim size = in.x[0].shape()[0] + in.sizes[0] + in.sizes[1];
  const Shape square{size, size};
  const Value by_row = ir::pad(in.x[0], {{size}, {in.sizes[0]}, {1}});
  const Value k = in.builder.dimension(in.sizes[1] - in.sizes[0]);
  return kept_where(mask_of(Region::on, k, square), ir::broadcast(by_row, square, {0}));
}

/// The diagonal as the first axis. `sizes` starts with its first row and column, and its length.
/// A gather by iotas becomes a strided load, with no division even when the matrix is computed.
Value leading_diagonal(const BodyArguments& in) {
  const Value x =
      ir::transpose(in.x[0], ir::join(in.axes, ir::other_axes(in.axes, in.x[0].rank())));
  ir::Window square = ir::whole_window(x.shape());
  for (const int axis : {0, 1}) {
    square.starts[axis] = in.sizes[axis];
    square.shape[axis] = in.sizes[2];
  }
  const Value i = in.builder.iota({in.sizes[2]}, 0);
  return ir::gather(ir::slice(x, std::move(square)), std::array{i, i});
}

Value diagonal_body(const BodyArguments& in) {
  const Value diagonal = leading_diagonal(in);
  return ir::move_axis(diagonal, 0, diagonal.rank() - 1);
}

Value trace_body(const BodyArguments& in) {
  const Value diagonal = leading_diagonal(in);
  return ir::reduce(diagonal.element() == bool_ ? ir::Op::maximum : ir::Op::add, diagonal, {0});
}

/// One diagonal of the matrices in two axes of an array.
class Diagonal {
 public:
  Diagonal(const UnaryCall& op, std::int64_t k, int row_axis, int column_axis)
      : site_(op.site), x_(op.x) {
    op.require_axes(2);
    plane_ = checked_axes({row_axis, column_axis}, x_.shape(), site_);
    const Dim& rows = x_.shape()[plane_[0]];
    const Dim& columns = x_.shape()[plane_[1]];
    k = std::clamp(k, -ir::most_elements, ir::most_elements);
    row_ = ir::min(std::max<std::int64_t>(-k, 0), rows);
    column_ = ir::min(std::max<std::int64_t>(k, 0), columns);
    length_ = ir::min(rows - row_, columns - column_);
  }

  [[nodiscard]] array elements() const {
    return run(diagonal_body, x_.element(), ir::join(others(), {length_}));
  }
  [[nodiscard]] array sum(dtype type) const { return run(trace_body, type, others()); }

 private:
  [[nodiscard]] Shape others() const {
    return ir::pick(x_.shape(), ir::other_axes(plane_, x_.rank()));
  }

  [[nodiscard]] array run(Body body, dtype type, const Shape& result) const {
    if (length_ == 0) return filled_beside(site_, x_, Scalar(0), type, result);
    OpCall call(site_, body);
    for (const Dim& size : {row_, column_, length_}) call.add_size(size);
    add_along(call, {{x_, type}}, plane_);
    return call.run(result);
  }

  Site site_;
  Argument x_;
  Axes plane_;
  Dim row_;
  Dim column_;
  Dim length_;
};

}  // namespace

array eye(const dim& rows, const dim& columns, const dim& k, dtype type, detail::here where) {
  return mask(site_of("eye", where), Region::on, {rows, columns}, k, type);
}
array eye(const dim& rows, const dim& columns, dtype type, detail::here where) {
  return eye(rows, columns, 0, type, where);
}
array eye(const dim& size, dtype type, detail::here where) {
  return eye(size, size, 0, type, where);
}

array identity(const dim& size, dtype type, detail::here where) {
  return mask(site_of("identity", where), Region::on, {size, size}, 0, type);
}

array tri(const dim& rows, const dim& columns, const dim& k, dtype type, detail::here where) {
  return mask(site_of("tri", where), Region::below, {rows, columns}, k, type);
}
array tri(const dim& rows, const dim& columns, dtype type, detail::here where) {
  return tri(rows, columns, 0, type, where);
}
array tri(const dim& size, dtype type, detail::here where) {
  return tri(size, size, 0, type, where);
}

array tril(const operand& x, const dim& k) { return triangle({"tril", x}, Region::below, k); }
array triu(const operand& x, const dim& k) { return triangle({"triu", x}, Region::above, k); }

array diag(const operand& x, std::int64_t k) {
  const UnaryCall op("diag", x);
  const auto& [site, vector] = op;
  if (vector.rank() == 2) return Diagonal(op, k, 0, 1).elements();
  if (vector.rank() != 1) {
    site.fail<shape_error>("it takes a vector or a matrix, not shape {}; for a stack, use diagonal",
                           to_string(vector.shape()));
  }
  constexpr std::int64_t too_far = std::int64_t{1} << 62;
  k = std::clamp(k, -too_far, too_far);
  const dim size = users_dim(vector.shape()[0] + std::abs(k));
  const Shape result = checked_shape({size, size}, site);
  OpCall call(site, embedding_body);
  for (const std::int64_t start : {-k, k}) call.add_size(std::max<std::int64_t>(start, 0));
  add_along(call, {{vector, vector.element()}}, {0});
  return call.run(result);
}

array diagonal(const operand& x, std::int64_t k, int row_axis, int column_axis) {
  return Diagonal({"diagonal", x}, k, row_axis, column_axis).elements();
}

array trace(const operand& x, std::int64_t k, int row_axis, int column_axis,
            std::optional<dtype> type) {
  const UnaryCall op("trace", x);
  return Diagonal(op, k, row_axis, column_axis).sum(type.value_or(as_total(op.x.element())));
}

}  // namespace jit
