// Primitives that only say where elements go. All are linear.
#include <algorithm>
#include <array>

#include "compiler/ir/dim_analysis.h"
#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

Type copy_type(const Node&, const OperandTypes& x) { return *x[0]; }
Values copy_transpose(const TransposeCall& call) { return {call.cotangent}; }
Value copy_batch(const BatchCall& call) { return copy(call.x[0]); }

Type broadcast_type(const Node& node, const OperandTypes& x) {
  const auto& [shape, axes] = node.get<Placement>();
  require(
      are_ascending_axes(axes, static_cast<int>(shape.size())) && pick(shape, axes) == x[0]->shape,
      "the operand's sizes stand, in order, among the result's");
  return {x[0]->element, shape};
}

Values broadcast_transpose(const TransposeCall& call) {
  const Axes added = other_axes(call.node.get<Placement>().axes, call.cotangent.rank());
  return {reduce(Op::add, call.cotangent, added)};
}

Value broadcast_batch(const BatchCall& call) {
  const auto& [shape, axes] = call.node.get<Placement>();
  return broadcast(call.x[0], join({call.size}, shape), join({0}, behind_batch(axes)));
}

Type reshape_type(const Node& node, const OperandTypes& x) {
  require(element_count(node.get<Shape>()) == element_count(x[0]->shape),
          "the number of elements stays");
  return {x[0]->element, node.get<Shape>()};
}

Values reshape_transpose(const TransposeCall& call) {
  return {reshape(call.cotangent, call.types[0]->shape)};
}

Value reshape_batch(const BatchCall& call) {
  return reshape(call.x[0], join({call.size}, call.node.type.shape));
}

Type transpose_type(const Node& node, const OperandTypes& x) {
  require(std::ranges::is_permutation(node.get<Axes>(), axis_range(0, x[0]->rank())),
          "the axes are a permutation");
  return {x[0]->element, pick(x[0]->shape, node.get<Axes>())};
}

Values transpose_transpose(const TransposeCall& call) {
  return {transpose(call.cotangent, inverse_permutation(call.node.get<Axes>()))};
}

Value transpose_batch(const BatchCall& call) {
  return transpose(call.x[0], join({0}, behind_batch(call.node.get<Axes>())));
}

Type window_type(const Node& node, const OperandTypes& x) {
  const auto& [shape, starts, steps] = node.get<Window>();
  const Type& moved = *x.back();
  const std::size_t rank = moved.shape.size();
  require(shape.size() == rank && starts.size() == rank && steps.size() == rank,
          "the window has the operand's rank");
  require(node.op != Op::update || *x[0] == Type{moved.element, shape},
          "the values go into an array of the result's type");
  const Shape& small = node.op == Op::slice ? shape : moved.shape;
  const Shape& large = node.op == Op::slice ? moved.shape : shape;
  for (std::size_t i = 0; i < rank; ++i) {
    require(steps[i] != 0 && (is_nonnegative(steps[i]) || is_nonnegative(-steps[i])),
            "each step has a known sign");
    const Dim last = starts[i] + (small[i] - 1) * steps[i];
    if (small[i] == 0 || !is_constant({starts[i], last, large[i]})) continue;
    require(is_within(starts[i], large[i]) && is_within(last, large[i]), "the window is inside");
  }
  return {x[0]->element, shape};
}

Values window_transpose(const TransposeCall& call) {
  Window window = call.node.get<Window>();
  window.shape = call.types[0]->shape;
  return {call.node.op == Op::slice ? pad(call.cotangent, window) : slice(call.cotangent, window)};
}

Values update_transpose(const TransposeCall& call) {
  Window window = call.node.get<Window>();
  const Value rest = update(call.cotangent, call.cotangent.builder().zeros(*call.types[1]), window);
  window.shape = call.types[1]->shape;
  return {rest, slice(call.cotangent, window)};
}

Value window_batch(const BatchCall& call) {
  const auto& [shape, starts, steps] = call.node.get<Window>();
  return call.x[0].builder().add(
      call.node.op, call.mapped_from(0),
      Window{join({call.size}, shape), join({0}, starts), join({1}, steps)});
}

Type concatenate_type(const Node& node, const OperandTypes& x) {
  const int axis = node.get<int>();
  require(are_ascending_axes({axis}, x[0]->rank()), "the axis exists");
  const Axes others = other_axes({axis}, x[0]->rank());
  Type type = *x[0];
  type.shape[axis] = 0;
  for (const Type* part : x) {
    require(part->element == type.element && part->rank() == type.rank() &&
                pick(part->shape, others) == pick(type.shape, others),
            "the parts differ only along the axis");
    type.shape[axis] = type.shape[axis] + part->shape[axis];
  }
  return type;
}

Values concatenate_transpose(const TransposeCall& call) {
  const int axis = call.node.get<int>();
  Values cotangents;
  Dim start;
  for (std::size_t i = 0; i < call.x.size(); ++i) {
    const Dim& count = call.types[i]->shape[axis];
    cotangents.push_back(call.x[i] ? Value() : slice_axis(call.cotangent, axis, start, count));
    start = start + count;
  }
  return cotangents;
}

Value concatenate_batch(const BatchCall& call) {
  return concatenate(call.mapped_from(0), call.node.get<int>() + 1);
}

constexpr std::array movement_rows = {
    Primitive{Op::copy, "copy", {1}, copy_type, linear_jvp, copy_transpose, copy_batch},
    Primitive{Op::broadcast,
              "broadcast",
              {1},
              broadcast_type,
              linear_jvp,
              broadcast_transpose,
              broadcast_batch},
    Primitive{
        Op::reshape, "reshape", {1}, reshape_type, linear_jvp, reshape_transpose, reshape_batch},
    Primitive{Op::transpose,
              "transpose",
              {1},
              transpose_type,
              linear_jvp,
              transpose_transpose,
              transpose_batch},
    Primitive{Op::slice, "slice", {1}, window_type, linear_jvp, window_transpose, window_batch},
    Primitive{Op::pad, "pad", {1}, window_type, linear_jvp, window_transpose, window_batch, 2},
    Primitive{Op::update, "update", {2}, window_type, linear_jvp, update_transpose, window_batch},
    Primitive{Op::concatenate, "concatenate", at_least(1), concatenate_type, linear_jvp,
              concatenate_transpose, concatenate_batch},
};

}  // namespace

std::span<const Primitive> movement_primitives() { return movement_rows; }

}  // namespace jit::primitives
