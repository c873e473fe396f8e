#include "compiler/passes/split_reduction.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"

namespace jit::passes {
namespace {

using namespace ir;
using Kind = Instruction::Kind;

constexpr std::int64_t most_chunks = 64;
constexpr std::int64_t shortest_chunk = 64;  // and a multiple of every register tile
constexpr std::int64_t enough_results = 16;

}  // namespace

std::optional<SplitReduction> split_reduction(const Nest& nest, Workshop& workshop) {
  const auto first = std::ranges::find_if(nest.axes, &Axis::is_reduced);
  if (first == nest.axes.end()) return std::nullopt;
  const auto axis = static_cast<std::size_t>(first - nest.axes.begin());

  const Shape shape = extents_of(axes_that_are(nest, Axis::Role::parallel));
  // Threads that split the columns of a column sum would each touch every row.
  if (axis > 0 && estimate(element_count(shape)) >= enough_results) return std::nullopt;
  if (is_at_most(work_of(nest, workshop.target), parallel_work)) return std::nullopt;

  Nest one_run = nest;
  one_run.axes[axis].extent = shortest_chunk;
  const Dim runs = ceil_div(task_work, max(work_of(one_run, workshop.target), 1));
  const Dim length =
      max(runs, ceil_div(first->extent, most_chunks * shortest_chunk)) * shortest_chunk;
  if (is_at_most(first->extent, length)) return std::nullopt;

  Nest partial = nest;
  const Axis chunks = split_axis(partial, axis, length, workshop.names);
  return in_chunks(partial, chunks, workshop);
}

std::optional<SplitReduction> split_deep_product(const Nest& nest, Workshop& workshop) {
  constexpr std::int64_t most_results = 128 * 128;
  constexpr std::int64_t shortest_depth = 512;
  constexpr std::int64_t most_parts = 16;
  const Dim& depth = nest.axes.back().extent;
  if (!depth.is_constant() || depth.constant() < 4 * shortest_depth ||
      !is_at_most(element_count(drop_back(extents_of(nest.axes), 1)), most_results))
    return std::nullopt;
  Nest partial = nest;
  const Axis chunks =
      split_axis(partial, nest.axes.size() - 1,
                 round_up(ceil_div(depth, most_parts), shortest_depth), workshop.names);
  return in_chunks(partial, chunks, workshop);
}

SplitReduction in_chunks(const Nest& nest, const Axis& chunks, Workshop& workshop) {
  const std::vector<Axis> kept = axes_that_are(nest, Axis::Role::parallel);
  const Shape point = variables_of(kept);
  const Shape shape = extents_of(kept);
  SplitReduction split{chunks, nest, nest};
  const Axis all_chunks{workshop.names.fresh(split.chunks.extent), split.chunks.extent,
                        Axis::Role::reduced};
  split.total.axes = {all_chunks};
  for (const Axis& axis : kept) split.total.axes.push_back({axis.variable, axis.extent});
  split.total.is_matmul = split.total.is_convolution = false;
  const auto offset = [&](const Dim& chunk) {
    return chunk * element_count(shape) + flatten(point, shape);
  };

  std::vector<BufferId> partials(nest.body.size());
  edit_body(split.partial, [&](InstructionId id, Instruction instruction, auto& body) {
    if (instruction.kind == Kind::store && !instruction.inner) return no_instruction;
    const dtype type = instruction.type;
    const bool reduces = instruction.kind == Kind::reduce;
    const InstructionId value = append(body, std::move(instruction));
    if (reduces) {
      partials[id] = workshop.program.add_buffer(Buffer::Kind::temporary, type,
                                                 split.chunks.extent * element_count(shape),
                                                 "the chunks of a reduction");
      append(body, store_of(partials[id], type, offset(split.chunks.variable), value));
    }
    return value;
  });
  edit_body(split.total, [&](InstructionId id, Instruction instruction, auto& body) {
    if (instruction.kind == Kind::store && instruction.inner) return no_instruction;
    if (instruction.kind == Kind::reduce) {
      instruction.operands = {
          append(body, load_of(partials[id], instruction.type, offset(all_chunks.variable), true))};
    }
    return append(body, std::move(instruction));
  });
  return split;
}

}  // namespace jit::passes
