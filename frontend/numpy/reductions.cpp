#include <jit/reductions.h>

#include <jit/manipulation.h>

#include <algorithm>
#include <limits>

#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// A reduced value, repeated along the axes that it was reduced over.
Value spread_back(Value reduced, const BodyArguments& in) {
  return ir::broadcast(reduced, in.x[0].shape(), ir::other_axes(in.axes, in.x[0].rank()));
}

template <Op Combiner>
Value reduced(const BodyArguments& in) {
  return ir::reduce(Combiner, in.x[0], in.axes);
}

Value average(Value x, const BodyArguments& in) {
  const Value total = ir::reduce(Op::add, x, in.axes);
  const Value count = in.builder.dimension(ir::element_count(ir::pick(x.shape(), in.axes)));
  return total / broadcast_value(ir::convert(count, x.element()), total.shape());
}

Value mean_body(const BodyArguments& in) { return average(in.x[0], in); }

/// In two passes, because the mean of squares less the squared mean cancels.
Value variance_body(const BodyArguments& in) {
  const Value deviation = in.x[0] - spread_back(mean_body(in), in);
  return average(deviation * deviation, in);
}

Value deviation_body(const BodyArguments& in) { return ir::apply(Op::sqrt, variance_body(in)); }

/// The least position at which the extreme, or a NaN, stands. Two plain reductions vectorise and
/// split among threads as any other does. `option` is the dtype to count in.
template <Op Combiner>
Value position_of_extreme(const BodyArguments& in) {
  const Value x = in.x[0];
  Value found = ir::equal(x, spread_back(reduced<Combiner>(in), in));
  if (is_floating(x.element())) found = found | ir::not_equal(x, x);
  const auto counter = static_cast<dtype>(in.option);
  const Value position = ir::convert(in.builder.iota(x.shape(), in.axes[0]), counter);
  const Value candidates =
      ir::select(found, position, ir::full_like(position, Scalar::highest(counter)));
  return ir::convert(ir::reduce(Op::minimum, candidates, in.axes), int64);
}

/// What to subtract before taking exponentials. It cancels, so derivatives need not see it.
Value peak(const BodyArguments& in) {
  return ir::apply(Op::stop_gradient, reduced<Op::maximum>(in));
}

Value softmax_body(const BodyArguments& in) {
  const Value weights = ir::apply(Op::exp, in.x[0] - spread_back(peak(in), in));
  return weights / spread_back(ir::reduce(Op::add, weights, in.axes), in);
}

Value log_of_summed_exp(Value x, const BodyArguments& in) {
  return ir::apply(Op::log, ir::reduce(Op::add, ir::apply(Op::exp, x), in.axes));
}

Value log_softmax_body(const BodyArguments& in) {
  const Value shifted = in.x[0] - spread_back(peak(in), in);
  return shifted - spread_back(log_of_summed_exp(shifted, in), in);
}

Value logsumexp_body(const BodyArguments& in) {
  const Value top = peak(in);
  const Value is_finite =
      ir::less(ir::apply(Op::abs, top), std::numeric_limits<double>::infinity());
  const Value shift = ir::select(is_finite, top, ir::full_like(top, 0));
  return log_of_summed_exp(in.x[0] - spread_back(shift, in), in) + shift;
}

dtype as_is(dtype type) { return type; }
dtype as_bool(dtype) { return bool_; }
dtype as_average(dtype type) { return is_floating(type) ? type : float64; }
dtype as_total(dtype type) {
  if (is_floating(type)) return type;
  return is_unsigned_integer(type) ? uint64 : int64;
}

/// An op along some axes of an array.
class AlongAxes {
 public:
  AlongAxes(std::string_view name, const operand& x, const axes& along)
      : site_(site_of(name, x)), x_(x, site_), axes_(checked_axes(along, x_.shape(), site_)) {
    std::ranges::sort(axes_);
  }

  [[nodiscard]] ir::Dim length() const { return ir::element_count(ir::pick(x_.shape(), axes_)); }

