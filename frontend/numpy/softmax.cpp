// Sums of exponentials, shifted so that they do not overflow.
#include <jit/reductions.h>

#include <limits>

#include "frontend/numpy/along_axes.h"
#include "frontend/promotion.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// The greatest real part: what to subtract. It cancels, so derivatives need not see it.
Value peak(const BodyArguments& in) {
  const Value x = ir::convert(in.x[0], real_dtype(in.x[0].element()));
  return ir::apply(Op::stop_gradient, ir::reduce(Op::maximum, x, in.axes));
}

Value shifted_by(Value shift, const BodyArguments& in) {
  return in.x[0] - spread_back(ir::convert(shift, in.x[0].element()), in);
}

Value softmax_body(const BodyArguments& in) {
  const Value weights = ir::apply(Op::exp, shifted_by(peak(in), in));
  const Value total = ir::reduce(Op::add, weights, in.axes);
  if (is_complex(total.element()) || is_half(total.element()))
    return weights / spread_back(total, in);
  // The total is at least 1, so its reciprocal is safe, and spares a division for each element.
  return weights * spread_back(1 / total, in);
}

Value log_of_summed_exp(Value x, const BodyArguments& in) {
  return ir::apply(Op::log, ir::reduce(Op::add, ir::apply(Op::exp, x), in.axes));
}

Value log_softmax_body(const BodyArguments& in) {
  const Value shifted = shifted_by(peak(in), in);
  return shifted - spread_back(log_of_summed_exp(shifted, in), in);
}

Value logsumexp_body(const BodyArguments& in) {
  const Value top = peak(in);
  const Value is_finite =
      ir::less(ir::apply(Op::abs, top), std::numeric_limits<double>::infinity());
  const Value shift = ir::select(is_finite, top, ir::full_like(top, 0));
  return log_of_summed_exp(shifted_by(shift, in), in) + ir::convert(shift, in.x[0].element());
}

array normalized(const AlongAxes& op, Body body) {
  return op.normalize(body, as_floating(op.element()));
}

}  // namespace

array softmax(const operand& x, const axes& along) {
  return normalized({"softmax", x, along}, softmax_body);
}

array log_softmax(const operand& x, const axes& along) {
  return normalized({"log_softmax", x, along}, log_softmax_body);
}

array logsumexp(const operand& x, const axes& along, reduced_axes keep) {
  const AlongAxes op("logsumexp", x, along);
  const dtype type = as_floating(op.element());
  return op.reduce(logsumexp_body, {type, type}, keep);
}

}  // namespace jit
