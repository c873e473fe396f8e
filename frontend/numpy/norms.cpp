#include <jit/products.h>

#include <jit/creation.h>
#include <jit/linalg.h>

#include <cmath>
#include <limits>

#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/shapes.h"
#include "frontend/unary_call.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Axes;
using ir::Op;
using ir::Shape;
using ir::Value;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// `x`, with no slope where `size` is 0, for a function whose own slope is infinite there.
Value flat_at_zero(Value x, Value size) {
  return ir::select(ir::equal(size, 0), ir::apply(Op::stop_gradient, x), x);
}

Value magnitude(Value x) {
  if (!is_complex(x.element())) return ir::apply(Op::abs, x);
  x = flat_at_zero(x, x);
  return ir::apply(Op::hypot, ir::real(x), ir::imag(x));
}

Value euclidean_body(const BodyArguments& in) {
  const auto square = [](Value x) { return x * x; };
  const Value x = in.x[0];
  const Value squares =
      is_complex(x.element()) ? square(ir::real(x)) + square(ir::imag(x)) : square(x);
  const Value total = ir::reduce(Op::add, squares, in.axes);
  return ir::apply(Op::sqrt, flat_at_zero(total, total));
}

template <Op Combiner>
Value magnitudes_body(const BodyArguments& in) {
  return ir::reduce(Combiner, magnitude(in.x[0]), in.axes);
}

Value nonzeros_body(const BodyArguments& in) {
  return ir::reduce(Op::add, ir::convert(ir::not_equal(in.x[0], 0), int64), in.axes);
}

/// The second input is the order, as a float64.
Value power_body(const BodyArguments& in) {
  const auto raised = [](Value x, Value power) {
    return ir::apply(Op::pow, flat_at_zero(x, x),
                     broadcast_value(ir::convert(power, x.element()), x.shape()));
  };
  return raised(ir::reduce(Op::add, raised(magnitude(in.x[0]), in.x[1]), in.axes), 1 / in.x[1]);
}

Body body_for(double order) {
  if (order == 2) return euclidean_body;
  if (order == 1) return magnitudes_body<Op::add>;
  if (order == 0) return nonzeros_body;
  if (order == infinity) return magnitudes_body<Op::maximum>;
  return order == -infinity ? magnitudes_body<Op::minimum> : power_body;
}

array vector_norms(const Composite& call, const array& x, double order, const axes& along,
                   reduced_axes keep) {
  const AlongAxes op(call.site, {x, call.site}, along);
  const dtype type = call.as_quotient(x.dtype());
  if (order == infinity && op.length() == 0)
    return zeros(users_shape(op.reduced_shape(keep)), real_dtype(type));
  if (order == -infinity) op.require_elements();
  const Body body = body_for(order);
  const array norms = op.reduce(body, {type, real_dtype(type)}, keep, 0,
                                body == power_body ? std::optional<Scalar>(order) : none);
  return order == infinity ? provided(call.site, at_most(1, op.length()), norms, 0) : norms;
}

array matrix_norms(const Composite& call, const array& x, const norm_order& order,
                   const Axes& plane, reduced_axes keep) {
  if (!order.power && order.name.value_or("fro") == "fro")
    return vector_norms(call, x, 2, plane, keep);
  const double power = order.power.value_or(0);
  if (std::abs(power) == 2 || order.name == "nuc") {
    const Shape sizes = type_of(x, call.site).shape;
    const Axes others = ir::other_axes(plane, static_cast<int>(sizes.size()));
    const array values =
        linalg::svdvals(transposed(call.site, {x, call.site}, ir::join(others, plane))
                            .astype(call.as_quotient(x.dtype())));
    const array norms = vector_norms(call, values, order.name ? 1 : std::copysign(infinity, power),
                                     -1, reduced_axes::dropped);
    return reshaped(call.site, {norms, call.site},
                    AlongAxes(call.site, {x, call.site}, plane).reduced_shape(keep));
  }
  if (std::abs(power) != 1 && !std::isinf(power)) {
    call.site.fail<error>(
        "the matrix norm of order {} does not exist; use \"fro\", \"nuc\", 1, 2, their negatives "
        "or an infinity",
        order.name.value_or(fmt::format("{}", power)));
  }
  const int summed = std::isinf(power) ? 1 : 0;
  const array sums = vector_norms(call, x, 1, plane[summed], keepdims);
  return vector_norms(call, sums, std::copysign(infinity, power), plane, keep);
}

}  // namespace

array norm(const operand& x, const norm_order& order, const axes& along, reduced_axes keep) {
  const Composite call("norm", x);
  const array values = call.input(x);
  const Axes reduced = checked_axes(along, type_of(values, call.site).shape, call.site);
  const bool is_plain = !along.list && !order.power && !order.name;
  if (!is_plain && reduced.size() != 1 && reduced.size() != 2) {
    call.site.fail<shape_error>(
        "it takes one axis or two, but has {} of shape {}; name them, or use linalg::vector_norm",
        reduced.size(), values.shape());
  }
  if (reduced.size() == 2) return matrix_norms(call, values, order, reduced, keep);
  if (order.name) {
    call.site.fail<error>("a vector has no norm of order \"{}\"; give a number, or two axes",
                          *order.name);
  }
  return vector_norms(call, values, order.power.value_or(2), along, keep);
}

array linalg::vector_norm(const operand& x, const axes& along, reduced_axes keep, double order) {
  const Composite call("vector_norm", x);
  return vector_norms(call, call.input(x), order, along, keep);
}

array linalg::matrix_norm(const operand& x, reduced_axes keep, const norm_order& order) {
  const Composite call("matrix_norm", x);
  UnaryCall("matrix_norm", x).require_axes(2);
  return norm(x, order, {-2, -1}, keep);
}

}  // namespace jit
