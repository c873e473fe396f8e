#pragma once

#include "compiler/codegen/cuda/device_emitter.h"

namespace jit::codegen {
class Clocks;
}

namespace jit::codegen::cuda {

/// Emits the entry point of a GPU's program, which runs on the CPU and launches the steps.
void emit_launches(CodeBuilder& builder, const ir::Program& program, const DeviceCode& code,
                   Clocks* clocks = nullptr);

}  // namespace jit::codegen::cuda
