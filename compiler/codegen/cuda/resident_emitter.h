// The inside of a GPU's kernel.
#pragma once

#include "compiler/codegen/frame.h"

namespace jit::codegen::cuda {

/// The last parameters of a `runtime::GpuKernel` that `reports`.
struct Reporting {
  Code record;
  Code first_check;
  Code has_failed;  ///< null if the program has no while loop
  std::int64_t& checks_so_far;
};

/// Emits what each of the `threads` of a block does of a step. Several steps have one block.
void emit_resident(std::span<const ir::Step> steps, Frame& frame, Code block, int threads,
                   const std::optional<Reporting>& reporting);

}  // namespace jit::codegen::cuda
