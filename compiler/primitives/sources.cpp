// Primitives without operands. Nothing flows into them, so they need only a type.
#include <array>

#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

Type parameter_type(const Node& node, const OperandTypes&) { return node.get<Type>(); }

Type constant_type(const Node& node, const OperandTypes&) {
  return {node.get<Tensor>().type(), to_dims(node.get<Tensor>().sizes())};
}

Type fill_type(const Node& node, const OperandTypes&) {
  return {node.get<Fill>().value.type(), node.get<Fill>().shape};
}

Type iota_type(const Node& node, const OperandTypes&) {
  const auto& [shape, axes] = node.get<Placement>();
  require(axes.size() == 1 && are_ascending_axes(axes, static_cast<int>(shape.size())),
          "it counts along one of its axes");
  return {int64, shape};
}

Type dimension_type(const Node& node, const OperandTypes&) {
  require(std::holds_alternative<Dim>(node.attributes), "it holds a size");
  return {int64, {}};
}

constexpr std::array sources_rows = {
    Primitive{Op::parameter, "parameter", {0}, parameter_type},
    Primitive{Op::constant, "constant", {0}, constant_type},
    Primitive{Op::fill, "fill", {0}, fill_type},
    Primitive{Op::iota, "iota", {0}, iota_type},
    Primitive{Op::dimension, "dimension", {0}, dimension_type},
};

}  // namespace

std::span<const Primitive> source_primitives() { return sources_rows; }

}  // namespace jit::primitives
