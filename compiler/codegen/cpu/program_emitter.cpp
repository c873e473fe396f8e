#include "compiler/codegen/cpu/program_emitter.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/control_emitter.h"
#include "compiler/codegen/cpu/kernel_emitter.h"

namespace jit::codegen::cpu {
namespace {

class ProgramEmitter final : public StepEmitter {
 public:
  ProgramEmitter(CodeBuilder& builder, HostCalls& host)
      : builder_(builder), host_(host), kernels_(builder, host) {}

  void emit(const ir::Step& step, Frame& frame) override {
    if (const auto* kernel = std::get_if<ir::Kernel>(&step)) {
      kernels_.emit(*kernel, frame);
    } else if (const auto* check = std::get_if<ir::Check>(&step)) {
      emit_check(*check, frame);
    } else {
      emit_on_host(step, frame);
    }
  }

  Code read(Code pointer, dtype type) override {
    return cast(builder_.load(pointer, {type == bool_ ? uint8 : type}), int64);
  }

  void copy(Code to, Code from, dtype element, Code count) override {
    builder_.copy(to, from, count * itemsize(element));
  }

  HostCalls& host() override { return host_; }

 private:
  void emit_check(const ir::Check& check, Frame& frame) {
    const Code verdict = frame.address_of(check.verdict);
    host_.fail_if(equal(read(verdict, int64), 0), [&] {
      Codes details;
      for (std::int64_t i = 1; i < frame.program.buffers[check.verdict].count.constant(); ++i)
        details.push_back(read(word(verdict, i), int64));
      return details;
    });
  }

  CodeBuilder& builder_;
  HostCalls& host_;
  KernelEmitter kernels_;
};

}  // namespace

void emit_program(CodeBuilder& builder, const ir::Program& program, Clocks* clocks) {
  define_entry(builder, program, largest_stack_workspace, [&](HostCalls& host, Frame& frame) {
    ProgramEmitter emitter(builder, host);
    emitter.clocks = clocks;
    emitter.emit_steps(frame);
  });
}

}  // namespace jit::codegen::cpu
