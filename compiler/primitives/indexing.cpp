// Gather and its transpose. Neither has dimension attributes: k index arrays of one shape address
// the first k axes. Batching therefore adds at most an iota as one more index.
#include <array>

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
  cotangents[0] = scatter_add(zeros, call.cotangent, drop_front(call.x, 1));
  return cotangents;
}

Value gather_batch(const BatchCall& call) {
  const Values indices = call.mapped_from(1);
  return gather(call.x[0], call.batched[0] ? own_part_then(indices) : indices);
}

Type scatter_type(const Node&, const OperandTypes& x) {
  require(x[0]->element != bool_ && *x[1] == selection_type(x, 2),
          "the updates are numbers of the type that a gather would give");
  return *x[0];
}

Values scatter_transpose(const TransposeCall& call) {
  Values cotangents(call.x.size());
  if (!call.x[0]) cotangents[0] = call.cotangent;
  if (!call.x[1]) cotangents[1] = gather(call.cotangent, drop_front(call.x, 2));
  return cotangents;
}

Value scatter_batch(const BatchCall& call) {
  const Value target = call.mapped(0);
  const Value updates = call.mapped(1);
  return scatter_add(target, updates, own_part_then(call.mapped_from(2)));
}

constexpr std::array rows = {
    Primitive{Op::gather, "gather", at_least(2), gather_type, linear_jvp, gather_transpose,
              gather_batch, 4},
    Primitive{Op::scatter_add, "scatter_add", at_least(3), scatter_type, linear_jvp,
              scatter_transpose, scatter_batch},
};

}  // namespace

std::span<const Primitive> indexing_primitives() { return rows; }

}  // namespace jit::primitives
