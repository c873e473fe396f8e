// Sums, products and counts.
#include <jit/reductions.h>

#include <array>
#include <utility>

#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/numpy/doubling.h"
#include "frontend/window.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// Bools add as `any` does, and multiply as `all` does.
template <Op Combiner>
Value combined(Value x, const ir::Axes& along) {
  constexpr Op logical = Combiner == Op::add ? Op::maximum : Op::minimum;
  return ir::reduce(x.element() == bool_ ? logical : Combiner, x, along);
}

template <Op Combiner>
Value total_body(const BodyArguments& in) {
  return combined<Combiner>(in.x[0], in.axes);
}

template <Op Combiner>
Value nan_total_body(const BodyArguments& in) {
  return combined<Combiner>(replace_nans(in.x[0], ir::identity_of(Combiner, int64)), in.axes);
}

Value count_body(const BodyArguments& in) {
  return ir::reduce(Op::add, ir::convert(in.x[0], int64), in.axes);
}

/// Multiplies the first half of each row by the last, and keeps an odd element in the middle.
Value halving_body(const BodyArguments& in) {
  const Value x = in.x[0];
  const ir::Dim length = x.shape()[1];
  const ir::Dim half = ir::floor_div(length, 2);
  const Value products = ir::slice_axis(x, 1, 0, half) * ir::slice_axis(x, 1, length - half, half);
  return ir::concatenate(std::array{products, ir::slice_axis(x, 1, half, length - 2 * half)}, 1);
}

/// No primitive reduces a complex number's two parts together.
array complex_product(const AlongAxes& op, dtype type, reduced_axes keep) {
  const Site& site = op.site();
  const ir::Shape result = op.reduced_shape(keep);
  array rows = op.as_rows().astype(type);
  if (op.length() == 0) return filled_beside(site, {rows, site}, Scalar(1), type, result);
  if (!op.length().is_constant()) {
    const array products = products_by_doubling(site, lengthened(site, rows, 1), 1);
    ir::Window last = ir::whole_window(type_of(products, site).shape);
    last.starts[1] = std::exchange(last.shape[1], 1) - 1;
    return provided(site, at_most(1, op.length()), sliced(site, {products, site}, last, result), 1);
  }
  for (std::int64_t length = op.length().constant(); length > 1;) {
    length -= length / 2;
    rows = along_axis(site, halving_body, rows, 1, length);
  }
  return reshaped(site, {rows, site}, result);
}

template <Op Combiner>
array total(const AlongAxes& op, std::optional<dtype> asked, reduced_axes keep) {
  const dtype type = asked.value_or(as_total(op.element()));
  if (Combiner == Op::multiply && is_complex(type)) return complex_product(op, type, keep);
  return op.reduce(total_body<Combiner>, {type, type}, keep);
}

template <Op Combiner>
array nan_total(std::string_view name, const operand& x, const axes& along,
                std::optional<dtype> asked, reduced_axes keep) {
  const AlongAxes op(name, x, along);
  const dtype type = asked.value_or(op.element());
  if (is_floating(op.element()) && is_floating(type))
    return op.reduce(nan_total_body<Combiner>, {type, type}, keep);
  // A conversion could lose the NaNs, so they go first.
  const array numbers = replace_nans(op.site(), op.input(), ir::identity_of(Combiner, int64));
  return total<Combiner>({op.site(), {numbers, op.site()}, along}, asked, keep);
}

}  // namespace

array sum(const operand& x, const axes& along, reduced_axes keep) {
  return total<Op::add>({"sum", x, along}, none, keep);
}

array sum(const operand& x, const axes& along, dtype type, reduced_axes keep) {
  return total<Op::add>({"sum", x, along}, type, keep);
}

array prod(const operand& x, const axes& along, reduced_axes keep) {
  return total<Op::multiply>({"prod", x, along}, none, keep);
}

array prod(const operand& x, const axes& along, dtype type, reduced_axes keep) {
  return total<Op::multiply>({"prod", x, along}, type, keep);
}

array nansum(const operand& x, const axes& along, reduced_axes keep) {
  return nan_total<Op::add>("nansum", x, along, none, keep);
}

array nansum(const operand& x, const axes& along, dtype type, reduced_axes keep) {
  return nan_total<Op::add>("nansum", x, along, type, keep);
}

array nanprod(const operand& x, const axes& along, reduced_axes keep) {
  return nan_total<Op::multiply>("nanprod", x, along, none, keep);
}

array nanprod(const operand& x, const axes& along, dtype type, reduced_axes keep) {
  return nan_total<Op::multiply>("nanprod", x, along, type, keep);
}

array all(const operand& x, const axes& along, reduced_axes keep) {
  return total<Op::multiply>({"all", x, along}, bool_, keep);
}

array any(const operand& x, const axes& along, reduced_axes keep) {
  return total<Op::add>({"any", x, along}, bool_, keep);
}

array count_nonzero(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("count_nonzero", x, along).reduce(count_body, {bool_, int64}, keep);
}

}  // namespace jit
