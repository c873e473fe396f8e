#pragma once

#include "compiler/codegen/cpu/kernel_emitter.h"

namespace jit::codegen::cpu {

/// Where one run of a program finds its memory.
struct Frame {
  const ir::Program& program;
  Sizes sizes;
  Code workspace;
  std::map<int, Code> slots;
  std::map<ir::BufferId, Code> locals{};

  Code address_of(ir::BufferId id);
};

/// Emits a loop, a branch or a `recompute` among the steps of `outer`. `emit_steps` emits a body.
void emit_control(const ir::Control& control, Frame& outer, HostCalls& host,
                  const std::function<void(Frame&)>& emit_steps);

}  // namespace jit::codegen::cpu
