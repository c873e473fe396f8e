#include "compiler/passes/schedule.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/block_convolution.h"
#include "compiler/passes/block_matmul.h"
#include "compiler/passes/chain_kernel.h"
#include "compiler/passes/copy_around.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/sort.h"
#include "compiler/passes/split_reduction.h"
#include "compiler/passes/stage_scatter.h"
#include "compiler/passes/stream_matrix.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t most_tasks = 1024;
constexpr std::int64_t crowding_stride_bytes = 1024;
constexpr std::int64_t enough_tasks = 16;
constexpr std::int64_t narrowest_column_tile = 256;  // elements; narrower ones defeat prefetching

/// Splits a tiled nest's parallel axes, outermost first, into tasks of about `task_work`.
void add_tasks(Nest& nest, Kernel& kernel, Workshop& workshop) {
  const bool reduces = std::ranges::any_of(nest.axes, &Axis::is_reduced);

  bool inside_sequence = false;
  std::int64_t tasks = 1;
  for (const Axis& axis : kernel.grid)
    tasks *= axis.extent.is_constant() ? axis.extent.constant() : 1;
  for (std::size_t i = 0; i < nest.axes.size() && tasks < enough_tasks; ++i) {
    const Axis axis = nest.axes[i];
    inside_sequence |= axis.role == Axis::Role::sequential;
    if (axis.role != Axis::Role::parallel) continue;
    const std::int64_t step = axis.step();
    const Dim steps = ceil_div(axis.extent, step);

    Nest one_step = nest;
    one_step.axes[i].extent = step;
    for (Axis& other : one_step.axes) {  // the tile must not depend on the task
      if (any_atom(other.extent, [](const Atom& atom) { return atom.kind == Atom::Kind::axis; })) {
        other.extent = other.bound();
      }
    }
    Dim tile = ceil_div(task_work, max(work_of(one_step, workshop.target), 1));
    if (inside_sequence || (reduces && axis.lanes > 1 && i + 1 == nest.axes.size())) {
      tile = max(tile, narrowest_column_tile / step);
    }
    if (tile.is_constant() && steps.is_constant()) {  // a power of two of tasks shares out evenly
      const std::uint64_t count =
          std::clamp<std::int64_t>(steps.constant() / tile.constant(), 1, most_tasks);
      tile = ceil_div(steps, static_cast<std::int64_t>(std::bit_floor(count)));
    }
    kernel.grid.push_back(split_axis(nest, i, tile * step, workshop.names));
    if (tile != 1) return;
    tasks *= estimate(steps);
  }
}

/// A transposing tile uses only a part of each cache line on its strided side, and lines that are a
/// power of two apart are evicted before the next sweep wants the rest. So that comes at once.
void finish_lines_first(Nest& nest, AxisNames& names) {
  const auto vector =
      std::ranges::find_if(nest.axes, [](const Axis& axis) { return axis.lanes > 1; });
  const auto partner = std::find_if(nest.axes.begin(), vector, [&](const Axis& axis) {
    return vector != nest.axes.end() && axis.unroll == vector->lanes;
  });
  if (partner == vector || axes_that_are(nest, Axis::Role::parallel).size() != nest.axes.size())
    return;
  const auto is_crowded = [&](const Instruction& access) {
    const Dim stride =
        stride_of(access.index, vector->variable).value_or(0) * itemsize(access.type);
    return access.is_access() && stride != 0 && is_multiple_of(stride, crowding_stride_bytes);
  };
  const auto crowded = std::ranges::find_if(nest.body, is_crowded);
  if (crowded == nest.body.end()) return;
  const std::int64_t run = cache_line_bytes / itemsize(crowded->type);
  if (!partner->extent.is_constant() || !is_multiple_of(partner->extent, run) ||
      partner->extent == run || run <= partner->unroll)
    return;
  const Axis runs = split_axis(nest, partner - nest.axes.begin(), run, names);
  nest.axes.push_back(std::exchange(*partner, runs));
}

/// Makes a kernel of one nest, within the tasks that `kernel` already has.
Kernel finish_kernel(Nest nest, const Dim& work, Kernel kernel, Workshop& workshop) {
  const Dim shares = floor_div(work, parallel_work);
  if (!is_wide_matmul(nest, workshop.target)) {
    choose_register_tile(nest, workshop.target);
    finish_lines_first(nest, workshop.names);
  } else if (std::optional<Kernel> blocked = block_matmul(nest, workshop, kernel.grid.empty())) {
    blocked->grid = join(std::move(kernel.grid), blocked->grid);
    blocked->shares = shares;
    return *blocked;
  }
  if (shares != 0) add_tasks(nest, kernel, workshop);
  kernel.shares = shares;
  kernel.body = stage_scatter(std::move(nest), workshop);
  return kernel;
}

