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

  /// Whether a long program may be cut into functions. Not so inside a GPU's kernel.
  [[nodiscard]] virtual bool calls_functions() const { return true; }

  void emit_steps(Frame& frame);

  Clocks* clocks = nullptr;  ///< for a profiler

 protected:
  /// Emits a step that the host takes in the same way for either device.
  void emit_on_host(const ir::Step& step, Frame& frame);

 private:
  void emit_in_line(ir::Steps steps, Frame& frame);
  void emit_in_sections(ir::Steps steps, Frame& frame);
};

}  // namespace jit::codegen
