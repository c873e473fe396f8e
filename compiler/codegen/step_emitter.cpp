// A function's stack grows with its steps, and LLVM's time grows faster. So a long program is cut
// into sections, each a function, and a long section is cut again.
#include "compiler/codegen/step_emitter.h"

#include <algorithm>

#include "compiler/codegen/control_emitter.h"

namespace jit::codegen {
namespace {

constexpr std::int64_t sections_in_a_function = 64;

/// As many steps as count no more than `share`, or else the first.
ir::Steps first_section(ir::Steps steps, std::int64_t share) {
  std::size_t length = 1;
  for (share -= count_steps(steps.first(1)); length < steps.size(); ++length) {
    share -= count_steps(steps.subspan(length, 1));
    if (share < 0) break;
  }
  return steps.first(length);
}

}  // namespace

void StepEmitter::emit_steps(Frame& frame) {
  const ir::Program& program = frame.program;
  if (!calls_functions() || !is_long(program.steps) ||
      (clocks != nullptr && clocks->is_running())) {
    emit_in_line(program.steps, frame);
    return;
  }
  if (!frame.table) {
    frame.table =
        local_memory(frame.sizes.scope.builder,
                     (frame.slots.empty() ? 0 : frame.slots.rbegin()->first + 1) * itemsize(int64));
    for (const auto& [slot, pointer] : frame.slots)
      frame.table.builder->store(word(frame.table, slot), pointer);
  }
  emit_in_sections(program.steps, frame);
}

void StepEmitter::emit_in_line(ir::Steps steps, Frame& frame) {
  for (const ir::Step& step : steps) {
    if (clocks != nullptr) {
      clocks->emit(step, frame, *this);
    } else {
      emit(step, frame);
    }
  }
}

void StepEmitter::emit_in_sections(ir::Steps steps, Frame& frame) {
  if (steps.size() == 1 || !is_long(steps)) {
    emit_in_line(steps, frame);
    return;
  }
  const std::int64_t share =
      std::max(ir::most_steps_in_a_function, count_steps(steps) / sections_in_a_function);
  Codes passed{frame.table, frame.sizes.table};
  if (frame.workspace) passed.push_back(frame.workspace);
  while (!steps.empty()) {
    const ir::Steps section = first_section(steps, share);
    host().call_section(passed, [&](const Codes& given) {
      Frame inner{.program = frame.program,
                  .sizes = frame.sizes.read_again(given[1]),
                  .workspace = frame.workspace ? given[2] : Code(),
                  .table = given[0]};
      emit_in_sections(section, inner);
      runtime::ensure(inner.known.empty(), "no section has a local buffer");
    });
    steps = steps.subspan(section.size());
  }
}

void StepEmitter::emit_on_host(const ir::Step& step, Frame& frame) {
  if (const auto* call = std::get_if<ir::LibraryCall>(&step)) {
    host().call_library(*call, frame);
  } else if (const auto* exchange = std::get_if<ir::Exchange>(&step)) {
    host().exchange(*exchange, frame);
  } else if (const auto* request = std::get_if<ir::Request>(&step)) {
    host().perform(*request, frame);
  } else {
    emit_control(std::get<ir::Control>(step), frame, *this);
  }
}

}  // namespace jit::codegen
