#include "compiler/codegen/clocks.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/control_emitter.h"
#include "compiler/ir/work.h"

namespace jit::codegen {
namespace {

/// A step of such a loop takes less time than reading a clock does.
bool runs_in_registers(const ir::Control& control) {
  bool is_inlined = true;
  for (const ir::Program& body : control.bodies) {
    ir::for_each_step(body, [&](const ir::Step& step) {
      const auto* kernel = std::get_if<ir::Kernel>(&step);
      is_inlined &= kernel != nullptr ? kernel->is_inlined : !ir::is_in_a_library(step);
    });
  }
  return is_inlined && ir::is_loop(control.op);
}

}  // namespace

/// The steps under the clock that starts at this one. There are none if no clock does.
std::span<const ir::Step> Clocks::timed_from(const ir::Step& step) const {
  if (launched_ != nullptr) {
    if (const auto found = launched_->launches.find(&step); found != launched_->launches.end())
      return found->second.steps;
    return {&step, ir::is_in_a_library(step) ? 1U : 0U};
  }
  const auto* control = std::get_if<ir::Control>(&step);
  const bool is_timed = control != nullptr ? runs_in_registers(*control) : ir::is_kernel(step);
  return {&step, is_timed ? 1U : 0U};
}

/// Adds the work of steps to the totals, if it is known.
bool Clocks::count(std::span<const ir::Step> steps, Frame& frame) const {
  const std::optional<ir::Work> work = ir::work_of(steps, frame.program);
  if (!work) return false;
  CodeBuilder& builder = *totals_.builder;
  const auto add = [&](Code total, const ir::Dim& more) {
    builder.store(total, builder.load(total, integer_type) + frame.sizes.evaluate(more));
  };
  add(word(totals_, 0), work->bytes);
  add(word(totals_, 1), work->flops);
  return true;
}

void Clocks::emit(const ir::Step& step, Frame& frame, StepEmitter& emitter) {
  if (totals_ && std::holds_alternative<ir::Kernel>(step)) count({&step, 1}, frame);
  const std::span<const ir::Step> steps = timed_from(step);
  if (totals_ || steps.empty()) {
    emitter.emit(step, frame);
    return;
  }

  CodeBuilder& builder = frame.sizes.scope.builder;
  totals_ = local_memory(builder, 2 * itemsize(int64));
  for (const int i : {0, 1}) builder.store(word(totals_, i), frame.sizes.evaluate(0));
  // A CPU's loop counts as it goes, since its steps come through here too.
  const bool counts_itself = launched_ == nullptr && std::holds_alternative<ir::Control>(step);
  kernels.push_back(
      {names_.of(steps), ir::source_lines(steps), counts_itself || count(steps, frame)});

  emitter.host().start_clock();
  emitter.emit(step, frame);
  emitter.host().stop_clock(std::ssize(kernels) - 1, builder.load(word(totals_, 0), integer_type),
                            builder.load(word(totals_, 1), integer_type));
  totals_ = {};
}

}  // namespace jit::codegen
