#include <jit/statistics.h>

#include "frontend/composite.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/operands.h"
#include "frontend/numpy/order.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// The line through two points, at `x`. At a knot it is exact and still has its slope. Where
/// infinities make it NaN, it is measured from the other end, as NumPy does.
Value line_at(Value x, Value x0, Value x1, Value y0, Value y1) {
  const Value slope = (y1 - y0) / (x1 - x0);
  const Value from_start = slope * (x - x0) + y0;
  const Value from_end = slope * (x - x1) + y1;
  const Value at_end = ir::equal(x, x1);
  const Value line = ir::select(at_end, from_end, from_start);
  const Value stays = ir::equal(x, x0) | (is_nan(from_end) & ir::equal(y0, y1));
  return ir::select(is_nan(line), ir::select(at_end, y1, ir::select(stays, y0, from_end)), line);
}

/// The inputs are xp, x, fp, left and right.
Value interpolation_body(const BodyArguments& in) {
  const Value knots = in.x[0];
  const Value x = in.x[1];
  const Value last = spread_size(in.builder, knots.shape()[0] - 1, x.shape());
  const Value passed = search(in, side::right);
  const Value end = ir::apply(Op::minimum, passed, last);
  const Value start = end - 1;
  const auto interpolated = [&](const auto& part) {
    const Value heights = part(in.x[2]);
    const Value line = line_at(x, look_up(knots, start), look_up(knots, end),
                               look_up(heights, start), look_up(heights, end));
    // With one knot, even NaN is neither to its left nor to its right.
    const Value unknown = part(ir::convert(x, in.x[2].element()));
    const Value inside = ir::select(
        is_nan(x), ir::select(ir::equal(last, 0), look_up(heights, last), unknown), line);
    return ir::select(ir::equal(passed, 0), broadcast_value(part(in.x[3]), x.shape()),
                      ir::select(ir::less(look_up(knots, last), x),
                                 broadcast_value(part(in.x[4]), x.shape()), inside));
  };
  if (!is_complex(in.x[2].element())) return interpolated(std::identity());
  return ir::complex(interpolated(ir::real), interpolated(ir::imag));
}

}  // namespace

array interp(const operand& x, const operand& xp, const operand& fp,
             const std::optional<array>& left, const std::optional<array>& right) {
  const Composite call("interp", x);
  const Site& site = call.site;
  const array points = unrounded(x, site);
  const array knots = call.input(xp);
  array heights = call.input(fp);
  require_real(points, "x", site);
  require_real(knots, "xp", site);
  require_vector(knots, "xp", site);
  const ir::Shape line_shape = type_of(knots, site).shape;
  require_sizes(site, same(type_of(heights, site).shape, line_shape) & at_most(1, line_shape[0]),
                "xp has shape {} and fp {}; give them one length, of 1 or more", line_shape,
                heights.shape());
  heights = with_shape(site, heights, line_shape);
  const dtype type = at_least_default_float(call.result_type({x, xp, fp}));
  const auto outside = [&](const std::optional<array>& given, std::int64_t nearest) {
    if (!given) return std::as_const(heights)(nearest);
    array value = unrounded(*given, site);
    if (value.ndim() != 0)
      site.fail<shape_error>("left and right must be scalars, not of shape {}", value.shape());
    if (!is_complex(type)) require_real(value, "left and right of a real fp", site);
    return value;
  };
  const array before = outside(left, 0);
  const array after = outside(right, -1);

  const Argument sought(points, site);
  OpCall line(site, interpolation_body);
  add_search_inputs(line, {knots, site}, sought, real_dtype(type));
  line.add_input({heights, site}, type, {0});
  line.add_input({before, site}, type);
  line.add_input({after, site}, type);
  return line.run(sought.shape());
}

}  // namespace jit
