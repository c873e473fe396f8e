#include "frontend/numpy/any_size.h"

#include <array>

#include "compiler/ir/sizes.h"
#include "frontend/known.h"
#include "frontend/map_op.h"
#include "frontend/movement.h"
#include "frontend/shapes.h"
#include "frontend/trace.h"

namespace jit::frontend {

using ir::Dim;
using ir::Shape;
using ir::Value;

array with_shape(const Site& site, const array& x, const Shape& shape) {
  const Argument own(x, site);
  return own.shape() == shape ? x : converted(site, own, own.element(), shape);
}

Condition stretches(const Shape& shape, const Shape& wanted) {
  Condition all{0};
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const Dim& own = shape[i];
    const Dim& size = wanted[wanted.size() - shape.size() + i];
    if (own == size) continue;
    all = all & (at_most(own, 1).is_sure() ? at_most(1, own) | at_most(size, 0) : same(own, size));
  }
  return all;
}

array lengthened(const Site& site, const array& x, int axis, std::int64_t least) {
  const Argument own(x, site);
  if (at_most(least, own.shape()[axis]).is_sure()) return x;
  Shape longer = own.shape();
  longer[axis] = ir::max(longer[axis], least);
  OpCall call(site, [](const BodyArguments& in) {
    return ir::pad(in.x[0], ir::whole_window(ir::drop_front(in.sizes, in.x[0].rank())));
  });
  View view;
  for (const Dim& size : own.shape()) view.push_back(call.add_size(size));
  for (const Dim& size : longer) call.add_size(size);
  call.add_input(own, own.element(), std::move(view));
  return call.run(longer);
}

array truth_of(const Site& site, const Condition& condition) {
  OpCall call(site, [](const BodyArguments& in) {
    return ir::less_equal(0, in.builder.dimension(in.sizes[0]));
  });
  call.add_size(condition.slack);
  return call.run({});
}

array provided(const Site& site, const Condition& condition, const array& x, Scalar otherwise) {
  if (condition.is_sure()) return x;
  const array holds = truth_of(site, condition);
  const auto choose = [](const BodyArguments& in) {
    const Value holds_here = spread(in, 0);
    return ir::select(holds_here, in.x[1], spread(in, 2));
  };
  return map_op(site, choose, 0,
                {{{holds, site}, bool_}, {{x, site}, x.dtype()}, {Argument(otherwise), x.dtype()}});
}

Dim size_from(const Site& site, const array& number, std::string_view what) {
  constexpr std::string_view negative = "{} cannot be negative, but is {}";
  if (const std::optional<Dim> size = as_size(try_known(number, site).value_or(number), site)) {
    require_sizes(site, at_most(0, *size), negative, what, *size);
    return checked_shape(users_dim(*size), site)[0];
  }
  Trace& trace = *Trace::current();
  trace.builder().location = site.location;
  const Value count = ir::convert(trace.value_of(number, site), int64);
  const auto check = [&](Value holds, std::string problem) {
    ir::check(holds, std::array{count},
              {ir::Failure::Kind::shape, std::string(site.op), std::move(problem)});
    return holds;
  };
  const Value is_positive = check(ir::less_equal(0, count), fmt::format(negative, what, "{}"));
  const Value fits = check(ir::less_equal(count, ir::most_elements),
                           fmt::format("{} is {{}}, which is more than any memory holds", what));
  // A GPU goes on after a failed check.
  return trace.measure(ir::select(is_positive & fits, count, ir::full_like(count, 0)));
}

}  // namespace jit::frontend
