#include "compiler/passes/gpu/transpose.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/dim_analysis.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;

constexpr std::int64_t side = warp_size;
constexpr std::int64_t pitch = side + 1;  // so that a column lies in all the banks
constexpr std::int64_t shortest_side = 16;
constexpr std::size_t most_tiles = 4;

/// The loads that are contiguous along `across`, and jump along the last axis.
std::vector<InstructionId> crossing_loads(const Nest& nest, std::size_t across) {
  const std::vector<AxisSet> varies = dependences(nest);
  std::vector<InstructionId> loads;
  for (InstructionId id = 0; id < std::ssize(nest.body) && loads.size() < most_tiles; ++id) {
    if (nest.body[id].kind != Instruction::Kind::load || !inputs_of(nest.body[id]).empty())
      continue;
    const std::optional<Dim> jump = stride_along(nest, varies, id, nest.axes.size() - 1);
    if (stride_along(nest, varies, id, across) == Dim(1) && jump && jump != Dim(0) &&
        jump != Dim(1) && jump != Dim(-1))
      loads.push_back(id);
  }
  return loads;
}

/// Gives a nest over one tile to a block: a warp goes along axis `fast`, and takes every eighth
/// row.
Nest by_warps(Nest nest, std::size_t fast, Workshop& workshop) {
  constexpr int warps = block_threads / warp_size;
  const Dim thread = thread_variable(block_threads);
  const Dim lane = modulo(thread, warp_size);
  const Dim warp = floor_div(thread, warp_size);
  const Axis step{workshop.names.fresh(side / warps),
                  max(ceil_div(nest.axes[1 - fast].extent - warp, warps), 0), Axis::Role::parallel,
                  1, side / warps};
  nest.runs = is_below(lane, nest.axes[fast].extent);
  fix_axis(nest, fast, lane);
  fix_axis(nest, 0, warp + step.variable * warps);
  nest.axes = {step};
  return nest;
}

Kernel tiled(Nest nest, std::size_t across, const std::vector<InstructionId>& loads,
             Workshop& workshop) {
  Kernel kernel{.grid = {}, .body = {}, .shares = 1, .scratch_bytes = 0, .threads = block_threads};
  for (std::size_t i = nest.axes.size() - 1; i-- > 0;) {
    if (i == across) continue;
    kernel.grid.insert(kernel.grid.begin(), workshop.axis(nest.axes[i].extent));
    fix_axis(nest, i, kernel.grid.front().variable);
  }
  for (const std::size_t i : {0, 1}) {
    const Axis tiles = split_axis(nest, i, side, workshop.names);
    if (!tiles.variable.is_constant()) kernel.grid.push_back(tiles);
  }

  const Dim place = nest.axes[1].variable * pitch + nest.axes[0].variable;
  Nest filling{nest.axes, {}};
  for (const InstructionId id : loads) {
    Instruction& load = nest.body[id];
    const BufferId tile = workshop.program.add_buffer(Buffer::Kind::scratch, load.type,
                                                      side * pitch, "a tile to turn");
    append(filling.body, store_of(tile, load.type, place, append(filling.body, load)));
    load = load_of(tile, load.type, place);
  }
  nest.waits = true;
  kernel.body = {by_warps(std::move(filling), 0, workshop), by_warps(std::move(nest), 1, workshop)};
  return kernel;
}

}  // namespace

std::optional<Kernel> transposing_kernel(const Nest& nest, Workshop& workshop) {
  const auto is_long = [&](const Axis& axis) {
    return workshop.typical(axis.extent) >= shortest_side;
  };
  if (nest.axes.size() < 2 || !is_long(nest.axes.back()) ||
      axes_that_are(nest, Axis::Role::parallel).size() != nest.axes.size())
    return std::nullopt;
  for (std::size_t across = 0; across + 1 < nest.axes.size(); ++across) {
    const std::vector<InstructionId> loads = crossing_loads(nest, across);
    if (is_long(nest.axes[across]) && !loads.empty()) return tiled(nest, across, loads, workshop);
  }
  return std::nullopt;
}

}  // namespace jit::passes::gpu
