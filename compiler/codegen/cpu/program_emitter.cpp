#include "compiler/codegen/cpu/program_emitter.h"

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/cpu/control_emitter.h"

namespace jit::codegen::cpu {
namespace {

constexpr std::int64_t largest_stack_workspace = 16 << 10;

class ProgramEmitter {
 public:
  ProgramEmitter(CodeBuilder& builder, Code host)
      : builder_(builder), host_(host), kernels_(builder, host_) {}

  Code emit(const ir::Program& program, Code externals, Code size_table) {
    const Sizes sizes(size_table, program.size_count);
    Frame frame{program, sizes, find_workspace(program.workspace_bytes, sizes), {}};
    for (const ir::Buffer& buffer : program.buffers) {
      if (buffer.kind == ir::Buffer::Kind::external)
        frame.slots[buffer.slot] = builder_.load(word(externals, buffer.slot), pointer_type);
    }
    emit_steps(frame);
    return host_.status(runtime::Status::success);
  }

 private:
  Code find_workspace(const ir::Dim& bytes, const Sizes& sizes) {
    if (bytes == 0) return {};
    const bool is_small = bytes.is_constant() && bytes.constant() <= largest_stack_workspace;
    return is_small ? builder_.stack_memory(bytes.constant())
                    : host_.allocate_workspace(sizes.evaluate(bytes));
  }

  void emit_steps(Frame& frame) {
    for (const ir::Step& step : frame.program.steps)
      std::visit([&](const auto& which) { emit_step(frame, which); }, step);
  }

  void emit_step(Frame& frame, const ir::Kernel& kernel) {
    kernels_.emit(kernel, frame.program, frame.sizes,
                  [&](ir::BufferId id) { return frame.address_of(id); });
  }

  void emit_step(Frame& frame, const ir::Check& check) {
    const Code verdict = frame.address_of(check.verdict);
    host_.fail_if(equal(builder_.load(verdict, integer_type), 0), [&] {
      Codes details;
      for (std::int64_t i = 1; i < frame.program.buffers[check.verdict].count.constant(); ++i)
        details.push_back(builder_.load(word(verdict, i), integer_type));
      return details;
    });
  }

  void emit_step(Frame& frame, const ir::Request& request) {
    Codes operands;
    for (const ir::BufferId id : request.operands) operands.push_back(frame.address_of(id));
    host_.perform(operands);
  }

  void emit_step(Frame& frame, const ir::Control& control) {
    emit_control(control, frame, host_, [&](Frame& body) { emit_steps(body); });
  }

  CodeBuilder& builder_;
  HostCalls host_;
  KernelEmitter kernels_;
};

}  // namespace

void emit_program(CodeBuilder& builder, const ir::Program& program) {
  builder.define(
      entry_symbol, CodeBuilder::Linkage::exported, std::vector(3, pointer_type), status_type,
      [&](const Codes& parameters) {
        return ProgramEmitter(builder, parameters[0]).emit(program, parameters[1], parameters[2]);
      });
}

}  // namespace jit::codegen::cpu
