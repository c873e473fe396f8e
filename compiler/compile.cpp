#include "compiler/compile.h"

#include <utility>

#include "compiler/codegen/backend.h"
#include "compiler/codegen/cpu/loader.h"
#include "compiler/codegen/cpu/program_emitter.h"
#include "compiler/codegen/cuda/launch_emitter.h"
#include "compiler/dump.h"
#include "compiler/ir/kernel_text.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "runtime/counters.h"
#include "runtime/thread_count.h"

namespace jit::compiler {
namespace {

using codegen::CodeBuilder;
using codegen::Form;

/// For a GPU these are the kernels, without the entry point that launches them.
std::string generate(const ir::Program& program, const Target& target, Form form) {
  return codegen::generate(target, form, [&](CodeBuilder& builder) {
    if (target.is_gpu()) {
      codegen::cuda::emit_device_code(builder, program);
    } else {
      codegen::cpu::emit_program(builder, program);
    }
  });
}

/// Loads a program's kernels onto their GPU, and returns the object file of its entry point.
std::string load_kernels(const ir::Program& program, const Target& target,
                         runtime::Executable& executable) {
  codegen::cuda::DeviceCode code;
  const std::string ptx = codegen::generate(target, Form::assembly, [&](CodeBuilder& builder) {
    code = codegen::cuda::emit_device_code(builder, program);
  });
  executable.place = target.place;
  executable.module = runtime::gpu_of(target.place).load(ptx, code.kernels);
  executable.kernels = code.kernels;
  return codegen::generate(host_target(), Form::object, [&](CodeBuilder& builder) {
    codegen::cuda::emit_launches(builder, program, code);
  });
}

}  // namespace

Lowered::Lowered(ir::Graph traced, Target for_target, const ir::Arguments& arguments)
    : target(std::move(for_target)),
      graph(std::move(traced)),
      optimized(passes::optimize(graph, target)),
      program(passes::plan_kernels(optimized, target, arguments)) {}

std::string Lowered::text(Stage stage) const {
  switch (stage) {
    case Stage::graph: return ir::to_text(graph);
    case Stage::optimized: return ir::to_text(optimized);
    case Stage::fused: return ir::to_text(program);
    case Stage::mlir: return generate(program, target, Form::mlir);
    case Stage::llvm: return generate(program, target, Form::llvm);
    case Stage::assembly: return generate(program, target, Form::assembly);
  }
  runtime::unreachable("a stage outside its enumeration");
}

runtime::Executable compile(const ir::Graph& graph, std::string_view name, const Target& target,
                            const ir::Arguments& arguments) {
  runtime::thread_count();  // reports a bad setting here, since generated code cannot throw
  const Lowered lowered(graph, target, arguments);
  dump_if_asked(lowered, name);
  const ir::Program& program = lowered.program;

  runtime::Executable executable;
  auto [entry, owner] =
      codegen::cpu::load_object(target.is_gpu() ? load_kernels(program, target, executable)
                                                : generate(program, target, Form::object));
  executable.entry = entry;
  executable.code = std::move(owner);
  executable.overwritten = program.overwritten;
  for (const runtime::Tensor& constant : program.constants)
    executable.constants.push_back(constant.is_adopted() ? constant : constant.on(target.place));
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const ir::Type& type = graph[graph.outputs[i]].type;  // complex, where the program has pairs
    const ir::BufferId buffer = program.outputs[i];
    executable.outputs.push_back(
        {static_cast<std::size_t>(program.buffers[buffer].slot), type.element,
         ir::is_constant(type.shape) ? ir::to_sizes(type.shape) : shape()});
  }
  ir::for_each_step(program, [&](const ir::Step& step) {
    if (const auto* check = std::get_if<ir::Check>(&step))
      executable.checks.push_back({check->failure, check->location});
    if (const auto* request = std::get_if<ir::Request>(&step))
      executable.effects.push_back(request->effect);
    if (const auto* control = std::get_if<ir::Control>(&step))
      executable.has_while_loop |= control->op == ir::Op::while_loop;
  });
  runtime::count_compilation();
  return executable;
}

}  // namespace jit::compiler
