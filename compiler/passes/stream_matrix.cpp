#include "compiler/passes/stream_matrix.h"

#include <algorithm>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/block_matmul.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"
#include "compiler/passes/split_reduction.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::int64_t smallest_matrix_bytes = 128 << 10;
constexpr std::int64_t most_rows = 12;
constexpr std::int64_t band_rows = 8;
constexpr std::int64_t shortest_streamed_chunk = 64;
constexpr std::int64_t most_streamed_chunks = 32;
constexpr std::int64_t most_plain_terms = 1024;  // of a chunk's bands, added without compensation

/// Whether an inner load walks along the last kept axis, and from row to row with the sum.
bool reads_a_matrix_by_rows(const Nest& nest) {
  const std::size_t k = nest.axes.size() - 1;
  const std::vector<AxisSet> varies = dependences(nest);
  for (InstructionId id = 0; id < std::ssize(nest.body); ++id) {
    const Instruction& load = nest.body[id];
    if (load.kind == Instruction::Kind::load && load.inner && varies[id] == AxisSet{3} << (k - 1) &&
        stride_along(nest, varies, id, k - 1) == Dim(1) &&
        estimate(nest.axes[k - 1].extent * nest.axes[k].extent) * itemsize(load.type) >=
            smallest_matrix_bytes)
      return true;
  }
  return false;
}

}  // namespace

std::optional<StreamedProduct> stream_matrix(const Nest& nest, Workshop& workshop) {
  const std::size_t k = nest.axes.size() - 1;
  if (!nest.is_matmul || k < 1 || k > 2 || nest.axes[k - 1].is_reduced() ||
      !nest.axes[k].is_reduced() || !reads_a_matrix_by_rows(nest))
    return std::nullopt;
  const std::int64_t rows = k == 2 ? estimate(nest.axes[0].extent) : 1;
  const Dim& depth = nest.axes[k].extent;
  // The partial results are to be few beside the matrix.
  const std::int64_t shortest = shortest_streamed_chunk * std::min<std::int64_t>(rows, 4);
  if (rows > most_rows || estimate(depth) < 2 * shortest) return std::nullopt;

  const Dim length = min(round_up(max(ceil_div(depth, most_streamed_chunks), shortest), band_rows),
                         most_plain_terms * band_rows);
  Nest partial = nest;
  const Axis chunks = split_axis(partial, k, length, workshop.names);
  SplitReduction split = in_chunks(partial, chunks, workshop);
  Kernel kernel{.grid = {chunks},
                .body = {},
                .shares = floor_div(work_of(nest, workshop.target), parallel_work),
                .scratch_bytes = 0};

  const bool is_one_tile =
      is_at_most(nest.axes[k - 1].extent * rows, 8 * lanes_of(nest, workshop.target));
  const Axis bands =
      is_one_tile ? Axis{0, 1} : split_axis(split.partial, k, band_rows, workshop.names);
  accumulate_over(split.partial, bands.variable);
  if (is_wide_matmul(split.partial, workshop.target)) {
    choose_matmul_tile(split.partial, workshop.target);
  } else {
    choose_register_tile(split.partial, workshop.target);
  }
  kernel.body = {Loop{bands, {std::move(split.partial)}}};
  return StreamedProduct{std::move(kernel), std::move(split.total)};
}

}  // namespace jit::passes
