#include "compiler/passes/chain_rows.h"

#include <algorithm>
#include <bit>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/nest_edits.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t tile_bytes = 24 << 10;          // within L1
constexpr std::int64_t matmul_tile_bytes = 256 << 10;  // within L2; taller tiles repack less often
constexpr std::int64_t fewest_matmul_rows = 32;
constexpr std::int64_t rows_for_a_large_operand = 128;
constexpr std::int64_t thickest_reread_operand = 128;
constexpr std::int64_t fewest_rows_to_share = 8;
constexpr std::int64_t fewest_reduced_rows = 4;
constexpr std::int64_t most_reduced_bytes = 16 << 10;  // every task has its own such partial result

Shape rows_of(const Nest& nest, std::size_t row_axes) {
  Shape rows;
  for (std::size_t i = 0; i < row_axes; ++i) rows.push_back(nest.axes[i].extent);
  return rows;
}

/// Whether the factor that a matmul's rows share is too large to stay in cache beside them.
bool has_large_operand(const Nest& nest) {
  if (!nest.is_matmul || nest.axes.size() < 3) return false;
  const Dim shared = nest.axes.back().extent * nest.axes[nest.axes.size() - 2].extent;
  return estimate(shared * itemsize(nest.body.back().type)) > matmul_tile_bytes;
}

/// The memory that one row touches.
Dim row_bytes(const Nests& nests, std::size_t row_axes, const Program& program) {
  std::set<BufferId> seen;
  Dim bytes;
  for_each_access(nests, [&](const Nest& nest, const Instruction& access) {
    if (mentions(access.index, nest.axes[row_axes - 1].variable) &&
        seen.insert(access.buffer).second) {
      Dim visited = itemsize(access.type);
      for (const Axis& axis : std::span(nest.axes).subspan(row_axes))
        visited = visited * axis.extent;
      const Dim share =
          floor_div(program.buffers[access.buffer].bytes(), element_count(rows_of(nest, row_axes)));
      bytes = bytes + (is_at_most(visited, share) ? visited : share);
    }
  });
  return max(bytes, 1);
}

}  // namespace

std::set<BufferId> written_by(const Nests& nests) {
  std::set<BufferId> written;
  for_each_access(nests, [&](const Nest&, const Instruction& access) {
    if (access.kind == Instruction::Kind::store) written.insert(access.buffer);
  });
  return written;
}

bool work_by_rows(const Nests& nests, std::size_t row_axes, const Program& program) {
  const auto has_the_rows = [&](const Nest* nest) {
    return nest->axes.size() >= row_axes &&
           std::ranges::all_of(
               std::span(nest->axes).first(row_axes),
               [](const Axis& axis) { return axis.role == Axis::Role::parallel; }) &&
           rows_of(*nest, row_axes) == rows_of(*nests.front(), row_axes);
  };
  if (!std::ranges::all_of(nests, has_the_rows)) return false;

  const Shape rows = rows_of(*nests.front(), row_axes);
  const std::set<BufferId> written = written_by(nests);
  bool stays_in_row = true;
  for_each_access(nests, [&](const Nest& nest, const Instruction& access) {
    if (!written.contains(access.buffer)) return;
    Shape row;
    for (std::size_t i = 0; i < row_axes; ++i) row.push_back(nest.axes[i].variable);
    const Dim row_size = floor_div(program.buffers[access.buffer].count, element_count(rows));
    stays_in_row &= is_within(access.index - flatten(row, rows) * row_size, row_size);
  });
  return stays_in_row;
}

std::optional<RowReduction> as_row_reduction(const Nest& nest) {
  if (nest.axes.empty()) return std::nullopt;
  RowReduction found{nest.is_matmul ? nest.axes.size() - 1 : 0, nest, {}};
  if (!nest.axes[found.axis].is_reduced()) return std::nullopt;
  Dim bytes;
  for (Instruction& instruction : found.by_rows.body) {
    if (instruction.kind == Instruction::Kind::reduce) bytes = bytes + itemsize(instruction.type);
    if (instruction.kind != Instruction::Kind::store || instruction.inner) continue;
    found.results.insert(instruction.buffer);
    instruction.kind = Instruction::Kind::literal;
  }
  if (!is_at_most(bytes * element_count(extents_of(axes_that_are(nest, Axis::Role::parallel))),
                  most_reduced_bytes))
    return std::nullopt;

  std::vector<Axis>& axes = found.by_rows.axes;
  if (nest.is_matmul) std::ranges::rotate(axes, axes.end() - 1);
  bool is_row = true;
  for (Axis& axis : axes) {
    is_row &= axis.is_reduced();
    axis.role = is_row ? Axis::Role::parallel : Axis::Role::sequential;
  }
  return found;
}

bool rereads_too_much(const Nest& nest, const compiler::Target& target) {
  if (!nest.is_matmul || nest.axes.size() < 3) return false;
  if (target.is_gpu()) return suits_a_library(extents_of(nest.axes));
  const auto size = [&](std::size_t from_end) {
    return estimate(nest.axes[nest.axes.size() - from_end].extent);
  };
  const std::int64_t thickness = std::min(size(1), size(2));
  return has_large_operand(nest) &&
         (thickness > thickest_reread_operand || size(3) < 4 * rows_for_a_large_operand);
}

bool choose_rows(const Nests& nests, bool reduces_rows, const Program& program,
                 const compiler::Target& target, Chain& chain) {
  const bool has_matmul = std::ranges::any_of(nests, &Nest::is_matmul);
  const std::int64_t budget = has_matmul ? matmul_tile_bytes : tile_bytes;
  chain.row_axes = 1;
  while ((target.is_gpu() || estimate(row_bytes(nests, chain.row_axes, program)) > budget) &&
         work_by_rows(nests, chain.row_axes + 1, program)) {
    ++chain.row_axes;
  }
  if (target.is_gpu()) return true;  // which wants many rows, and chooses its own tile
  const Shape rows = rows_of(*nests.front(), chain.row_axes);
  chain.tile = max(floor_div(budget, row_bytes(nests, chain.row_axes, program)),
                   reduces_rows ? fewest_reduced_rows : 1);
  if (!chain.tile.is_constant()) {  // in fours if it can be, since that is how rows unroll
    if (has_matmul && nests.front()->axes.size() > chain.row_axes)
      chain.tile = max(chain.tile, fewest_matmul_rows);
    chain.tile = max(floor_div(chain.tile, 4) * 4, min(chain.tile, 3));
    return true;
  }

  Dim total;
  for (const Nest* nest : nests) total = total + work_of(*nest, target);
  const std::int64_t work = estimate(total);
  const std::int64_t row_count = estimate(element_count(rows));
  std::int64_t tile = chain.tile.constant();
  if (work >= parallel_work) {
    if (row_count < fewest_rows_to_share) return false;
    tile = std::min(tile, row_count / std::min(work / task_work, fewest_rows_to_share));
  }
  const auto multiplies_these_rows = [&](const Nest* nest) {
    return nest->is_matmul && nest->axes.size() == chain.row_axes + 2;
  };
  if (std::ranges::any_of(nests, multiplies_these_rows)) {
    if (work >= parallel_work && row_count < 2 * fewest_matmul_rows) return false;
    const auto rereads = [](const Nest* nest) { return has_large_operand(*nest); };
    tile = std::max(
        tile, std::ranges::any_of(nests, rereads) ? rows_for_a_large_operand : fewest_matmul_rows);
  }
  chain.tile = is_at_most(rows.back(), tile)
                   ? rows.back()
                   : Dim(static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(tile)));
  return true;
}

}  // namespace jit::passes
