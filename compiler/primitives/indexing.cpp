// Gather and scatter. Neither has dimension attributes: k index arrays of one shape address
// the first k axes. Batching therefore adds at most an iota as one more index.
#include <array>

#include "compiler/ir/dim_analysis.h"
#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

/// The type of what the indices, which are operands `first` onwards, select from operand 0.
Type selection_type(const OperandTypes& x, std::size_t first) {
  const std::size_t count = x.size() - first;
  require(count <= x[0]->shape.size(), "there is at most one index to an axis");
  for (std::size_t i = first; i < x.size(); ++i) {
    require(*x[i] == Type{int64, x[first]->shape}, "the indices are int64 arrays of one shape");
  }
  return {x[0]->element, join(x[first]->shape, drop_front(x[0]->shape, count))};
}

/// The batched indices, led by one that picks each element's own part of a batched array.
Values own_part_then(const Values& indices) {
  return join({indices[0].builder().iota(indices[0].shape(), 0)}, indices);
}

Type gather_type(const Node&, const OperandTypes& x) { return selection_type(x, 1); }

Values gather_transpose(const TransposeCall& call) {
  Values cotangents(call.x.size());
  const Value zeros = call.cotangent.builder().zeros(*call.types[0]);
  cotangents[0] = scatter(Op::add, zeros, call.cotangent, drop_front(call.x, 1));
  return cotangents;
}

Value gather_batch(const BatchCall& call) {
  const Values indices = call.mapped_from(1);
  return gather(call.x[0], call.batched[0] ? own_part_then(indices) : indices);
}

Type scatter_type(const Node& node, const OperandTypes& x) {
  require(*x[1] == selection_type(x, 2), "the updates have the type that a gather would give");
  const std::optional<Op> op = node.get<Combiner>().op;
  const bool is_arithmetic = op == Op::add || op == Op::multiply;
  require(is_arithmetic ? x[0]->element != bool_ : !op || op == Op::maximum || op == Op::minimum,
          "it sets, adds or multiplies numbers, or takes an extreme");
  require(!op || op == Op::add || !is_complex(x[0]->element),
          "complex numbers are only set or added");
  return *x[0];
}

/// The places that a scatter's indices point to.
struct Places {
  Values indices;
  Shape shape;

  [[nodiscard]] Value read(Value x) const { return gather(x, indices); }

  /// For each element of the array, `combiner` over the updates that land on it.
  [[nodiscard]] Value collect(Op combiner, Value updates) const {
    const Value start = updates.builder().fill(identity_of(combiner, updates.element()), shape);
    return scatter(combiner, start, updates, indices);
  }

  /// For each update, `combiner` over those that land where it does.
  [[nodiscard]] Value among_peers(Op combiner, Value updates) const {
    return read(collect(combiner, updates));
  }
};

/// Ties share the tangent evenly.
Value extreme_scatter_jvp(const JvpCall& call, const Places& places) {
  const auto share_of = [](Value x, Value extreme) {
    return convert(equal(x, extreme), x.element());
  };
  const Value of_array = share_of(call.x[0], call.y);
  const Value of_updates = share_of(call.x[1], places.read(call.y));
  const Value sharers = scatter(Op::add, of_array, of_updates, places.indices);
  const Value own = apply(Op::scale, dense_tangent(call, 0), of_array);
  const Value total =
      scatter(Op::add, own, apply(Op::scale, dense_tangent(call, 1), of_updates), places.indices);
  return apply(Op::scale, total, 1 / sharers);
}

/// For each factor, the product of the others that land where it does. Zeros are kept out of the
/// division. A zero's one fellow zero is their sum less itself, which keeps second derivatives.
Value other_factors(Value factors, const Places& places) {
  const Value zero = full_like(factors, 0);
  const Value one = full_like(factors, 1);
  const Value is_zero = equal(factors, 0);
  const Value safe = select(is_zero, one, factors);
  const Value nonzero_others = places.among_peers(Op::multiply, safe) / safe;

  const Value zeros = places.among_peers(Op::add, convert(is_zero, int64));
  const Value all_zeros = places.among_peers(Op::multiply, select(is_zero, factors, one));
  const Value fellow = places.among_peers(Op::add, select(is_zero, factors, zero)) - factors;
  const Value of_several = select(equal(zeros, 2), fellow, zero);
  return nonzero_others * select(is_zero, select(equal(zeros, 1), one, of_several), all_zeros);
}

