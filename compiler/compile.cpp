#include "compiler/compile.h"

#include <utility>

#include "compiler/artifact.h"
#include "compiler/cache_key.h"
#include "compiler/codegen/backend.h"
#include "compiler/codegen/clocks.h"
#include "compiler/codegen/cpu/loader.h"
#include "compiler/codegen/cpu/program_emitter.h"
#include "compiler/codegen/cuda/launch_emitter.h"
#include "compiler/dump.h"
#include "compiler/ir/kernel_text.h"
#include "compiler/ir/text.h"
#include "compiler/passes/pipeline.h"
#include "runtime/cache.h"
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

/// What it takes to call a program's code.
runtime::Executable describe(const Lowered& lowered) {
  const ir::Graph& graph = lowered.graph;
  const ir::Program& program = lowered.program;
  runtime::Executable executable;
  executable.overwritten = program.overwritten;
  executable.constants = program.constants;
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const ir::Type& type = graph[graph.outputs[i]].type;  // complex, where the program has pairs
    const ir::BufferId buffer = program.outputs[i];
    executable.outputs.push_back(
        {static_cast<std::size_t>(program.buffers[buffer].slot), type.element,
         ir::is_constant(type.shape) ? ir::to_sizes(type.shape) : shape()});
  }
  executable.checks = ir::checks_of(program);
  ir::for_each_step(program, [&](const ir::Step& step) {
    if (const auto* request = std::get_if<ir::Request>(&step))
      executable.effects.push_back(request->effect);
    if (const auto* control = std::get_if<ir::Control>(&step))
      executable.has_while_loop |= control->op == ir::Op::while_loop;
  });
  return executable;
}

Artifact build(const Lowered& lowered, bool has_clocks) {
  const ir::Program& program = lowered.program;
  const bool is_for_gpu = lowered.target.is_gpu();
  Artifact made{{}, {}, "arrayjit_" + ir::summary_of(program.steps), describe(lowered)};
  codegen::cuda::DeviceCode code;
  if (is_for_gpu) {
    made.ptx = codegen::generate(lowered.target, Form::assembly, [&](CodeBuilder& builder) {
      code = codegen::cuda::emit_device_code(builder, program);
    });
    made.executable.kernels = code.kernels;
  }

  std::optional<codegen::Clocks> clocks;
  codegen::Clocks* wanted =
      has_clocks ? &clocks.emplace(program, is_for_gpu ? &code : nullptr) : nullptr;
  const Target& processor = is_for_gpu ? host_target() : lowered.target;
  made.object = codegen::generate(processor, Form::object, [&](CodeBuilder& builder) {
    if (is_for_gpu) {
      codegen::cuda::emit_launches(builder, program, code, wanted);
    } else {
      codegen::cpu::emit_program(builder, program, wanted);
    }
  });
  if (clocks) made.executable.clocked = std::move(clocks->kernels);
  return made;
}

/// The arguments of `compile`. They are kept, in case a profiler wants the code with clocks.
struct Order {
  ir::Graph graph;
  std::string name;
  Target target;
  ir::Arguments arguments;
  runtime::Once<runtime::Executable> with_clocks{};
};

Artifact find_or_build(const Order& order, bool has_clocks) {
  const std::optional<runtime::DiskCache> cache = runtime::DiskCache::open();
  const std::optional<runtime::Digest> key =
      cache ? cache_key(order.graph, order.target, order.arguments, has_clocks) : std::nullopt;
  if (cache && key && !is_dump_asked()) {
    if (const std::optional<std::string> bytes = cache->read(*key)) {
      runtime::count_disk_hit();
      return from_bytes(*bytes, order.graph);
    }
  }

  const Lowered lowered(order.graph, order.target, order.arguments);
  if (!has_clocks) dump_if_asked(lowered, order.name);
  Artifact made = build(lowered, has_clocks);
  runtime::count_compilation();
  if (cache && key) {
    if (const std::optional<std::string> bytes = to_bytes(made, order.graph))
      cache->write(*key, *bytes);
  }
  return made;
}

runtime::Executable load(const Order& order, bool has_clocks) {
  Artifact artifact = find_or_build(order, has_clocks);
  const device place = order.target.place;
  runtime::Executable executable = std::move(artifact.executable);
  executable.place = place;
  executable.has_collectives = ir::has_op(order.graph, ir::Op::collective);
  if (place.is_gpu())
    executable.module = runtime::gpu_of(place).load(artifact.ptx, executable.kernels);
  auto [entry, owner] = codegen::cpu::load_object(artifact.object, artifact.entry_name);
  executable.entry = entry;
  executable.code = std::move(owner);
  return executable;
}

}  // namespace

Lowered::Lowered(ir::Graph traced, Target for_target, const ir::Arguments& arguments)
    : target(std::move(for_target)),
      graph(std::move(traced)),
      optimized(passes::optimize(graph, target)),
      program(passes::plan_kernels(optimized, target, arguments)),
      arguments(arguments) {}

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
  const std::shared_ptr<const Order> order(new Order{graph, std::string(name), target, arguments});
  runtime::Executable executable = load(*order, false);
  for (runtime::Tensor& constant : executable.constants) {
    if (!constant.is_adopted()) constant = constant.on(target.place);
  }
  executable.with_clocks = [order]() -> const runtime::Executable& {
    return order->with_clocks.get([&] { return load(*order, true); });
  };
  return executable;
}

}  // namespace jit::compiler
