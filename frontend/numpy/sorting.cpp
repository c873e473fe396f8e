#include <jit/sorting.h>

#include <jit/manipulation.h>

#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/order.h"
#include "frontend/shapes.h"
#include "frontend/window.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Value;

enum class Gives : bool { positions, values };

/// `option` is the direction.
template <Gives What>
Value sort_body(const BodyArguments& in) {
  const int last = in.x[0].rank() - 1;
  const Value x = ir::move_axis(in.x[0], in.axes[0], last);
  const auto direction = static_cast<Direction>(in.option);
  return ir::move_axis(
      What == Gives::values ? sorted_values(x, direction) : sorting_positions(x, direction), last,
      in.axes[0]);
}

/// The inputs are an array and positions along its last axis.
Value take_body(const BodyArguments& in) { return take_along_last(in.x[0], in.x[1]); }

array sorted(const Site& site, Body body, const Lanes& lanes, Direction direction) {
  return along_axis(site, body, lanes.x, lanes.axis, lanes.length,
                    static_cast<std::int64_t>(direction));
}

Direction direction_of(bool descending) {
  return descending ? Direction::descending : Direction::ascending;
}

}  // namespace

array sort(const operand& x, std::optional<int> axis, bool descending) {
  const Site site = site_of("sort", x);
  const Argument given(x, site);
  if (axis) checked_axis(*axis, given.shape(), site);  // unlike argsort, NumPy's refuses rank 0
  return sorted(site, sort_body<Gives::values>, {site, given, axis}, direction_of(descending));
}

array argsort(const operand& x, std::optional<int> axis, bool descending) {
  const Site site = site_of("argsort", x);
  return sorted(site, sort_body<Gives::positions>, {site, {x, site}, axis},
                direction_of(descending));
}

top_k_result top_k(const operand& x, const dim& k, int axis) {
  const Composite call("top_k", x);
  const Site& site = call.site;
  const AlongAxes op(site, {x, site}, axis);
  const ir::Dim wanted = to_dim(k);
  require_sizes(site, at_most(0, wanted) & at_most(wanted, op.length()),
                "cannot take {} of the {} elements along axis {}; use a k from 0 to {}", k,
                op.length(), axis, op.length());
  const array rows = op.as_rows();
  const array order =
      sorted(site, sort_body<Gives::positions>, {site, {rows, site}, 1}, Direction::reversed);
  const ir::Shape taken{to_dim(rows.dim(0)), wanted};
  const array positions = sliced(site, {order, site}, ir::whole_window(taken), taken);

  OpCall take(site, take_body);
  const int count = take.add_size(taken[0]);
  take.add_input({rows, site}, rows.dtype(), {count, take.add_size(op.length())});
  take.add_input({positions, site}, int64, {count, take.add_size(wanted)});
  const ir::Shape result = ir::join(op.reduced_shape(reduced_axes::dropped), {wanted});
  return {moveaxis(take.run(result), -1, axis),
          moveaxis(reshaped(site, {positions, site}, result), -1, axis)};
}

}  // namespace jit
