// Moves that rearrange, index, write, reduce and sort.
#include <utility>

#include "compiler/ir/collective.h"
#include "compiler/ir/order.h"
#include "compiler/ir/sizes.h"
#include "tests/hunt/grower.h"

namespace tests::hunt {
namespace {

Value copied(Grower&, Value x) { return copy(x); }

Value transposed(Grower& g, Value x) {
  const int from = g.axis_of(x);
  return move_axis(x, from, g.axis_of(x));
}

/// Merges two axes, or reads the same elements with the sizes in another order.
Value reshaped(Grower& g, Value x) {
  Shape shape = x.shape();
  const int axis = g.axis_of(x);
  std::swap(shape[axis], shape.back());
  if (x.rank() == 1 || g.random.one_in(2)) return reshape(x, shape);
  return reshape(x, ir::join({shape[0] * shape[1]}, ir::drop_front(shape, 2)));
}

ir::Window whole(Value x) { return {x.shape(), Shape(x.rank(), 0), Shape(x.rank(), 1)}; }

ir::Window window_in(Grower& g, Value x) {
  ir::Window window = whole(x);
  for (int i = g.random.one_in(3) ? 0 : 1; i < 2; ++i) {
    const int axis = g.axis_of(x);
    const Dim length = x.shape()[axis];
    const std::int64_t stride = g.random.pick<int>({1, 1, 1, 2, 3, 4});
    const Dim skipped = g.value_of(length) > 1 ? g.random.below(2) : 0;
    const bool backwards = g.random.one_in(3);
    window.shape[axis] = ceil_div(length - skipped, stride);
    window.starts[axis] = backwards ? length - 1 - skipped : skipped;
    window.steps[axis] = backwards ? -stride : stride;
  }
  return window;
}

Value sliced(Grower& g, Value x) { return slice(x, window_in(g, x)); }

/// Often with what it overwrites, from the same place or another.
Value updated(Grower& g, Value x) {
  ir::Window window = window_in(g, x);
  ir::Window corner = whole(x);
  corner.shape = window.shape;
  const Value values = g.random.one_in(3)
                           ? g.partner({x.element(), window.shape})
                           : arithmetic(g, slice(x, g.random.one_in(2) ? corner : window));
  window.shape = x.shape();
  return update(x, values, window);
}

/// Reads a block at one run-time offset and writes it at another.
Value moved_block(Grower& g, Value x) {
  if (g.count(x.shape()) == 0) return x;
  const Dim length = g.random.one_in(2) ? 1 : ceil_div(x.shape()[0], 2);
  const auto rows = [&] {
    const Value given = g.partner({int64, {}});
    const Value start = clamp(given, x.shape()[0] - length + g.random.below(2));
    return Values{broadcast(start, {length}, {}) + g.builder.iota({length}, 0)};
  };
  const Value block = arithmetic(g, gather(x, rows()));
  return scatter(g.random.one_in(3) ? std::optional(Op::add) : std::nullopt, x, block, rows());
}

Value padded(Grower& g, Value x) {
  ir::Window window = whole(x);
  const int axis = g.axis_of(x);
  const std::int64_t stride = 1 + g.random.below(2);
  const std::int64_t margin = g.random.below(3);
  const bool backwards = g.random.one_in(4);
  window.shape[axis] = x.shape()[axis] * stride + margin + g.random.below(3);
  window.starts[axis] = backwards ? window.shape[axis] - 1 - margin : margin;
  window.steps[axis] = backwards ? -stride : stride;
  return pad(x, window);
}

Value joined(Grower& g, Value x) {
  const int axis = g.axis_of(x);
  Shape shape = x.shape();
  if (g.random.one_in(2)) shape[axis] = g.random.below(4);
  Values parts = {g.partner({x.element(), shape}), x};
  if (g.random.one_in(2)) parts.push_back(arithmetic(g, parts[0]));
  return concatenate(parts, axis);
}

Value interleaved(Grower& g, Value x) {
  Values columns(2 + g.random.below(3));
  for (Value& column : columns) column = reshape(arithmetic(g, x), ir::join(x.shape(), {1}));
  return concatenate(columns, x.rank());
}

Value spread(Grower& g, Value x) {
  const Value wider = broadcast(x, ir::join(x.shape(), {g.size()}), ir::axis_range(0, x.rank()));
  return move_axis(wider, x.rank(), g.axis_of(wider));
}

/// Indices for the first axes of `x`, some of them out of range.
Values indices_into(Grower& g, Value x) {
  Shape shape = {g.size()};
  if (g.random.one_in(4)) shape.push_back(g.size());
  Values indices;
  for (int axis = 0, last = g.axis_of(x); axis <= last; ++axis) {
    const Value index = g.partner({int64, shape});
    const Value length = broadcast(g.builder.dimension(x.shape()[axis]), shape, {});
    indices.push_back(g.random.one_in(2)
                          ? index
                          : apply(Op::remainder, index * 7 + g.builder.iota(shape, 0), length));
  }
  return indices;
}

Value gathered(Grower& g, Value x) {
  return g.count(x.shape()) == 0 ? x : gather(x, indices_into(g, x));
}

Value scattered(Grower& g, Value x) {
  if (g.count(x.shape()) == 0) return x;
  const Values indices = indices_into(g, x);
  const Value selection = gather(x, indices);
  if (!g.fits(selection.shape())) return x;
  const auto combiner = g.random.pick<std::optional<Op>>(
      {Op::add, Op::add, Op::multiply, Op::maximum, Op::minimum, std::nullopt, std::nullopt});
  return scatter(combiner, x, g.random.one_in(2) ? selection : g.partner(selection), indices);
}

/// A long product stays in range if its factors are near 1.
Value factors_from(Value x) {
  return is_floating(x.element()) ? apply(Op::tanh, x) * 0.125 + 1 : x;
}

/// The extreme of nothing is infinite, and would turn all that follows into NaN.
Value combined(Grower& g, Value x, const Axes& axes) {
  if (g.count(x.shape()) == 0) return reduce(Op::add, x, axes);
  if (g.random.one_in(8))
    return reduce(Op::multiply, g.random.one_in(3) ? x : factors_from(x), axes);
  return reduce(g.random.pick<Op>({Op::add, Op::add, Op::add, Op::maximum, Op::minimum}), x, axes);
}

Value reduced(Grower& g, Value x) {
  const Axes one = {g.axis_of(x)};
  if (g.random.one_in(8)) return combined(g, x, ir::axis_range(0, x.rank()));
  return combined(g, x, g.random.one_in(3) ? ir::other_axes(one, x.rank()) : one);
}

/// The pattern of softmax and layer norm.
Value centered(Grower& g, Value x) {
  const Axes along = {g.random.one_in(2) ? g.axis_of(x) : x.rank() - 1};
  return x - broadcast(combined(g, x, along), x.shape(), ir::other_axes(along, x.rank()));
}

Value accumulated(Grower& g, Value x) {
  const int axis = g.axis_of(x);
  return g.random.one_in(4) ? cumulative(Op::multiply, factors_from(x), axis)
                            : cumulative(Op::add, x, axis);
}

Value sorted(Grower& g, Value x) {
  if (g.random.one_in(2)) return sort(x);
  const Value keys = g.partner({g.random.pick<dtype>({uint8, uint16, uint32, uint64}), x.shape()});
  return g.random.one_in(2) ? x + convert(argsort(keys), x.element()) : ir::in_order_of(keys, x);
}

/// Among a group of one.
Value exchanged(Grower&, Value x) {
  return ir::collective(ir::Pattern::sum, x, {0, 0, 1, 0, static_cast<std::int64_t>(x.element())});
}

/// Only special values fail it.
Value checked(Grower& g, Value x) {
  const Value numbers = g.input({int64, {x.shape()[0]}});
  check(less(numbers, 1'000), Values{numbers},
        {ir::Failure::Kind::index, "hunt", "{} is too large"});
  const Dim size = g.size();
  if (!size.is_constant())
    g.builder.add(
        Op::require, {},
        ir::Requirement{1'000'000 - size, {size}, {ir::Failure::Kind::shape, "hunt", "{}"}});
  return x;
}

/// Works on the rows that a mask picks. In a body, that needs a checkpoint around it.
Value masked(Grower& g, Value x) {
  const auto on_some_rows = [](Grower& inner, const Values& given) {
    const Value all = given[0];
    const Value mask = inner.input({bool_, {all.shape()[0]}});
    const Dim count = Dim::measured(static_cast<int>(inner.stock.measured.size()));
    inner.stock.measured[count.as_atom()->id] = inner.value_of(all.shape()[0]);
    inner.builder.add(Op::measure, {reduce(Op::add, convert(mask, int64), {0})}, count);
    const Values rows = {
        slice_axis(argsort(convert(apply(Op::bitwise_not, mask), uint8)), 0, 0, count)};
    const Value picked = any_elementwise(inner, arithmetic(inner, gather(all, rows)));
    if (inner.random.one_in(2)) return Values{Grower::fitted(picked, all.type())};
    return Values{scatter(std::nullopt, all, convert(picked, all.element()), rows)};
  };
  if (g.depth() == 0) return on_some_rows(g, {x})[0];
  return g.add_region(Op::checkpoint, {x}, {}, {g.body({x.type()}, 1, on_some_rows)})[0];
}

}  // namespace

Moves structural_moves() {
  return {copied,      transposed, transposed,  reshaped,    reshaped, sliced,   sliced,
          updated,     updated,    moved_block, moved_block, padded,   joined,   interleaved,
          spread,      gathered,   scattered,   reduced,     reduced,  centered, centered,
          accumulated, sorted,     exchanged,   checked,     masked};
}

}  // namespace tests::hunt
