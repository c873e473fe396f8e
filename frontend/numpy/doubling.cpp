#include "frontend/numpy/doubling.h"

#include <array>

#include "compiler/ir/region.h"
#include "frontend/movement.h"
#include "frontend/shapes.h"

namespace jit::frontend {

using ir::Value;
using ir::Values;

Value while_doubling(Value carry, const ir::Dim& length, const Values& read, const Round& round) {
  const auto carries = [&](Value distance, Value own) {
    return Values{ir::less(distance, distance.builder().dimension(length)), distance, own};
  };
  ir::Builder& builder = carry.builder();
  const Values first = carries(builder.fill(std::int64_t{1}), carry);
  const Values operands = ir::join(first, read);
  ir::Region loop{.bodies = {ir::build_graph(
                      ir::types_of(operands), builder.location, [&](ir::Builder&, const Values& x) {
                        const Value next = round(x[2], x[1], ir::drop_front(x, first.size()));
                        return carries(x[1] * 2, next);
                      })}};
  loop.results.resize(first.size(), ir::Role::carried);
  loop.operands = loop.results;
  loop.operands.resize(operands.size(), ir::Role::whole);
  return ir::add_region(builder, ir::Op::while_loop, operands, std::move(loop)).back();
}

Value totals_by_doubling(const BodyArguments& in) {
  const ir::Shape line{in.x[0].shape()[0]};
  const auto round = [&](Value totals, Value distance, const Values& groups) {
    const Value place = totals.builder().iota(line, 0);
    const std::array earlier{place - broadcast_value(distance, line)};
    Value joins = ir::less_equal(0, earlier[0]);
    if (!groups.empty()) joins = joins & ir::equal(ir::gather(groups[0], earlier), groups[0]);
    const Value both =
        ir::apply(static_cast<ir::Op>(in.option), ir::gather(totals, earlier), totals);
    return ir::select(ir::broadcast(joins, totals.shape(), {0}), both, totals);
  };
  return while_doubling(in.x[0], line[0], ir::drop_front(in.x, 1), round);
}

array products_by_doubling(const Site& site, const array& x, int axis) {
  const array moved = transposed(site, {x, site}, ir::moving_axis(axis, 0, x.ndim()));
  const Argument factors(moved, site);
  OpCall call(site, totals_by_doubling);
  call.option = static_cast<std::int64_t>(ir::Op::multiply);
  call.add_input(factors, factors.element());
  const array products = call.run(factors.shape());
  return transposed(site, {products, site}, ir::moving_axis(0, axis, x.ndim()));
}

}  // namespace jit::frontend
