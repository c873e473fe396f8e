#pragma once

#include <unordered_map>

#include "compiler/codegen/code_builder.h"
#include "compiler/ir/program.h"
#include "runtime/gpu.h"

namespace jit::codegen::cuda {

/// How the host starts one step. The kernel's parameters are the buffers and then the sizes.
struct Launch {
  std::int64_t kernel;
  ir::Dim blocks;  ///< 0 for a step that the launch before it takes too
  std::vector<ir::BufferId> buffers;
  std::span<const ir::Step> steps{};  ///< all that it takes
};

struct DeviceCode {
  std::vector<runtime::GpuKernel> kernels;
  std::unordered_map<const ir::Step*, Launch> launches;
};

/// Emits a GPU kernel for every distinct step that the host launches: a kernel, a check, or a whole
/// loop or branch. Neighbouring steps that each need only one block share a kernel.
DeviceCode emit_device_code(CodeBuilder& builder, const ir::Program& program);

}  // namespace jit::codegen::cuda
