#include "compiler/passes/nest_builder.h"

#include <utility>

#include "compiler/ir/dim_analysis.h"

namespace jit::passes {

using namespace ir;
using Kind = Instruction::Kind;

NestBuilder::NestBuilder(const Graph& graph, std::span<const std::string_view> roots,
                         const Shape& domain, const Axes& special, Axis::Role special_role)
    : graph_(graph), roots_(roots) {
  for (std::size_t i = 0; i < domain.size(); ++i) {
    if (domain[i] == 1) {
      point_.push_back(0);
      continue;
    }
    point_.push_back(Dim::axis(static_cast<int>(nest_.axes.size()), domain[i]));
    const bool is_special = contains(special, static_cast<int>(i));
    nest_.axes.push_back(
        {point_.back(), domain[i], is_special ? special_role : Axis::Role::parallel});
  }
}

InstructionId NestBuilder::append(Instruction instruction) {
  instruction.inner = inner_ && instruction.kind != Kind::reduce;
  instruction.location = location;
  nest_.body.push_back(std::move(instruction));
  return static_cast<InstructionId>(nest_.body.size()) - 1;
}

InstructionId NestBuilder::literal(Scalar value) {
  return append({.kind = Kind::literal, .type = value.type(), .literal = value});
}

InstructionId NestBuilder::position(const Dim& index) {
  return append({.kind = Kind::index, .type = int64, .index = index});
}

InstructionId NestBuilder::apply(Op op, dtype type, NodeIds operands) {
  return append({.kind = Kind::compute, .type = type, .op = op, .operands = std::move(operands)});
}

InstructionId NestBuilder::reduce(Op combiner, NodeIds operands) {
  const dtype type = nest_.body[operands[0]].type;
  return append(
      {.kind = Kind::reduce, .type = type, .op = combiner, .operands = std::move(operands)});
}

InstructionId NestBuilder::load(BufferId buffer, dtype type, const Dim& offset,
                                InstructionId guard) {
  return append(
      {.kind = Kind::load, .type = type, .buffer = buffer, .index = offset, .guard = guard});
}

void NestBuilder::store(BufferId buffer, const Dim& offset, InstructionId value) {
  append({.kind = Kind::store,
          .type = nest_.body[value].type,
          .operands = {value},
          .buffer = buffer,
          .index = offset});
}

InstructionId NestBuilder::both(InstructionId a, InstructionId b) {
  if (a == no_instruction || b == no_instruction) return std::max(a, b);
  return apply(Op::bitwise_and, bool_, {a, b});
}

InstructionId NestBuilder::at_most(const Dim& a, const Dim& b) {
  return is_at_most(a, b) ? no_instruction
                          : apply(Op::less_equal, bool_, {position(a), position(b)});
}

InstructionId NestBuilder::read(NodeId id, const Shape& index, InstructionId guard) {
  if (const auto found = defined_.find(id); found != defined_.end()) return found->second;
  for (const auto& [earlier, value] : reads_[{id, guard, inner_}]) {
    if (earlier == index) return value;
  }
  const Type& type = graph_[id].type;
  InstructionId value = no_instruction;
  if (roots_[id].empty()) {
    value = compute(id, index, guard);
  } else {
    const Dim offset = flatten(index, type.shape);
    const bool is_safe = guard == no_instruction || is_within(offset, element_count(type.shape));
    value = load(id, type.element, offset, is_safe ? no_instruction : guard);
  }
  reads_[{id, guard, inner_}].emplace_back(index, value);
  return value;
}

InstructionId NestBuilder::compute(NodeId id, const Shape& index, InstructionId guard) {
  const Location outer = std::exchange(location, graph_[id].location);
  const InstructionId value = compute_here(graph_[id], index, guard);
  location = outer;
  return value;
}

InstructionId NestBuilder::compute_here(const Node& node, const Shape& index, InstructionId guard) {
  const auto operand_at = [&](const Shape& at) { return read(node.operands[0], at, guard); };
  switch (node.op) {
    case Op::fill: return literal(node.get<Fill>().value);
    case Op::iota: return position(index[node.get<Placement>().axes[0]]);
    case Op::dimension: return position(node.get<Dim>());
    case Op::broadcast: return operand_at(pick(index, node.get<Placement>().axes));
    case Op::transpose: return operand_at(pick(index, inverse_permutation(node.get<Axes>())));
    case Op::reshape:
      return operand_at(
          unflatten(flatten(index, node.type.shape), graph_[node.operands[0]].type.shape));
    case Op::slice: return operand_at(node.get<Window>().place_of(index));
    case Op::pad: return padded(node, index, guard);
    case Op::concatenate: return concatenated(node, index, guard);
    case Op::gather:
      return operand_at(follow(std::span(node.operands).subspan(1), index,
                               graph_[node.operands[0]].type.shape, guard));
    default: break;
  }
  runtime::ensure(is_elementwise(node.op), "a node that needs a loop of its own is a root");
  NodeIds operands;
  for (const NodeId operand : node.operands) operands.push_back(read(operand, index, guard));
  return apply(node.op, node.type.element, std::move(operands));
}

/// The operand's index stays affine, and so contiguous; the guard keeps its loads in bounds.
InstructionId NestBuilder::padded(const Node& node, const Shape& index, InstructionId guard) {
  const auto& window = node.get<Window>();
  const Shape& operand = graph_[node.operands[0]].type.shape;
  InstructionId inside = no_instruction;
  const auto require_at_most = [&](const Dim& a, const Dim& b) {
    inside = both(inside, at_most(a, b));
  };
  Shape at;
  for (std::size_t i = 0; i < index.size(); ++i) {
    const Dim direction = is_nonnegative(window.steps[i]) ? 1 : -1;
    const Dim step = window.steps[i] * direction;
    const Dim distance = (index[i] - window.starts[i]) * direction;
    at.push_back(floor_div(distance, step));
    require_at_most(0, distance);
    require_at_most(distance, (operand[i] - 1) * step);
    require_at_most(distance - at.back() * step, 0);
  }
  const InstructionId value = read(node.operands[0], at, both(guard, inside));
  if (inside == no_instruction) return value;
  const dtype type = node.type.element;
  return apply(Op::select, type, {inside, value, literal(Scalar(0).to(type))});
}

InstructionId NestBuilder::concatenated(const Node& node, const Shape& index, InstructionId guard) {
  const int axis = node.get<int>();
  InstructionId value = no_instruction;
  Dim end;
  for (const NodeId part : node.operands) {
    const Dim& size = graph_[part].type.shape[axis];
    const Dim start = std::exchange(end, end + size);
    if (is_at_most(index[axis] + 1, start) || is_at_most(end, index[axis])) continue;
    // Clamped, the index is in range of any part that is not empty. Unrolling makes it a constant.
    Shape at = index;
    at[axis] = size == 1 ? 0 : min(max(index[axis] - start, 0), size - 1);
    const InstructionId own = read(part, at, both(guard, at_most(1, size)));
    const InstructionId reached =
        value == no_instruction ? no_instruction : at_most(start, index[axis]);
    value = reached == no_instruction ? own
                                      : apply(Op::select, node.type.element, {reached, own, value});
  }
  // Under a guard the index may miss every part.
  return value != no_instruction ? value : literal(Scalar(0).to(node.type.element));
}

/// An int64 value as an expression in loop variables and in clamped data, if it is one.
std::optional<Dim> NestBuilder::as_index(InstructionId id, int depth) const {
  constexpr int deepest = 4;
  constexpr std::int64_t largest = std::int64_t{1} << 31;  // proofs must not overflow
  const auto if_small = [](const Dim& dim) -> std::optional<Dim> {
    const std::optional<Range> range = range_of(dim);
    const bool is_small =
        range && range->low.constant() > -largest && range->high.constant() < largest;
    return is_small ? std::optional(dim) : std::nullopt;
  };
  const Instruction& value = nest_.body[id];
  if (value.kind == Kind::index) return depth == 0 ? value.index : if_small(value.index);
  if (value.kind == Kind::literal) return if_small(value.literal.as<std::int64_t>());
  if (value.kind != Kind::compute || value.operands.size() != 2 || depth == deepest)
    return std::nullopt;

  const std::optional<Dim> right = as_index(value.operands[1], depth + 1);
  if (!right) return std::nullopt;
  if (const Instruction& raised = nest_.body[value.operands[0]];
      value.op == Op::minimum && raised.kind == Kind::compute && raised.op == Op::maximum) {
    const bool clamps = right->is_constant() && right->constant() >= 0 &&
                        as_index(raised.operands[1], deepest) == Dim(0);
    return clamps ? std::optional(Dim::loaded(id, *right + 1)) : std::nullopt;
  }
  const std::optional<Dim> left = as_index(value.operands[0], depth + 1);
  if (!left) return std::nullopt;
  switch (value.op) {
    case Op::add: return if_small(*left + *right);
    case Op::subtract: return if_small(*left - *right);
    case Op::multiply:
      return left->is_constant() || right->is_constant() ? if_small(*left * *right) : std::nullopt;
    default: return std::nullopt;
  }
}

Shape NestBuilder::follow(std::span<const NodeId> indices, const Shape& index, const Shape& shape,
                          InstructionId guard) {
  const std::size_t rank = graph_[indices[0]].type.shape.size();
  const Shape within_indices(index.begin(), index.begin() + rank);
  Shape at;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    InstructionId value = read(indices[i], within_indices, guard);
    // An iota, even one at a run-time offset, is a loop variable: the access stays affine.
    if (const std::optional<Dim> known = as_index(value); known && is_within(*known, shape[i])) {
      at.push_back(*known);
      continue;
    }
    value = apply(Op::minimum, int64, {value, position(shape[i] - 1)});
    value = apply(Op::maximum, int64, {value, position(0)});
    at.push_back(Dim::loaded(value, shape[i]));
  }
  return join(at, drop_front(index, rank));
}

}  // namespace jit::passes
