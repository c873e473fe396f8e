#include "compiler/ir/kernel.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dim_analysis.h"

namespace jit::ir {

InstructionId sum_in(const Nest& nest) {
  const auto sum = std::ranges::find(nest.body, Instruction::Kind::reduce, &Instruction::kind);
  return static_cast<InstructionId>(sum - nest.body.begin());
}

std::vector<BufferId> buffers_of(const Kernel& kernel) {
  std::vector<BufferId> buffers;
  for_each_nest(kernel.body, [&](const Nest& nest) {
    for (const Instruction& instruction : nest.body) {
      if (instruction.is_access() && std::ranges::count(buffers, instruction.buffer) == 0) {
        buffers.push_back(instruction.buffer);
      }
    }
    if (nest.team.exchange >= 0 && std::ranges::count(buffers, nest.team.exchange) == 0)
      buffers.push_back(nest.team.exchange);
  });
  return buffers;
}

bool has_shared_loop(const std::vector<Statement>& body) {
  return std::ranges::any_of(body, [](const Statement& statement) {
    const auto* loop = std::get_if<Loop>(&statement);
    return loop != nullptr && (loop->shares != 0 || has_shared_loop(loop->body));
  });
}

Dim task_count(const Kernel& kernel) {
  Dim count = 1;
  for (const Axis& axis : kernel.grid) count = count * axis.extent;
  return count;
}

NodeIds inputs_of(const Instruction& instruction) {
  NodeIds inputs = instruction.operands;
  if (instruction.guard != no_instruction) inputs.push_back(instruction.guard);
  any_atom(instruction.index, [&](const Atom& atom) {
    if (atom.kind == Atom::Kind::loaded) inputs.push_back(atom.id);
    return false;
  });
  return inputs;
}

std::vector<AxisSet> dependences(const Nest& nest) {
  std::vector<AxisSet> sets;
  for (const Instruction& instruction : nest.body) {
    const bool reduces = instruction.kind == Instruction::Kind::reduce;
    AxisSet set = 0;
    for (std::size_t axis = 0; axis < nest.axes.size(); ++axis) {
      if (reduces ? !nest.axes[axis].is_reduced()
                  : mentions(instruction.index, nest.axes[axis].variable)) {
        set |= AxisSet{1} << axis;
      }
    }
    if (!reduces) {
      for (const InstructionId input : inputs_of(instruction)) set |= sets[input];
    }
    sets.push_back(set);
  }
  return sets;
}

std::optional<Dim> stride_along(const Nest& nest, const std::vector<AxisSet>& dependences,
                                InstructionId id, std::size_t axis) {
  const Dim& index = nest.body[id].index;
  const bool follows_data = any_atom(index, [&](const Atom& atom) {
    return atom.kind == Atom::Kind::loaded && has_axis(dependences[atom.id], axis);
  });
  return follows_data ? std::nullopt : stride_of(index, nest.axes[axis].variable);
}

}  // namespace jit::ir
