#include "compiler/compile.h"

#include <utility>

#include "compiler/codegen/cpu/backend.h"
#include "compiler/codegen/cpu/loader.h"
#include "compiler/dump.h"
#include "compiler/ir/kernel_text.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "runtime/counters.h"
#include "runtime/thread_count.h"

namespace jit::compiler {

using codegen::cpu::Form;
using codegen::cpu::generate;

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

  auto [entry, owner] = codegen::cpu::load_object(generate(program, target, Form::object));
  runtime::Executable executable{entry, std::move(owner),   program.constants, {},
                                 {},    program.overwritten};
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
  });
  runtime::count_compilation();
  return executable;
}

}  // namespace jit::compiler
