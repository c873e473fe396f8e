#include "compiler/passes/block_convolution.h"

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/matmul_tile.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/split_reduction.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t terms_in_a_block = 512;  // each is a few cache lines of both factors
constexpr std::int64_t long_sum = 8 * terms_in_a_block;
constexpr std::int64_t most_chunks = 16;
constexpr std::int64_t most_partial_results = 1 << 20;
constexpr std::int64_t rows_worth_packing = 64;

std::int64_t points_along(const Nest& nest, Axis::Role role) {
  return estimate(element_count(extents_of(axes_that_are(nest, role))));
}

/// Read in place, a panel's rows would be a power of two apart, and crowd into a few cache sets.
Nest pack_right(Nest& nest, const MatmulRoles& roles, Workshop& workshop) {
  const std::vector<AxisSet> varies = dependences(nest);
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < nest.axes.size(); ++i) {
    if (i != roles.n && has_axis(varies[roles.right], i))
      axes.push_back({nest.axes[i].variable, nest.axes[i].extent});
  }
  const Axis& columns = nest.axes[roles.n];
  const int width = columns.step();
  const Dim panel = floor_div(columns.variable, width);
  const Dim rows = element_count(extents_of(axes));
  const Dim offset = (panel * rows + flatten(variables_of(axes), extents_of(axes))) * width +
                     (columns.variable - panel * width);
  const BufferId packed =
      workshop.program.add_buffer(Buffer::Kind::temporary, nest.body[roles.sum].type,
                                  rows * columns.extent, "a packed right factor");

  Nest packing{join(axes, {{columns.variable, columns.extent}}), nest.body};
  keep_only_store_of(packing, roles.right, packed, offset);
  for (Instruction& instruction : packing.body) instruction.inner = false;
  replace_by_load(nest, roles.right, packed, offset);
  return packing;
}

void split_sum(BlockedConvolution& made, Workshop& workshop) {
  Nest& nest = made.nest;
  const std::size_t first = std::ranges::find_if(nest.axes, &Axis::is_reduced) - nest.axes.begin();
  const std::int64_t chunks = std::clamp<std::int64_t>(
      std::min(most_partial_results / points_along(nest, Axis::Role::parallel),
               points_along(nest, Axis::Role::reduced) / terms_in_a_block),
      1, most_chunks);
  const Dim length = max(ceil_div(nest.axes[first].extent, chunks), 1);
  made.grid.push_back(split_axis(nest, first, length, workshop.names));
  SplitReduction split = in_chunks(nest, made.grid.back(), workshop);
  nest = std::move(split.partial);
  made.total = std::move(split.total);

  Dim earlier_blocks;
  for (std::size_t i = first; i < nest.axes.size(); ++i) {
    const std::int64_t inner =
        estimate(element_count(extents_of(std::span(nest.axes).subspan(i + 1))));
    const int step = nest.axes[i].step();
    const std::int64_t block = std::max<std::int64_t>(terms_in_a_block / inner / step, 1) * step;
    made.blocks.push_back(split_axis(nest, i, block, workshop.names));
    earlier_blocks = earlier_blocks + made.blocks.back().variable;
    if (inner <= 2 * terms_in_a_block) break;
  }
  accumulate_over(nest, earlier_blocks);
}

}  // namespace

BlockedConvolution block_convolution(Nest nest, Workshop& workshop) {
  BlockedConvolution made{{}, {}, {}, std::move(nest), {}};
  const std::optional<MatmulRoles> roles = find_roles(made.nest);
  const bool is_wide = roles && is_wide_matmul(made.nest, workshop.target);
  (is_wide ? choose_matmul_tile : choose_register_tile)(made.nest, workshop.target);

  const std::int64_t results = points_along(made.nest, Axis::Role::parallel);
  const std::int64_t terms = points_along(made.nest, Axis::Role::reduced);
  if (roles && is_wide) {
    const Axis& columns = made.nest.axes[roles->n];
    if (columns.extent != columns.step() && is_multiple_of(columns.extent, columns.step()) &&
        results / estimate(columns.extent) >= rows_worth_packing)
      made.packing = pack_right(made.nest, *roles, workshop);
  }
  if (terms >= long_sum && results / terms < rows_worth_packing) split_sum(made, workshop);
  if (roles && is_wide)
    made.grid.push_back(
        split_axis(made.nest, roles->n, made.nest.axes[roles->n].step(), workshop.names));
  return made;
}

}  // namespace jit::passes
