#pragma once

#include "compiler/codegen/cuda/device_emitter.h"
#include "compiler/codegen/frame.h"
#include "compiler/ir/kernel_name.h"
#include "runtime/executable.h"

namespace jit::codegen {

class StepEmitter;

/// Puts a profiler's clock around each kernel of an entry point.
class Clocks {
 public:
  /// `launched` is for a GPU, where a clock times a launch.
  explicit Clocks(const ir::Program& program, const cuda::DeviceCode* launched = nullptr)
      : names_(program), launched_(launched) {}

  /// Has `emitter` emit a step, with a clock around it if it should have one.
  void emit(const ir::Step& step, Frame& frame, StepEmitter& emitter);

  [[nodiscard]] bool is_running() const { return static_cast<bool>(totals_); }

  std::vector<runtime::ClockedKernel> kernels;

 private:
  [[nodiscard]] std::span<const ir::Step> timed_from(const ir::Step& step) const;
  bool count(std::span<const ir::Step> steps, Frame& frame) const;

  ir::KernelNames names_;
  const cuda::DeviceCode* launched_;
  Code totals_;  ///< the bytes and flops under the clock that is running, if one is
};

}  // namespace jit::codegen
