#include "compiler/passes/script.h"

#include "compiler/passes/nest_edits.h"

namespace jit::passes {

using namespace ir;
using Kind = Instruction::Kind;

InstructionId Script::add(Instruction instruction) {
  instruction.inner = inner;
  return append(nest.body, std::move(instruction));
}

InstructionId Script::compute(Op op, dtype type, NodeIds operands) {
  return add({.kind = Kind::compute, .type = type, .op = op, .operands = std::move(operands)});
}

InstructionId Script::number(const Dim& value, dtype type) {
  return convert(add({.kind = Kind::index, .type = int64, .index = value}), type);
}

InstructionId Script::literal(Scalar value) {
  return add({.kind = Kind::literal, .type = value.type(), .literal = value});
}

InstructionId Script::bitcast(InstructionId x, dtype type) {
  return compute(Op::bitcast, type, {x});
}

InstructionId Script::convert(InstructionId x, dtype type) {
  return nest.body[x].type == type ? x : compute(Op::convert, type, {x});
}

InstructionId Script::apply(Op op, InstructionId a, InstructionId b) {
  const bool compares =
      op == Op::less || op == Op::less_equal || op == Op::equal || op == Op::not_equal;
  return compute(op, compares ? bool_ : nest.body[a].type, {a, b});
}

InstructionId Script::select(InstructionId condition, InstructionId a, InstructionId b) {
  return compute(Op::select, nest.body[a].type, {condition, a, b});
}

InstructionId Script::is_zero(const Dim& value) {
  const InstructionId given = number(value);
  return apply(Op::equal, given, number(0));
}

InstructionId Script::goes_before(InstructionId rival, const Dim& rival_place, InstructionId key,
                                  const Dim& place) {
  const dtype type = itemsize(nest.body[key].type) == 8 ? int64 : int32;  // fills the same lanes
  const InstructionId own = number(place, type);
  const InstructionId is_earlier = apply(Op::less, number(rival_place, type), own);
  const InstructionId wins_tie = apply(Op::bitwise_and, apply(Op::equal, rival, key), is_earlier);
  return apply(Op::bitwise_or, apply(Op::less, rival, key), wins_tie);
}

InstructionId Script::reduce(Op combiner, InstructionId x) {
  inner = false;
  return add({.kind = Kind::reduce, .type = nest.body[x].type, .op = combiner, .operands = {x}});
}

InstructionId Script::count(InstructionId x, dtype counter) {
  return convert(reduce(Op::add, convert(x, counter)), int64);
}

InstructionId Script::load(BufferId buffer, const Dim& offset, InstructionId guard) {
  Instruction access = load_of(buffer, program_.buffers[buffer].element, offset);
  access.guard = guard;
  return add(std::move(access));
}

void Script::store(BufferId buffer, const Dim& offset, InstructionId x, InstructionId guard) {
  Instruction access = store_of(buffer, nest.body[x].type, offset, x);
  access.guard = guard;
  add(std::move(access));
}

InstructionId Script::increment(BufferId buffer, const Dim& offset) {
  const InstructionId old = load(buffer, offset);
  store(buffer, offset, apply(Op::add, old, number(1)));
  return old;
}

}  // namespace jit::passes
