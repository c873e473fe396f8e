#include "compiler/passes/pipeline.h"

#include "compiler/ir/order.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/common_subexpressions.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/expand_linalg.h"
#include "compiler/passes/expand_markers.h"
#include "compiler/passes/fuse.h"
#include "compiler/passes/gpu/runners.h"
#include "compiler/passes/gpu/schedule.h"
#include "compiler/passes/in_place.h"
#include "compiler/passes/join_exchanges.h"
#include "compiler/passes/lower_collectives.h"
#include "compiler/passes/lower_complex.h"
#include "compiler/passes/multiply_add.h"
#include "compiler/passes/own_carries.h"
#include "compiler/passes/pad_convolutions.h"
#include "compiler/passes/plan_memory.h"
#include "compiler/passes/region_boundaries.h"
#include "compiler/passes/registers.h"
#include "compiler/passes/rescue_variables.h"
#include "compiler/passes/schedule.h"
#include "compiler/passes/scope_sizes.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/sink_products.h"
#include "compiler/passes/widen_halves.h"

namespace jit::passes {
namespace {

using ir::Runner;

/// Works from the outside in, so that a body is simplified knowing which operands are constant.
ir::Graph tidy(const ir::Graph& graph) {
  return merge_common_subexpressions(move_across_boundaries(simplify(graph), tidy));
}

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
    if (runner == Runner::thread) keep_in_registers(planned);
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

/// A GPU goes on after a failed check, so there is nothing to rescue.
ir::Graph without_assignments(const ir::Graph& graph) {
  if (!ir::has_op(graph, ir::Op::assign)) return graph;
  return ir::rewrite_everywhere(
      graph, [](ir::Builder& builder, const ir::Node& node, const ir::Values& x) {
        return node.op == ir::Op::assign ? ir::Value() : builder.replay(node, x);
      });
}

/// A GPU finds each key's place, and so has the positions anyway.
ir::Graph with_sorts_as_gathers(const ir::Graph& graph) {
  return ir::rewrite_everywhere(
      graph, [](ir::Builder& builder, const ir::Node& node, const ir::Values& x) {
        return node.op == ir::Op::sort ? ir::in_order_of(x[0], x[0]) : builder.replay(node, x);
      });
}

}  // namespace

ir::Graph optimize(const ir::Graph& graph, const compiler::Target& target) {
  // Transforms leave much that is dead, and removing it first spares every later pass.
  ir::Graph result = remove_dead_code(expand_markers(graph, target));
  // From here on a node depends on nothing but its operands, and the regions around it.
  result = scope_sizes(result);
  // This comes before `simplify` makes thin products elementwise.
  result = sink_products(result);
  // These three write complex arithmetic.
  result = lower_collectives(pad_convolutions(expand_linalg(result, target)));
  // From here on there are no complex numbers, and 16-bit floats are only moved and converted.
  result = widen_halves(lower_complex(std::move(result)));
  if (target.is_gpu() && ir::has_op(result, ir::Op::sort)) result = with_sorts_as_gathers(result);
  result = tidy(result);
  // The checks that could be proved are gone by now.
  result =
      remove_dead_code(target.is_gpu() ? without_assignments(result) : rescue_variables(result));
  // Only now are use counts final, and a multiply may fuse only if it has one use.
  if (target.has_fma) result = remove_dead_code(fuse_multiply_adds(result));
  ir::verify(result);
  return result;
}

ir::Program plan_kernels(const ir::Graph& graph, const compiler::Target& target,
                         const ir::Arguments& arguments) {
  ir::Program program =
      plan_steps(graph, target, arguments, target.is_gpu() ? Runner::host : Runner::thread);
  // Scheduling adds buffers, shrinks others to a tile, and fixes the order that lifetimes follow.
  plan_memory(program);
  return program;
}

}  // namespace jit::passes
