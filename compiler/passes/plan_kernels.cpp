#include "compiler/ir/region.h"
#include "compiler/passes/fuse.h"
#include "compiler/passes/gpu/runners.h"
#include "compiler/passes/gpu/schedule.h"
#include "compiler/passes/in_place.h"
#include "compiler/passes/join_exchanges.h"
#include "compiler/passes/own_carries.h"
#include "compiler/passes/pipeline.h"
#include "compiler/passes/plan_memory.h"
#include "compiler/passes/registers.h"
#include "compiler/passes/schedule.h"

namespace jit::passes {
namespace {

using ir::Runner;

/// Everything but the memory plan.
ir::Program plan_steps(const ir::Graph& graph, const compiler::Target& target,
                       const ir::Arguments& arguments, Runner runner);

void plan_bodies(ir::Control& control, const compiler::Target& target, Runner runner) {
  const ir::Region& region = *control.region;
  const ir::Arguments carries{ir::having(region.operands, ir::Role::carried), region.carries(),
                              true};
  control.runner = runner;
  control.bodies.clear();
  for (const ir::Graph& body : region.bodies) {
    ir::Program& planned = control.bodies.emplace_back(plan_steps(body, target, carries, runner));
    if (runner == Runner::thread) keep_in_registers(planned, target);
    plan_memory(planned);
  }
}

ir::Program plan_steps(const ir::Graph& graph, const compiler::Target& target,
                       const ir::Arguments& arguments, Runner runner) {
  auto [program, stages] = fuse(own_carries(graph), runner == Runner::host);
  std::vector<Chain> chains = form_chains(std::move(stages), program, target);
  // Whether an array is still to be read is known only once the stages have their order.
  overwrite_in_place(chains, program, arguments, target);
  if (target.is_gpu()) {
    gpu::schedule(std::move(chains), program, target, runner, arguments);
  } else {
    schedule(std::move(chains), program, target);
  }
  join_exchanges(program);

  for (ir::Step& step : program.steps) {
    auto* control = std::get_if<ir::Control>(&step);
    if (control == nullptr) continue;
    plan_bodies(*control, target, runner == Runner::host ? Runner::thread : runner);
    if (runner != Runner::host) continue;
    // How much a step does shows only in its plan, where writes have come to be in place.
    control->is_parallel = gpu::has_independent_steps(*control);
    const Runner better = gpu::runner_for(*control);
    control->is_parallel &= better != Runner::host;
    if (better != Runner::thread) plan_bodies(*control, target, better);
  }
  return std::move(program);
}

}  // namespace

ir::Program plan_kernels(const ir::Graph& graph, const compiler::Target& target,
                         const ir::Arguments& arguments) {
  ir::Program program =
      plan_steps(graph, target, arguments, target.is_gpu() ? Runner::host : Runner::thread);
  // Scheduling adds buffers, shrinks others to a tile, and fixes the order that lifetimes follow.
  plan_memory(program);
  return program;
}

}  // namespace jit::passes