Value product_scatter_jvp(const JvpCall& call, const Places& places) {
  const Values& t = call.tangents;
  const Value own =
      t[0] ? apply(Op::scale, t[0], places.collect(Op::multiply, call.x[1])) : Value();
  if (!t[1]) return own;
  const Value terms = apply(Op::scale, t[1], other_factors(call.x[1], places));
  return add_tangents(own, apply(Op::scale, places.collect(Op::add, terms), call.x[0]));
}

Value scatter_jvp(const JvpCall& call) {
  const std::optional<Op> op = call.node.get<Combiner>().op;
  if (!op || op == Op::add) return linear_jvp(call);
  const Places places{drop_front(call.x, 2), call.y.shape()};
  return op == Op::multiply ? product_scatter_jvp(call, places) : extreme_scatter_jvp(call, places);
}

/// Which updates are the last to land in their places, in work that does not grow with the array.
Value last_by_sorting(const Places& places) {
  Value place = full_like(places.indices[0], 0);
  for (std::size_t axis = 0; axis < places.indices.size(); ++axis) {
    const Value size = broadcast(place.builder().dimension(places.shape[axis]), place.shape(), {});
    place = place * size + clamp(places.indices[axis], places.shape[axis] - 1);
  }
  const Dim count = element_count(place.shape());
  const Value keys = convert(reshape(place, {count}), uint64);
  const std::array order{argsort(keys)};
  const Value sorted = gather(keys, order);
  const Value turn = place.builder().iota({count}, 0);
  const Value ends_run =
      not_equal(sorted, gather(sorted, std::array{turn + 1})) | equal(turn, count.constant() - 1);
  return reshape(scatter(std::nullopt, full_like(ends_run, false), ends_run, order), place.shape());
}

Value last_by_marking(const Places& places) {
  const Shape& domain = places.indices[0].shape();
  const Value turn = reshape(places.indices[0].builder().iota({element_count(domain)}, 0), domain);
  return equal(turn, places.among_peers(Op::maximum, turn));
}

/// `updates`, with zeros for those that a later one overwrites in an array of `shape`.
Value only_the_last(Value updates, const Values& indices, const Shape& shape) {
  constexpr std::int64_t cost_of_sorting = 128;
  const Dim count = element_count(indices[0].shape());
  if (count == 1) return updates;
  const Places places{indices, take_front(shape, indices.size())};
  const bool are_few =
      count.is_constant() && is_at_most(cost_of_sorting * count, element_count(places.shape));
  const Value is_last = are_few ? last_by_sorting(places) : last_by_marking(places);
  const Value keeps = broadcast(is_last, updates.shape(), axis_range(0, is_last.rank()));
  return select(keeps, updates, full_like(updates, 0));
}

Values scatter_transpose(const TransposeCall& call) {
  require_linear(call.node.get<Combiner>().op.value_or(Op::add) == Op::add, call.node);
  const Values indices = drop_front(call.x, 2);
  Values cotangents(call.x.size());
  cotangents[0] = call.cotangent;
  cotangents[1] = gather(call.cotangent, indices);
  if (const auto [op, is_distinct] = call.node.get<Combiner>(); !op) {
    cotangents[0] = scatter(op, call.cotangent, full_like(cotangents[1], 0), indices, is_distinct);
    if (!is_distinct) cotangents[1] = only_the_last(cotangents[1], indices, call.cotangent.shape());
  }
  return cotangents;
}

Value scatter_batch(const BatchCall& call) {
  const Value target = call.mapped(0);
  const Value updates = call.mapped(1);
  return target.builder().replay(call.node,
                                 join({target, updates}, own_part_then(call.mapped_from(2))));
}

constexpr std::array indexing_rows = {
    Primitive{Op::gather, "gather", at_least(2), gather_type, linear_jvp, gather_transpose,
              gather_batch, 4},
    Primitive{Op::scatter, "scatter", at_least(3), scatter_type, scatter_jvp, scatter_transpose,
              scatter_batch},
};

}  // namespace

std::span<const Primitive> indexing_primitives() { return indexing_rows; }

}  // namespace jit::primitives
