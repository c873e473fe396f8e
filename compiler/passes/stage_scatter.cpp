#include "compiler/passes/stage_scatter.h"

#include <algorithm>

#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t staged_steps = 256;
constexpr std::int64_t fewest_staged_steps = 64;

/// The computed values that follow the first axis alone, and that the writes use directly.
Mask values_to_stage(const Nest& scatter) {
  constexpr AxisSet first_axis = 1;
  const std::vector<AxisSet> varies = dependences(scatter);
  Mask is_early(scatter.body.size());
  Mask staged(scatter.body.size());
  for (std::size_t id = 0; id < scatter.body.size(); ++id) {
    const Instruction& instruction = scatter.body[id];
    const NodeIds inputs = inputs_of(instruction);
    is_early[id] =
        (varies[id] & ~first_axis) == 0 && instruction.buffer != scatter.body.back().buffer &&
        std::ranges::all_of(inputs, [&](InstructionId input) { return is_early[input]; });
    if (is_early[id]) continue;
    for (const InstructionId input : inputs) {
      staged[input] = is_early[input] && varies[input] == first_axis &&
                      scatter.body[input].kind == Instruction::Kind::compute;
    }
  }
  return staged;
}

}  // namespace

std::vector<Statement> stage_scatter(Nest nest, Workshop& workshop) {
  const auto last =
      std::ranges::find(nest.axes.rbegin(), nest.axes.rend(), Axis::Role::sequential, &Axis::role);
  if (!nest.is_scatter || last == nest.axes.rend() || estimate(last->extent) < fewest_staged_steps)
    return {std::move(nest)};
  std::vector<Axis> loops(nest.axes.begin(), std::prev(last.base()));
  if (std::ranges::any_of(loops, [](const Axis& axis) { return axis.step() > 1; }))
    return {std::move(nest)};

  Nest writes = nest;
  writes.axes = drop_front(nest.axes, loops.size());
  const Mask staged = values_to_stage(writes);
  if (std::ranges::count(staged, true) == 0) return {std::move(nest)};
  loops.push_back(split_axis(writes, 0, staged_steps, workshop.names));

  const Dim step = writes.axes.front().variable;
  Nest ahead{{{step, writes.axes.front().extent}}, writes.body};
  std::vector<BufferId> buffers(staged.size());
  edit_body(ahead, [&](InstructionId id, Instruction instruction, auto& body) {
    if (instruction.kind == Instruction::Kind::store) return no_instruction;
    const dtype type = instruction.type;
    const InstructionId value = append(body, std::move(instruction));
    if (staged[id]) {
      buffers[id] =
          workshop.program.add_buffer(Buffer::Kind::scratch, type, staged_steps, "a scatter's");
      append(body, store_of(buffers[id], type, step, value));
    }
    return value;
  });
  edit_body(writes, [&](InstructionId id, Instruction instruction, auto& body) {
    if (staged[id]) instruction = load_of(buffers[id], instruction.type, step);
    return append(body, std::move(instruction));
  });
  choose_register_tile(ahead, workshop.target);
  return looped(loops, {std::move(ahead), std::move(writes)});
}

}  // namespace jit::passes
