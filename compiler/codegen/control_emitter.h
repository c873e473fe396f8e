#pragma once

#include "compiler/codegen/clocks.h"
#include "compiler/codegen/host_calls.h"

namespace jit::codegen {

/// Takes the steps of programs: on the CPU, from the CPU for a GPU, or inside a GPU's kernel. Loops
/// and branches are the same for all three, given these few operations.
class StepEmitter {
 public:
  virtual ~StepEmitter() = default;

  virtual void emit(const ir::Step& step, Frame& frame) = 0;
  /// A bool or an int64 in the program's memory, as an int64.
  virtual Code read(Code pointer, dtype type) = 0;
  virtual void copy(Code to, Code from, dtype element, Code count) = 0;
  virtual HostCalls& host() = 0;

  void emit_steps(Frame& frame) {
    for (const ir::Step& step : frame.program.steps) {
      if (clocks != nullptr) {
        clocks->emit(step, frame, *this);
      } else {
        emit(step, frame);
      }
    }
  }

  Clocks* clocks = nullptr;  ///< for a profiler

 protected:
  /// Emits a step that the host takes in the same way for either device.
  void emit_on_host(const ir::Step& step, Frame& frame);
};

/// Emits a loop, a branch or a `recompute` among the steps of `outer`.
void emit_control(const ir::Control& control, Frame& outer, StepEmitter& steps);

/// Emits one step of a control that `is_parallel`.
void emit_one_step(const ir::Control& control, Code step, Frame& outer, StepEmitter& steps);

}  // namespace jit::codegen
