// Elements chosen by indices or conditions. Each function here spells out an index expression.
#include <jit/rearranging.h>

#include <jit/creation.h>
#include <jit/elementwise.h>
#include <jit/manipulation.h>

#include "frontend/composite.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/literal.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"

namespace jit {
namespace {

using namespace frontend;

void require_integers(const Site& site, const array& indices) {
  if (is_integer(indices.dtype())) return;
  site.fail<index_error>("the indices must be integers, not {}; convert them with astype",
                         indices.dtype());
}

/// 0 to `count - 1` along one axis of so many.
array positions_along(int axis, int rank, const dim& count) {
  ir::Shape line(rank, 1);
  line[axis] = to_dim(count);
  return reshape(arange(count), users_shape(line));
}

/// The expression that picks by `indices` along the axis, and keeps its place along the others.
std::vector<index> along_lanes(const Site& site, const Lanes& lanes, const array& indices) {
  require_integers(site, indices);
  const int rank = lanes.x.ndim();
  const ir::Axes others = ir::other_axes({lanes.axis}, rank);
  const auto across = [&](const array& x) { return ir::pick(to_dims(x.shape()), others); };
  const std::optional<ir::Shape> common =
      indices.ndim() == rank ? common_shape(across(lanes.x), across(indices)) : std::nullopt;
  if (!common) {
    site.fail<shape_error>(
        "indices of shape {} do not suit shape {} along axis {}; they need as many axes, and must "
        "broadcast along the others",
        indices.shape(), lanes.x.shape(), lanes.axis);
  }
  for (const array& x : {lanes.x, indices}) require_broadcast(site, across(x), *common);
  std::vector<index> expression;
  for (int axis = 0; axis < rank; ++axis) {
    expression.emplace_back(axis == lanes.axis ? indices
                                               : positions_along(axis, rank, lanes.x.dim(axis)));
  }
  return expression;
}

Lanes lanes_of(const Composite& call, const operand& x, std::optional<int> axis) {
  const array values = call.input(x);
  const UnaryCall op(call.site.op, values);
  if (axis) op.require_axes(1);
  return {call.site, op.x, axis};
}

}  // namespace

array take(const operand& x, const detail::literal& indices, std::optional<int> axis, bounds mode) {
  const Composite call("take", x);
  const Lanes lanes(call.site, {call.input(x), call.site}, axis);
  array positions = integers_of(call.site, indices);
  if (positions.dtype() == bool_) positions = positions.astype(int64);  // as in NumPy, no mask
  require_integers(call.site, positions);
  std::vector<index> expression(lanes.axis, slice());
  expression.emplace_back(mode == bounds::clip ? maximum(positions, 0) : positions);
  return lanes.x.at(expression).get(mode);
}

array take_along_axis(const operand& x, const operand& indices, std::optional<int> axis) {
  const Composite call("take_along_axis", x);
  const Lanes lanes = lanes_of(call, x, axis);
  return lanes.x(along_lanes(call.site, lanes, call.input(indices)));
}

array put_along_axis(const operand& x, const operand& indices, const operand& values,
                     std::optional<int> axis) {
  const Composite call("put_along_axis", x);
  const Lanes lanes = lanes_of(call, x, axis);
  const array written = lanes.x.at(along_lanes(call.site, lanes, call.input(indices))).set(values);
  return reshaped(call.site, {written, call.site}, Argument(x, call.site).shape());
}

array one_hot(const operand& indices, const dim& classes, dtype type, int axis) {
  const Composite call("one_hot", indices);
  const Site& site = call.site;
  const array given = call.input(indices);
  require_integers(site, given);
  checked_shape(classes, site);
  const array column = expand_dims(given, axis);
  axis = checked_axis(axis, type_of(column, site).shape, site);
  const array row = positions_along(axis, column.ndim(), classes);
  const auto matches = [](const BodyArguments& in) {
    return ir::convert(ir::equal(spread(in, 0), spread(in, 1)), static_cast<dtype>(in.option));
  };
  return map_op(site, matches, static_cast<std::int64_t>(type),
                {{{column, site}, int64}, {{row, site}, int64}});
}

array select(const std::vector<array>& conditions, const std::vector<array>& choices,
             const operand& otherwise, detail::here where) {
  const Composite call("select", where);
  if (conditions.empty() || conditions.size() != choices.size()) {
    call.site.fail<shape_error>(
        "there are {} conditions and {} choices; give a choice for each, and at least one",
        conditions.size(), choices.size());
  }
  std::vector<array> values = choices;
  values.push_back(Argument(otherwise, call.site).to_array());
  values = call.promoted(values);
  array chosen = values.back();
  for (std::size_t i = conditions.size(); i-- > 0;) {
    if (const dtype type = type_of(conditions[i], call.site).element; type != bool_)
      call.site.fail<dtype_error>("condition {} is {}, not bool; compare it with 0", i, type);
    chosen = jit::where(conditions[i], values[i], chosen);
  }
  return chosen;
}

}  // namespace jit
