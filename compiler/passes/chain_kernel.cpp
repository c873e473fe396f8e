#include "compiler/passes/chain_kernel.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/block_matmul.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/split_reduction.h"

namespace jit::passes {
namespace {

using namespace ir;
using Kind = Instruction::Kind;

constexpr std::int64_t most_tiles_in_a_task = 16;  // as many terms as a sum adds up plainly
constexpr std::int64_t fewest_partial_results = 8;
constexpr std::int64_t tasks_for_a_thread = 4;

/// Whether a nest is done with `old` by the time that it makes each element with `store`.
bool can_write_over(const Nest& nest, const Instruction& store, BufferId old) {
  const auto moves_on = [&](const Axis& axis) {
    return (axis.is_reduced() && !store.inner) || ir::mentions(store.index, axis.variable);
  };
  return std::ranges::all_of(nest.axes, moves_on) &&
         std::ranges::all_of(nest.body, [&](const Instruction& access) {
           if (!access.is_access() || (access.buffer != old && access.buffer != store.buffer))
             return true;
           return &access == &store ||
                  (access.buffer == old && access.kind == Kind::load &&
                   access.index == store.index && access.inner == store.inner &&
                   access.guard == no_instruction);
         });
}

/// Makes each internal buffer in the memory of an earlier one that is done with, so that a tile
/// takes less of the cache.
void reuse_buffers(Chain& chain, Program& program) {
  std::map<BufferId, std::size_t> last_use;
  for (std::size_t i = 0; i < chain.stages.size(); ++i) {
    for (const Instruction& access : chain.stages[i].nests.front().body) {
      if (std::ranges::count(chain.internal, access.buffer) > 0) last_use[access.buffer] = i;
    }
  }
  std::vector<BufferId> made;
  for (std::size_t i = 0; i < chain.stages.size(); ++i) {
    const Nest& nest = chain.stages[i].nests.front();
    for (const Instruction& store : nest.body) {
      const BufferId own = store.buffer;
      if (store.kind != Kind::store || !last_use.contains(own)) continue;
      const auto old = std::ranges::find_if(made, [&](BufferId id) {
        return last_use[id] <= i && program.buffers[id].element == program.buffers[own].element &&
               program.buffers[id].count == program.buffers[own].count &&
               can_write_over(nest, store, id);
      });
      if (old == made.end()) {
        made.push_back(own);
        continue;
      }
      last_use[*old] = last_use[own];
      program.buffers[own] = {};
      std::erase(chain.internal, own);
      for (Stage& stage : std::span(chain.stages).subspan(i)) {
        for (Instruction& access : stage.nests.front().body) {
          if (access.buffer == own) access.buffer = *old;
        }
      }
    }
  }
}

/// A nest of a chain, as the statements that one tile runs.
std::vector<Statement> within_tile(Nest nest, Workshop& workshop) {
  simplify_axes(nest, workshop.names);
  if (!is_wide_matmul(nest, workshop.target)) {
    choose_register_tile(nest, workshop.target);
  } else if (std::optional<Kernel> blocked = block_matmul(nest, workshop, false)) {
    std::vector<Statement> body = looped(blocked->grid, std::move(blocked->body));
    unwrap_single_steps(body);
    return body;
  }
  return {std::move(nest)};
}

bool mentions(const Statement& statement, const Dim& variable) {
  const auto in_extent = [&](const Axis& axis) { return ir::mentions(axis.extent, variable); };
  if (const auto* loop = std::get_if<Loop>(&statement)) {
    return in_extent(loop->axis) || std::ranges::any_of(loop->body, [&](const Statement& s) {
             return mentions(s, variable);
           });
  }
  const Nest& nest = std::get<Nest>(statement);
  return std::ranges::any_of(nest.axes, in_extent) ||
         std::ranges::any_of(nest.body,
                             [&](const Instruction& i) { return ir::mentions(i.index, variable); });
}

template <class Visit>
void for_each_access(const Statement& statement, const Visit& visit) {
  const std::span only(&statement, 1);
  for_each_nest(only, [&](const Nest& nest) {
    for (const Instruction& instruction : nest.body) {
      if (instruction.is_access()) visit(instruction);
    }
  });
}

/// Takes out of a loop what is the same at every step, such as the packing of a shared factor.
std::vector<Statement> with_invariants_first(Loop loop) {
  std::map<BufferId, std::set<const Statement*>> writers;
  for (const Statement& statement : loop.body) {
    for_each_access(statement, [&](const Instruction& access) {
      if (access.kind == Kind::store) writers[access.buffer].insert(&statement);
    });
  }
  std::vector<Statement> before;
  std::vector<Statement> inside;
  for (Statement& statement : loop.body) {
    bool varies = mentions(statement, loop.axis.variable);
    for_each_access(statement, [&](const Instruction& access) {
      varies |= writers[access.buffer].size() > (access.kind == Kind::store ? 1 : 0);
    });
    (varies ? inside : before).push_back(std::move(statement));
  }
  loop.body = std::move(inside);
  return join(std::move(before), {std::move(loop)});
}

/// More than one pays if a task has something to keep between them: packed factors or partial sums.
std::int64_t tiles_in_a_task(const Chain& chain, const Shape& rows,
                             const compiler::Target& target) {
  const bool reduces =
      std::ranges::any_of(chain.stages, [](const Stage& s) { return s.reduced_rows.has_value(); });
  const bool multiplies =
      std::ranges::any_of(chain.stages, [](const Stage& s) { return s.nests.front().is_matmul; });
  const Dim along = ceil_div(rows.back(), chain.tile);
  if (!reduces && (!multiplies || !along.is_constant())) return 1;
  const std::int64_t tasks = reduces ? fewest_partial_results : tasks_for_a_thread * target.threads;
  const std::int64_t tiles = estimate(element_count(drop_back(rows, 1)) * along);
  const std::int64_t most =
      std::clamp<std::int64_t>(std::min(tiles / tasks, estimate(along)), 1, most_tiles_in_a_task);
  // Tasks that are all alike need no code for a shorter tile.
  for (std::int64_t count = most; along.is_constant() && 2 * count > most; --count) {
    if (along.constant() % count == 0) return count;
  }
  return most;
}

}  // namespace

ChainKernel chain_kernel(Chain& chain, Workshop& workshop) {
  Program& program = workshop.program;
  const std::size_t last = chain.row_axes - 1;
  const std::vector<Axis> row_axes =
      take_front(chain.stages.front().nests.front().axes, chain.row_axes);
  const Shape rows = extents_of(row_axes);
  const auto row_size = [&](BufferId id) {
    return floor_div(program.buffers[id].count, element_count(rows));
  };

  ChainKernel made;
  Kernel& kernel = made.kernel;
  const std::int64_t count = tiles_in_a_task(chain, rows, workshop.target);
  for (std::size_t i = 0; i <= last; ++i) {
    // Where there are no rows there is no task, unless the nests keep the axis and so see that.
    const Dim size = i == last ? chain.tile * count : 1;
    const bool is_kept = i == last && count == 1 && is_at_most(row_axes[i].bound(), size);
    const Dim extent = ceil_div(rows[i], size);
    kernel.grid.push_back(
        is_kept || extent == 1
            ? Axis{0, 1}
            : Axis{workshop.names.fresh(ceil_div(row_axes[i].bound(), size)), extent});
  }
  const Dim first_tile = kernel.grid.back().variable * count;
  Loop tiles{{0, 1}, {}};
  if (count > 1)
    tiles.axis = {workshop.names.fresh(count),
                  min(count, ceil_div(rows.back(), chain.tile) - first_tile)};
  const Axis tile{first_tile + tiles.axis.variable, 1};
  const Shape first_row =
      join(drop_back(variables_of(kernel.grid), 1), {tile.variable * chain.tile});
  const Axis task{flatten(variables_of(kernel.grid), extents_of(kernel.grid)), task_count(kernel)};

  Dim work;
  for (const Stage& stage : chain.stages) {
    kernel.origins.push_back(stage.nests.front());
    work = work + work_of(stage.nests.front(), workshop.target);
  }
  kernel.shares = floor_div(work, parallel_work);
  reuse_buffers(chain, program);
  for (Stage& stage : chain.stages) {
    Nest& nest = stage.nests.front();
    if (stage.reduced_rows && (task.extent != 1 || count > 1)) {
      SplitReduction split = in_chunks(nest, task, workshop);
      made.totals.push_back(std::move(split.total));
      nest = std::move(split.partial);
      accumulate_over(nest, tiles.axis.variable);
    }
    const std::size_t first = stage.reduced_rows.value_or(0);
    narrow_axis(nest, first + last, tile, chain.tile);
    for (std::size_t i = last; i-- > 0;) fix_axis(nest, first + i, first_row[i]);
    for (Instruction& access : nest.body) {
      if (std::ranges::count(chain.internal, access.buffer) == 0) continue;
      access.index = access.index - flatten(first_row, rows) * row_size(access.buffer);
    }
    tiles.body = join(std::move(tiles.body), within_tile(std::move(nest), workshop));
  }
  kernel.body = count > 1 ? with_invariants_first(std::move(tiles)) : std::move(tiles.body);
  for (const BufferId id : chain.internal) {
    Buffer& buffer = program.buffers[id];
    buffer.count = min(chain.tile, rows.back()) * row_size(id);
    buffer.kind = Buffer::Kind::scratch;
  }
  return made;
}

}  // namespace jit::passes
