#include "compiler/transforms/cotangents.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/primitives/primitive.h"

namespace jit::transforms {
namespace {

using namespace ir;

constexpr int deepest_search = 6;
constexpr std::int64_t least_sparse_size = 256;  // smaller arrays are cheaper to add whole
constexpr std::int64_t most_in_registers = 16;

/// What a scatter adds, and where along the first axes.
struct Addend {
  Value updates;
  Values indices;
};

/// An array that is zero but for these.
using Sparse = std::optional<std::vector<Addend>>;

/// Gives an addend an index for every axis of `shape`, each in range.
void index_every_axis(Addend& addend, const Shape& shape) {
  Builder& builder = addend.updates.builder();
  const Shape& domain = addend.updates.shape();
  for (std::size_t axis = 0; axis < addend.indices.size(); ++axis) {
    Value& index = addend.indices[axis];
    index = broadcast(clamp(index, shape[axis] - 1), domain, axis_range(0, index.rank()));
  }
  for (std::size_t left = shape.size() - addend.indices.size(); left > 0; --left)
    addend.indices.push_back(builder.iota(domain, static_cast<int>(domain.size() - left)));
}

Axes long_axes(const Shape& shape) {
  Axes axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

/// The indices that an element of a pad's, a transpose's or a reshape's operand has in its result.
Values moved_indices(Value y, const Values& indices, const Shape& domain) {
  if (y.op() == Op::transpose) return pick(indices, y.node().get<Axes>());
  Builder& builder = y.builder();
  Values moved(y.rank(), builder.zeros({int64, domain}));
  if (y.op() == Op::reshape) {
    const Values kept = pick(indices, long_axes(y.operand(0).shape()));
    auto next = kept.begin();
    for (const int axis : long_axes(y.shape())) moved[axis] = *next++;
    return moved;
  }
  const auto& window = y.node().get<Window>();
  const auto everywhere = [&](const Dim& number) {
    return broadcast(builder.dimension(number), domain, {});
  };
  for (int axis = 0; axis < y.rank(); ++axis) {
    const Value stepped = indices[axis] * everywhere(window.steps[axis]);
    moved[axis] = stepped + everywhere(window.starts[axis]);
  }
  return moved;
}

Sparse as_sparse(Value y, int depth = deepest_search) {
  if (y.op() == Op::fill && y.node().get<Fill>().value == Scalar(0).to(y.element()))
    return std::vector<Addend>();
  if (depth == 0) return std::nullopt;
  if (y.op() == Op::scatter && y.node().get<Combiner>().op == Op::add) {
    Sparse addends = as_sparse(y.operand(0), depth - 1);
    if (!addends) return std::nullopt;
    addends->push_back({y.operand(1), drop_front(operands_of(y), 2)});
    return addends;
  }
  if (y.op() != Op::pad && y.op() != Op::transpose && y.op() != Op::reshape) return std::nullopt;

  const Value x = y.operand(0);
  const Dim count = element_count(y.shape());
  const bool regroups = y.op() == Op::reshape && pick(x.shape(), long_axes(x.shape())) !=
                                                     pick(y.shape(), long_axes(y.shape()));
  if (regroups || !is_at_most(least_sparse_size, count) || element_count(x.shape()) == 0)
    return std::nullopt;
  Sparse addends = as_sparse(x, depth - 1);
  if (!addends && y.op() == Op::pad && is_at_most(4 * element_count(x.shape()), count))
    addends = std::vector{Addend{x, {}}};
  if (!addends) return std::nullopt;
  for (Addend& addend : *addends) {
    index_every_axis(addend, x.shape());
    addend.indices = moved_indices(y, addend.indices, addend.updates.shape());
  }
  return addends;
}

/// `dense + sparse` by scatters, or nothing.
Value scatter_into(Value dense, Value sparse) {
  while (sparse.op() == Op::reshape) sparse = sparse.operand(0);
  const Sparse addends = as_sparse(sparse);
  if (!addends || addends->empty()) return {};
  Value sum = reshape(dense, sparse.shape());
  for (const auto& [updates, indices] : *addends) sum = scatter(Op::add, sum, updates, indices);
  return reshape(sum, dense.shape());
}

/// `dense + padded` or nothing, for an array that a loop may keep in registers, where each step
/// waits for the longest chain of additions.
Value add_in_registers(Value dense, Value padded) {
  if (padded.op() != Op::pad || !is_at_most(element_count(padded.shape()), most_in_registers))
    return {};
  const Value part = padded.operand(0);
  const Window window = padded.node().get<Window>();
  // Adding 0 changes a -0 and so has to be done, but subtracting it does not.
  const auto plus = [&](Value total, Value term) {
    return total - pad(reshape(-term, part.shape()), window);
  };
  const Value sum = part.op() == Op::reshape ? part.operand(0) : part;
  if (sum.op() != Op::add) return plus(dense, part);
  return plus(plus(dense, sum.operand(1)), sum.operand(0));  // the last term need not wait
}

}  // namespace

Value add_cotangent(Value total, Value term) {
  if (total && term) {
    if (const Value sum = scatter_into(total, term)) return sum;
    if (const Value sum = scatter_into(term, total)) return sum;
    if (const Value sum = add_in_registers(total, term)) return sum;
    if (const Value sum = add_in_registers(term, total)) return sum;
  }
  return primitives::add_tangents(total, term);
}

}  // namespace jit::transforms
