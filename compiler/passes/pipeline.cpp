#include "compiler/passes/pipeline.h"

#include "compiler/ir/verifier.h"
#include "compiler/passes/common_subexpressions.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/fuse.h"
#include "compiler/passes/in_place.h"
#include "compiler/passes/lower_complex.h"
#include "compiler/passes/multiply_add.h"
#include "compiler/passes/plan_memory.h"
#include "compiler/passes/schedule.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/widen_halves.h"

namespace jit::passes {

ir::Graph optimize(const ir::Graph& graph, const compiler::Target& target) {
  // Transforms leave much that is dead, and removing it first spares every later pass.
  ir::Graph result = remove_dead_code(graph);
  // From here on there are no complex numbers, and 16-bit floats are only moved and converted.
  result = widen_halves(lower_complex(std::move(result)));
  result = simplify(result);
  result = merge_common_subexpressions(result);
  result = remove_dead_code(result);
  // Only now are use counts final, and a multiply may fuse only if it has one use.
  if (target.has_fma) result = remove_dead_code(fuse_multiply_adds(result));
  ir::verify(result);
  return result;
}

ir::Program plan_kernels(const ir::Graph& graph, const compiler::Target& target,
                         ir::Arguments arguments) {
  auto [program, stages] = fuse(graph);
  std::vector<Chain> chains = form_chains(std::move(stages), program, target);
  // Whether an array is still to be read is known only once the stages have their order.
  overwrite_in_place(chains, program, arguments);
  schedule(std::move(chains), program, target);
  // Scheduling adds buffers, shrinks others to a tile, and fixes the order that lifetimes follow.
  plan_memory(program);
  return std::move(program);
}

}  // namespace jit::passes
