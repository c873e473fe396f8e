#include "frontend/numpy/contraction.h"

#include <algorithm>
#include <array>

#include "frontend/axis_views.h"
#include "frontend/movement.h"
#include "frontend/numpy/any_size.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit::frontend {
namespace {

using ir::Axes;
using ir::Dim;
using ir::Shape;
using ir::Value;

/// The inputs are matrices, with batch axes that broadcast. `axes` says which are transposed.
Value matmul_body(const BodyArguments& in) {
  const Shape batch = ir::drop_back(in.sizes, 3);
  // Bools are counted in floats, where a sum of ones cannot wrap back to zero.
  const dtype type = in.x[0].element();
  const auto prepared = [&](std::size_t i) {
    const Value x = in.axes[i] != 0 ? ir::swap_last_axes(in.x[i]) : in.x[i];
    const Value numbers = ir::convert(x, type == bool_ ? float32 : type);
    return broadcast_value(numbers, ir::join(batch, ir::drop_front(x.shape(), x.rank() - 2)));
  };
  const Value a = prepared(0);
  return ir::convert(ir::matmul(a, prepared(1)), type);
}

Value total(Value x, const Axes& along) {
  return ir::reduce(x.element() == bool_ ? ir::Op::maximum : ir::Op::add, x, along);
}

Value summed_product_body(const BodyArguments& in) {
  const Shape common = common_shape(in.x[0].shape(), in.x[1].shape()).value_or(Shape());
  const Value a = broadcast_value(in.option != 0 ? ir::conj(in.x[0]) : in.x[0], common);
  const Value b = broadcast_value(in.x[1], common);
  return total(a.element() == bool_ ? a & b : a * b, in.axes);
}

/// The `labels` that are in `set`, or those that are not, in their own order.
Axes among(const Axes& labels, const Axes& set, bool wanted = true) {
  Axes chosen;
  for (const int label : labels) {
    if (ir::contains(set, label) == wanted) chosen.push_back(label);
  }
  return chosen;
}

Axes without(const Axes& labels, const Axes& set) { return among(labels, set, false); }

Axes positions_of(const Axes& labels, const Axes& within) {
  Axes positions;
  for (const int label : labels)
    positions.push_back(static_cast<int>(std::ranges::find(within, label) - within.begin()));
  return positions;
}

Shape sizes_of(const Labelled& x, const Axes& labels) {
  return ir::pick(to_dims(x.values.shape()), positions_of(labels, x.labels));
}

double volume_of(const Labelled& x) {
  double volume = 1;
  for (const Dim& size : to_dims(x.values.shape())) volume *= static_cast<double>(typical(size));
  return volume;
}

Matrices as_matrices(const Site& site, const Labelled& x, const Axes& batch, Axes rows,
                     Axes columns) {
  const auto order = [&] { return ir::join(ir::join(batch, rows), columns); };
  const bool is_transposed =
      x.labels != order() && x.labels == ir::join(ir::join(batch, columns), rows);
  if (is_transposed) std::swap(rows, columns);
  Shape shape;
  if (!batch.empty()) shape.push_back(ir::element_count(sizes_of(x, batch)));
  for (const Axes& side : {rows, columns}) shape.push_back(ir::element_count(sizes_of(x, side)));
  const array ordered = arranged(site, x, order());
  return {reshaped(site, {ordered, site}, shape), is_transposed};
}

}  // namespace

Precision precision_for(dtype type) { return {as_accumulator(type), type}; }

array multiplied(const Site& site, const Matrices& left, const Matrices& right, Precision precision,
                 const Shape& result) {
  const Argument a(left.values, site);
  const Argument b(right.values, site);
  const std::array batches{ir::drop_back(a.shape(), 2), ir::drop_back(b.shape(), 2)};
  const Shape batch = broadcast_together(site, batches[0], batches[1]);
  OpCall call(site, matmul_body);
  detail::small_vector<View, 3> views(2, View());
  if (!batch.empty())
    views = add_broadcast_sizes(call, batch, std::array{&batches[0], &batches[1]});
  // One row or one column is worth code of its own.
  const auto side = [&](const Dim& size) {
    const int position = call.add_size(size);
    return size == 1 ? fixed(1) : position;
  };
  const int m = side(a.shape()[a.rank() - (left.is_transposed ? 1 : 2)]);
  const int n = side(b.shape()[b.rank() - (right.is_transposed ? 2 : 1)]);
  const int k = call.add_size(a.shape()[a.rank() - (left.is_transposed ? 2 : 1)]);
  call.axes = {left.is_transposed ? 1 : 0, right.is_transposed ? 1 : 0};
  call.gives = precision.gives;
  call.add_input(a, precision.computed,
                 ir::join(views[0], left.is_transposed ? View{k, m} : View{m, k}));
  call.add_input(b, precision.computed,
                 ir::join(views[1], right.is_transposed ? View{n, k} : View{k, n}));
  return call.run(result);
}

array summed_product(const Site& site, const Argument& a, const Argument& b, const Axes& along,
                     Precision precision, Conjugate conjugate) {
  const Shape common = broadcast_together(site, a.shape(), b.shape());
  OpCall call(site, summed_product_body);
  call.option = conjugate == Conjugate::first && is_complex(precision.computed) ? 1 : 0;
  call.gives = precision.gives;
  add_reducing(call, {{a, precision.computed}, {b, precision.computed}}, along);
  return call.run(ir::pick(common, ir::other_axes(along, a.rank())));
}

array arranged(const Site& site, const Labelled& x, const Axes& order) {
  if (x.labels == order) return x.values;
  const array moved =
      transposed(site, {x.values, site}, positions_of(among(order, x.labels), x.labels));
  const Argument ordered(moved, site);
  return reshaped(site, ordered,
                  with_unit_axes(ordered.shape(), positions_of(without(order, x.labels), order)));
}

Labelled summed(const Site& site, const Labelled& x, const Axes& kept, Precision precision) {
  const Axes left = among(x.labels, kept);
  if (left == x.labels) return x;
  OpCall call(site, [](const BodyArguments& in) { return total(in.x[0], in.axes); });
  call.gives = precision.gives;
  add_reducing(call, {{{x.values, site}, precision.computed}},
               positions_of(without(x.labels, kept), x.labels));
  return {call.run(sizes_of(x, left)), left};
}

Labelled contracted(const Site& site, const Labelled& a, const Labelled& b, const Axes& kept,
                    Precision precision) {
  // The larger operand decides the order of what they share, so that it is the one left in place.
  const Axes shared =
      volume_of(a) < volume_of(b) ? among(b.labels, a.labels) : among(a.labels, b.labels);
  const Axes batch = among(shared, kept);
  const Axes depth = without(shared, kept);
  const Axes rows = without(a.labels, shared);
  const Axes columns = without(b.labels, shared);

  if (depth.empty() || (rows.empty() && columns.empty())) {  // no element is used in two sums
    const Axes order = depth.empty() ? kept : shared;
    const array left = arranged(site, a, order);
    const array right = arranged(site, b, order);
    return {
        summed_product(site, {left, site}, {right, site}, positions_of(depth, order), precision),
        without(order, depth)};
  }
  if (!rows.empty() && ir::contains(columns, without(kept, batch)[0]))
    return contracted(site, b, a, kept, precision);
  const Shape result = ir::join(sizes_of(a, ir::join(batch, rows)), sizes_of(b, columns));
  return {multiplied(site, as_matrices(site, a, batch, rows, depth),
                     as_matrices(site, b, batch, depth, columns), precision, result),
          ir::join(ir::join(batch, rows), columns)};
}

}  // namespace jit::frontend
