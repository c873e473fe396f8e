#include "compiler/passes/matmul_tile.h"

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"

namespace jit::passes {
namespace {

using namespace ir;

// With these, the last few percent that unrolling the sum gives are worth its time to compile.
constexpr std::int64_t long_sum = 128;
constexpr std::int64_t long_product = std::int64_t{1} << 27;
/// A larger tile hides its loop's overhead as it is, and LLVM spills it if the sum is unrolled.
constexpr int most_unrolled_accumulators = 16;

/// As many accumulators as leave registers for one row of the panel and a broadcast or two.
void choose_tile(Nest& nest, const MatmulRoles& roles, const compiler::Target& target) {
  const int registers = target.vector_registers;
  Axis& rows = nest.axes[roles.m];
  Axis& columns = nest.axes[roles.n];
  columns.lanes = target.vector_bytes / itemsize(nest.body[roles.sum].type);
  columns.unroll = static_cast<int>(std::min<std::int64_t>(
      registers / 8, (estimate(columns.extent) + columns.lanes - 1) / columns.lanes));
  const std::int64_t tallest = std::min(((registers - 2) / columns.unroll) - 1, 8);
  rows.unroll =
      static_cast<int>(rows.extent.is_constant() ? even_block(rows.extent, tallest, 1) : tallest);
  if (nest.axes[roles.k].extent.is_constant() && estimate(nest.axes[roles.k].extent) >= long_sum &&
      estimate(points_of(nest)) >= long_product &&
      rows.unroll * columns.unroll <= most_unrolled_accumulators)
    nest.axes[roles.k].unroll = 4;
}

}  // namespace

std::optional<MatmulRoles> find_roles(const Nest& nest) {
  const std::size_t reduced = std::ranges::count_if(nest.axes, &Axis::is_reduced);
  if (!nest.is_matmul || reduced == 0 || (reduced > 1 && !nest.is_convolution) ||
      nest.axes.size() < reduced + 2)
    return std::nullopt;
  const InstructionId sum = sum_in(nest);
  const std::size_t n = nest.axes.size() - reduced - 1;
  MatmulRoles roles{sum, nest.body[sum].operands[0], nest.body[sum].operands[1], n,
                    n,   nest.axes.size() - 1};
  const std::vector<AxisSet> varies = dependences(nest);
  if (has_axis(varies[roles.left], roles.n)) std::swap(roles.left, roles.right);
  if (has_axis(varies[roles.left], roles.n)) return std::nullopt;
  while (roles.m-- > 0) {
    if (!has_axis(varies[roles.right], roles.m)) return roles;
  }
  return std::nullopt;
}

std::int64_t even_block(const Dim& extent, std::int64_t limit, std::int64_t step) {
  const Dim size = constant_bound(extent).value_or(limit);
  return std::max(step, round_up(ceil_div(size, ceil_div(size, limit)), step).constant());
}

bool is_wide_matmul(const Nest& nest, const compiler::Target& target) {
  const std::optional<MatmulRoles> roles = find_roles(nest);
  return roles && estimate(nest.axes[roles->m].extent) >= 4 &&
         2 * estimate(nest.axes[roles->n].extent) * itemsize(nest.body[roles->sum].type) >
             target.vector_bytes;
}

void choose_matmul_tile(Nest& nest, const compiler::Target& target) {
  if (const std::optional<MatmulRoles> roles = find_roles(nest)) choose_tile(nest, *roles, target);
}

}  // namespace jit::passes
