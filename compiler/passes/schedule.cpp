#include "compiler/passes/schedule.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/block_matmul.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/sort.h"
#include "compiler/passes/split_reduction.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t most_tasks = 1024;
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

/// Makes a kernel of one nest, within the tasks that `kernel` already has.
Kernel finish_kernel(Nest nest, const Dim& work, Kernel kernel, Workshop& workshop) {
  const Dim shares = floor_div(work, parallel_work);
  if (!is_wide_matmul(nest, workshop.target)) {
    choose_register_tile(nest, workshop.target);
  } else if (std::optional<Kernel> blocked = block_matmul(nest, workshop, true)) {
    blocked->shares = shares;
    return *blocked;
  }
  if (shares != 0) add_tasks(nest, kernel, workshop);
  kernel.shares = shares;
  kernel.body.emplace_back(std::move(nest));
  return kernel;
}

void schedule_nest(Nest nest, Workshop& workshop, std::vector<Kernel>& kernels) {
  const Nest origin = nest;
  const auto add = [&](Kernel kernel, const Nest& from) {
    kernels.emplace_back(std::move(kernel)).origins = {from};
  };
  if (nest.is_sort) {
    add(sort_kernel(std::move(nest), workshop), origin);
    return;
  }
  simplify_axes(nest, workshop.names);
  const Dim work = work_of(nest, workshop.target);
  std::optional<SplitReduction> split;
  if (!is_wide_matmul(nest, workshop.target)) split = split_reduction(nest, workshop);
  if (!split) {
    add(finish_kernel(std::move(nest), work, {}, workshop), origin);
    return;
  }
  Kernel chunks;
  chunks.grid = {split->chunks};
  add(finish_kernel(std::move(split->partial), work, std::move(chunks), workshop), origin);
  const Dim rest = work_of(split->total, workshop.target);
  add(finish_kernel(split->total, rest, {}, workshop), split->total);
}

/// The kernels of a stage. Neighbours too small for threads become one.
std::vector<Kernel> schedule_stage(Stage& stage, Workshop& workshop) {
  std::vector<Kernel> kernels;
  for (Nest& nest : stage.nests) schedule_nest(std::move(nest), workshop, kernels);
  std::vector<Kernel> merged;
  for (Kernel& kernel : kernels) {
    if (!merged.empty() && merged.back().grid.empty() && kernel.grid.empty()) {
      std::ranges::move(kernel.body, std::back_inserter(merged.back().body));
      std::ranges::move(kernel.origins, std::back_inserter(merged.back().origins));
    } else {
      merged.push_back(std::move(kernel));
    }
  }
  return merged;
}

/// A nest of a chain, as the statements that one task runs.
std::vector<Statement> within_task(Nest nest, Workshop& workshop) {
  simplify_axes(nest, workshop.names);
  if (!is_wide_matmul(nest, workshop.target)) {
    choose_register_tile(nest, workshop.target);
  } else if (std::optional<Kernel> blocked = block_matmul(nest, workshop, false)) {
    std::vector<Statement> body = std::move(blocked->body);
    for (std::size_t i = blocked->grid.size(); i-- > 0;)
      body = {Loop{blocked->grid[i], std::move(body)}};
    return body;
  }
  return {std::move(nest)};
}

Kernel schedule_chain(Chain& chain, Workshop& workshop) {
  Kernel kernel;
  const std::size_t last = chain.row_axes - 1;
  Shape rows;
  Shape first_row;
  for (std::size_t i = 0; i <= last; ++i) {
    const Axis& axis = chain.stages.front().nests.front().axes[i];
    const Dim tile = i == last ? chain.tile : 1;
    kernel.grid.push_back(tiles_of(axis, tile, workshop.names));
    rows.push_back(axis.extent);
    first_row.push_back(kernel.grid.back().variable * tile);
  }
  const auto row_size = [&](BufferId id) {
    return floor_div(workshop.program.buffers[id].count, element_count(rows));
  };

  Dim work;
  for (Stage& stage : chain.stages) {
    Nest& nest = stage.nests.front();
    kernel.origins.push_back(nest);
    work = work + work_of(nest, workshop.target);
    narrow_axis(nest, last, kernel.grid[last], chain.tile);
    for (std::size_t i = last; i-- > 0;) fix_axis(nest, i, first_row[i]);
    for (Instruction& access : nest.body) {
      if (std::ranges::count(chain.internal, access.buffer) == 0) continue;
      access.index = access.index - flatten(first_row, rows) * row_size(access.buffer);
    }
    std::ranges::move(within_task(std::move(nest), workshop), std::back_inserter(kernel.body));
  }
  for (const BufferId id : chain.internal) {
    Buffer& buffer = workshop.program.buffers[id];
    buffer.count = min(chain.tile, rows.back()) * row_size(id);
    buffer.kind = Buffer::Kind::scratch;
  }
  kernel.shares = floor_div(work, parallel_work);
  return kernel;
}

/// Replaces each loop that is known to run once by its body.
void unwrap_single_steps(std::vector<Statement>& body) {
  std::vector<Statement> flat;
  for (Statement& statement : body) {
    auto* loop = std::get_if<Loop>(&statement);
    if (loop != nullptr) unwrap_single_steps(loop->body);
    if (loop != nullptr && loop->axis.variable.is_constant()) {
      std::ranges::move(loop->body, std::back_inserter(flat));
    } else {
      flat.push_back(std::move(statement));
    }
  }
  body = std::move(flat);
}

}  // namespace

void schedule(std::vector<Chain> chains, Program& program, const compiler::Target& target) {
  for (Chain& chain : chains) {
    Workshop workshop{program, target};
    Stage& first = chain.stages.front();
    std::vector<Kernel> kernels = chain.stages.size() == 1
                                      ? schedule_stage(first, workshop)
                                      : std::vector{schedule_chain(chain, workshop)};
    for (Kernel& kernel : kernels) {
      std::erase_if(kernel.grid, [](const Axis& axis) { return axis.variable.is_constant(); });
      unwrap_single_steps(kernel.body);
      program.steps.emplace_back(std::move(kernel));
    }
    if (first.step) program.steps.push_back(std::move(*first.step));
  }
}

}  // namespace jit::passes