Kernel convolution_kernel(BlockedConvolution& blocked, const Dim& work, Workshop& workshop) {
  Kernel kernel{.grid = blocked.grid,
                .body = {},
                .shares = floor_div(work, parallel_work),
                .scratch_bytes = 0};
  if (kernel.shares != 0) add_tasks(blocked.nest, kernel, workshop);
  kernel.body = looped(blocked.blocks, {std::move(blocked.nest)});
  return kernel;
}

void schedule_nest(Nest nest, Workshop& workshop, std::vector<Kernel>& kernels) {
  const Nest origin = nest;
  const auto add = [&](Kernel kernel, const Nest& from) {
    kernels.emplace_back(std::move(kernel)).origins = {from};
  };
  if (nest.is_sort) {
    add(sort_kernel(nest, workshop), origin);
    return;
  }
  simplify_axes(nest, workshop.names);
  const Dim work = work_of(nest, workshop.target);
  const auto add_total = [&](const Nest& total) {
    add(finish_kernel(total, work_of(total, workshop.target), {}, workshop), total);
  };
  // With one axis of rows and one of terms, a convolution is a matmul like any other.
  if (nest.is_convolution && (nest.axes.size() != 3 || !is_wide_matmul(nest, workshop.target))) {
    BlockedConvolution blocked = block_convolution(std::move(nest), workshop);
    if (blocked.packing) schedule_nest(*blocked.packing, workshop, kernels);
    add(convolution_kernel(blocked, work, workshop), origin);
    if (blocked.total) add_total(*blocked.total);
    return;
  }
  if (std::optional<StreamedProduct> streamed = stream_matrix(nest, workshop)) {
    add(std::move(streamed->chunks), origin);
    add_total(streamed->total);
    return;
  }
  std::optional<SplitReduction> split =
      (is_wide_matmul(nest, workshop.target) ? split_deep_product : split_reduction)(nest,
                                                                                     workshop);
  if (!split) {
    add(finish_kernel(std::move(nest), work, {}, workshop), origin);
    return;
  }
  Kernel chunks;
  chunks.grid = {split->chunks};
  add(finish_kernel(std::move(split->partial), work, std::move(chunks), workshop), origin);
  add_total(split->total);
}

/// The kernels of some nests. Neighbours too small for threads become one.
std::vector<Kernel> schedule_nests(std::vector<Nest> nests, Workshop& workshop) {
  std::vector<Kernel> kernels;
  for (Nest& nest : nests) schedule_nest(std::move(nest), workshop, kernels);
  constexpr std::size_t most_merged = 32;  // LLVM's time grows faster than a function's length
  std::vector<Kernel> merged;
  for (Kernel& kernel : kernels) {
    if (!merged.empty() && merged.back().grid.empty() && kernel.grid.empty() &&
        merged.back().body.size() < most_merged) {
      std::ranges::move(kernel.body, std::back_inserter(merged.back().body));
      std::ranges::move(kernel.origins, std::back_inserter(merged.back().origins));
    } else {
      merged.push_back(std::move(kernel));
    }
  }
  return merged;
}

std::vector<Kernel> schedule_chain(Chain& chain, Workshop& workshop) {
  if (chain.stages.size() > 1) {
    ChainKernel made = chain_kernel(chain, workshop);
    return join({std::move(made.kernel)}, schedule_nests(std::move(made.totals), workshop));
  }
  return schedule_nests(std::move(chain.stages.front().nests), workshop);
}

}  // namespace

void schedule(std::vector<Chain> chains, Program& program, const compiler::Target& target) {
  for (Chain& chain : copy_around_updates(std::move(chains), target)) {
    Workshop workshop{program, target};
    Stage& first = chain.stages.front();
    for (Kernel& kernel : schedule_chain(chain, workshop)) {
      std::erase_if(kernel.grid, [](const Axis& axis) { return axis.variable.is_constant(); });
      unwrap_single_steps(kernel.body);
      program.steps.emplace_back(std::move(kernel));
    }
    if (first.step) program.steps.push_back(std::move(*first.step));
  }
}

}  // namespace jit::passes
