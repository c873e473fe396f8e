#pragma once

#include "compiler/codegen/step_emitter.h"

namespace jit::codegen {

/// Emits a loop, a branch or a `recompute` among the steps of `outer`.
void emit_control(const ir::Control& control, Frame& outer, StepEmitter& steps);

/// Emits one step of a control that `is_parallel`.
void emit_one_step(const ir::Control& control, Code step, Frame& outer, StepEmitter& steps);

}  // namespace jit::codegen
