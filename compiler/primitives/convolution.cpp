#include "compiler/ir/convolution.h"

#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

void require_operands(const Node& node, const OperandTypes& x) {
  const auto& [shape, leads, strides, dilations] = node.get<Convolution>();
  const std::size_t rank = shape.size();
  require(x[0]->element == x[1]->element && x[0]->element != bool_, "both hold one type of number");
  require(x[0]->shape.size() == rank + 3 && x[1]->shape.size() == rank + 3 &&
              leads.size() == rank && strides.size() == rank && dilations.size() == rank,
          "all have the same number of spatial axes");
  require(std::ranges::all_of(join(strides, dilations), [](int step) { return step > 0; }),
          "strides and dilations are positive");
}

Type convolve_type(const Node& node, const OperandTypes& x) {
  require_operands(node, x);
  const Shape& shape = node.get<Convolution>().shape;
  const Shape channels = drop_front(x[1]->shape, shape.size());
  require(drop_front(x[0]->shape, shape.size() + 1) == drop_back(channels, 1),
          "the groups and the input channels agree");
  return {x[0]->element, join(join({x[0]->shape[0]}, shape), {channels[0], channels[2]})};
}

Type filter_gradient_type(const Node& node, const OperandTypes& x) {
  require_operands(node, x);
  const Shape& taps = node.get<Convolution>().shape;
  const Axes shared{0, x[0]->rank() - 2};
  require(pick(x[0]->shape, shared) == pick(x[1]->shape, shared),
          "the batches and the groups agree");
  return {x[0]->element,
          join(taps, join(drop_front(x[0]->shape, taps.size() + 1), {x[1]->shape.back()}))};
}

Values convolution_transpose(const TransposeCall& call) {
  require_linear(call.x[0] || call.x[1], call.node);
  const bool is_forward = call.node.op == Op::convolve;
  Convolution how = call.node.get<Convolution>();
  if (call.x[1]) {
    how.shape = spatial_sizes(call.types[0]->shape);
    return {is_forward ? input_gradient(call.cotangent, call.x[1], how)
                       : input_gradient(call.x[1], call.cotangent, how),
            Value()};
  }
  how.shape = (is_forward ? taps_of : spatial_sizes)(call.types[1]->shape);
  return {Value(), (is_forward ? filter_gradient : convolve)(call.x[0], call.cotangent, how)};
}

/// Makes the first axis the outer part of `axis`, which is counted without it.
Value merged_into(Value x, int axis) {
  Shape shape = drop_front(x.shape(), 1);
  shape[axis] = x.shape()[0] * shape[axis];
  return reshape(move_axis(x, 0, axis), shape);
}

/// A batch of inputs is a larger batch. Anything else is more groups.
Value convolution_batch(const BatchCall& call) {
  const bool is_forward = call.node.op == Op::convolve;
  const int rank = call.node.type.rank();
  const bool shares_filter = is_forward && !call.batched[1];
  const std::array operands{
      merged_into(call.mapped(0), shares_filter ? 0 : rank - 2),
      shares_filter ? call.x[1] : merged_into(call.mapped(1), rank - (is_forward ? 3 : 2))};
  const int axis = shares_filter ? 0 : rank - (is_forward ? 2 : 3);
  const Shape& each = call.node.type.shape;
  const Shape split = join(join(take_front(each, axis), {call.size}), drop_front(each, axis));
  return move_axis(reshape(operands[0].builder().replay(call.node, operands), split), axis, 0);
}

constexpr std::array convolution_rows = {
    Primitive{Op::convolve,
              "convolve",
              {2},
              convolve_type,
              bilinear_jvp,
              convolution_transpose,
              convolution_batch,
              1},
    Primitive{Op::filter_gradient,
              "filter_gradient",
              {2},
              filter_gradient_type,
              bilinear_jvp,
              convolution_transpose,
              convolution_batch,
              1},
};

}  // namespace

std::span<const Primitive> convolution_primitives() { return convolution_rows; }

}  // namespace jit::primitives
