#include <array>

#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

Type matmul_type(const Node&, const OperandTypes& x) {
  const Shape& a = x[0]->shape;
  const Shape& b = x[1]->shape;
  require(x[0]->element == x[1]->element && x[0]->element != bool_, "both hold one type of number");
  require(a.size() >= 2 && a.size() == b.size() && drop_back(a, 2) == drop_back(b, 2),
          "both are matrices with the same batch axes");
  require(a.back() == b[b.size() - 2], "the contracted sizes agree");
  return {x[0]->element, join(drop_back(a, 1), {b.back()})};
}

Values matmul_transpose(const TransposeCall& call) {
  require_linear(call.x[0] || call.x[1], call.node);
  if (call.x[1]) return {matmul(call.cotangent, swap_last_axes(call.x[1])), Value()};
  return {Value(), matmul(swap_last_axes(call.x[0]), call.cotangent)};
}

/// A batch of left operands against one right operand is one taller matrix. Done this way, the
/// right operand's gradient is one product too, and not a sum over a batch of them.
Value stack_rows(Value batch, Value shared) {
  const int rows = batch.rank() - 2;
  const Value moved = move_axis(batch, 0, rows - 1);
  const Shape& shape = moved.shape();
  const Shape tall = join(drop_back(shape, 3), {shape[rows - 1] * shape[rows], shape.back()});
  const Value product = matmul(reshape(moved, tall), shared);
  return move_axis(reshape(product, join(drop_back(shape, 1), {shared.shape().back()})), rows - 1,
                   0);
}

Value matmul_batch(const BatchCall& call) {
  const Value a = call.x[0];
  const Value b = call.x[1];
  if (!call.batched[1]) return stack_rows(a, b);
  if (call.batched[0]) return matmul(a, b);
  const Value columns = swap_last_axes(b);
  return swap_last_axes(stack_rows(columns, swap_last_axes(a)));
}

constexpr std::array contraction_rows = {
    Primitive{
        Op::matmul, "matmul", {2}, matmul_type, bilinear_jvp, matmul_transpose, matmul_batch, 1},
};

}  // namespace

std::span<const Primitive> contraction_primitives() { return contraction_rows; }

}  // namespace jit::primitives