  /// For a reduction that has no identity.
  [[nodiscard]] const AlongAxes& not_empty() const {
    if (length() == 0) {
      site_.fail<shape_error>(
          "an array of shape {} is empty along the reduced axes, so there is no answer; check its "
          "size first",
          to_string(x_.shape()));
    }
    return *this;
  }

  [[nodiscard]] array reduce(Body body, dtype (*computes_in)(dtype), reduced_axes keep,
                             std::int64_t option = 0) const {
    ir::Shape result = x_.shape();
    for (const int axis : axes_) result[axis] = 1;
    if (keep != keepdims) result = ir::pick(result, ir::other_axes(axes_, x_.rank()));
    return run(body, computes_in(x_.element()), result, option);
  }

  [[nodiscard]] array normalize(Body body) const {
    return run(body, as_floating(x_.element()), x_.shape(), 0);
  }

 private:
  [[nodiscard]] array run(Body body, dtype type, const ir::Shape& result,
                          std::int64_t option) const {
    OpCall call(site_, body);
    call.option = option;
    View view;
    if (call.is_eager()) {
      AxisRuns runs = merge_axes(x_.shape(), [&](int axis) { return ir::contains(axes_, axis); });
      if (length() == 1) runs.push_back({1, true});  // the body always gets an axis to work along
      for (const AxisRun& run : runs) {
        view.push_back(call.add_size(run.size));
        if (run.kind != 0) call.axes.push_back(view.back());
      }
    } else {
      call.axes = axes_;
    }
    call.add_input(x_, type, std::move(view));
    return call.run(result);
  }

  Site site_;
  Argument x_;
  ir::Axes axes_;
};

array find_extreme(std::string_view name, Body body, const operand& x, const axes& along,
                   reduced_axes keep) {
  const Site site = site_of(name, x);
  if (!along.list) {
    const array flat = ravel(x);
    const array position =
        find_extreme(name, body, {flat, Access::where(x)}, 0, reduced_axes::dropped);
    const ir::Shape ones(keep == keepdims ? Argument(x, site).rank() : 0, 1);
    return position.reshape(ir::to_sizes(ones), Access::where(x));
  }
  if (along.list->size() != 1)
    site.fail<shape_error>("it takes one axis, or none, but was given {}", *along.list);
  const AlongAxes op(name, x, along);
  const bool is_short = op.length().is_constant() && fits(op.length().constant(), int32);
  return op.not_empty().reduce(body, as_is, keep,
                               static_cast<std::int64_t>(is_short ? int32 : int64));
}

}  // namespace

array sum(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("sum", x, along).reduce(reduced<Op::add>, as_total, keep);
}

array prod(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("prod", x, along).reduce(reduced<Op::multiply>, as_total, keep);
}

array mean(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("mean", x, along).reduce(mean_body, as_average, keep);
}

array var(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("var", x, along).reduce(variance_body, as_average, keep);
}

array std(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("std", x, along).reduce(deviation_body, as_average, keep);
}

array max(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("max", x, along).not_empty().reduce(reduced<Op::maximum>, as_is, keep);
}

array min(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("min", x, along).not_empty().reduce(reduced<Op::minimum>, as_is, keep);
}

array all(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("all", x, along).reduce(reduced<Op::minimum>, as_bool, keep);
}

array any(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("any", x, along).reduce(reduced<Op::maximum>, as_bool, keep);
}

array logsumexp(const operand& x, const axes& along, reduced_axes keep) {
  return AlongAxes("logsumexp", x, along).reduce(logsumexp_body, as_floating, keep);
}

array argmax(const operand& x, const axes& along, reduced_axes keep) {
  return find_extreme("argmax", position_of_extreme<Op::maximum>, x, along, keep);
}

array argmin(const operand& x, const axes& along, reduced_axes keep) {
  return find_extreme("argmin", position_of_extreme<Op::minimum>, x, along, keep);
}

array softmax(const operand& x, const axes& along) {
  return AlongAxes("softmax", x, along).normalize(softmax_body);
}

array log_softmax(const operand& x, const axes& along) {
  return AlongAxes("log_softmax", x, along).normalize(log_softmax_body);
}

}  // namespace jit
