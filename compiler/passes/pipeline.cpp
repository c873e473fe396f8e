#include "compiler/passes/pipeline.h"

#include "compiler/ir/region.h"
#include "compiler/ir/verifier.h"
#include "compiler/passes/common_subexpressions.h"
#include "compiler/passes/dead_code.h"
#include "compiler/passes/expand_linalg.h"
#include "compiler/passes/expand_markers.h"
#include "compiler/passes/gpu/sorts_as_gathers.h"
#include "compiler/passes/lower_collectives.h"
#include "compiler/passes/lower_complex.h"
#include "compiler/passes/multiply_add.h"
#include "compiler/passes/pad_convolutions.h"
#include "compiler/passes/region_boundaries.h"
#include "compiler/passes/rescue_variables.h"
#include "compiler/passes/scope_sizes.h"
#include "compiler/passes/simplify.h"
#include "compiler/passes/sink_products.h"
#include "compiler/passes/widen_halves.h"

namespace jit::passes {
namespace {

/// Works from the outside in, so that a body is simplified knowing which operands are constant.
ir::Graph tidy(const ir::Graph& graph) {
  return merge_common_subexpressions(move_across_boundaries(simplify(graph), tidy));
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
  if (target.is_gpu() && ir::has_op(result, ir::Op::sort)) result = gpu::sorts_as_gathers(result);
  result = tidy(result);
  // The checks that could be proved are gone by now.
  result =
      remove_dead_code(target.is_gpu() ? without_assignments(result) : rescue_variables(result));
  // Only now are use counts final, and a multiply may fuse only if it has one use.
  if (target.has_fma) result = remove_dead_code(fuse_multiply_adds(result));
  ir::verify(result);
  return result;
}

}  // namespace jit::passes
