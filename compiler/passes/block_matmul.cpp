// A blocked matmul is ordinary nests in ordinary loops:
//
//     for each block of rows and columns (a task)
//       for each block of the contracted axis
//         pack the left block, if it cannot be read where it is
//         pack the right block, in panels of columns    stays in L2
//         for each strip of rows                        stays in L1
//           for each panel
//             multiply one register tile
//       run the epilogue, unless it ran in registers
#include "compiler/passes/block_matmul.h"

#include <algorithm>
#include <utility>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/cost.h"
#include "compiler/passes/register_tile.h"

namespace jit::passes {
namespace {

using namespace ir;
using Kind = Instruction::Kind;

constexpr std::int64_t deepest_block_bytes = 1 << 10;
constexpr std::int64_t right_block_bytes = 256 << 10;
constexpr std::int64_t band_rows = 16;
constexpr std::int64_t widest_block = 512;
constexpr std::int64_t rows_if_unknown = 96;  // so that middling matrices have tasks to share
constexpr std::int64_t unpacked_left_bytes = 64 << 10;
constexpr std::int64_t unpacked_right_bytes = 32 << 10;
constexpr std::int64_t rows_worth_packing = 8;
constexpr std::int64_t blocks_for_a_thread = 2;
constexpr int register_epilogue_cost = 16;

class Blocker {
 public:
  Blocker(Nest& nest, const MatmulRoles& roles, Workshop& workshop)
      : nest_(nest), roles_(roles), workshop_(workshop), type_(nest.body[roles.sum].type) {
    choose_matmul_tile(nest, workshop.target);
    panel_ = nest.axes[roles.n].step();
    choose_depth();
    choose_packing();
  }

  [[nodiscard]] bool needs_blocks() const {
    const Axis& rows = nest_.axes[roles_.m];
    const bool ends_in_a_sliver =
        rows.extent.is_constant() && (rows.extent.constant() - 1) % rows.unroll < rows.unroll / 3;
    return packs_left_ || packs_right_ || !finishes_in_registers_ || ends_in_a_sliver;
  }

  Kernel block(bool for_threads) {
    choose_blocks(for_threads);
    Kernel kernel;
    for (std::size_t i = nest_.axes.size(); i-- > 0;) {
      if (i == roles_.m || i == roles_.n || i == roles_.k) continue;
      const Axis batch{workshop_.names.fresh(nest_.axes[i].bound()), nest_.axes[i].extent};
      fix_axis(nest_, i, batch.variable);
      kernel.grid.insert(kernel.grid.begin(), batch);
    }
    kernel.grid.push_back(split_axis(nest_, m, rows_, workshop_.names));
    kernel.grid.push_back(split_axis(nest_, n, columns_, workshop_.names));

    const std::optional<Nest> epilogue = detach_epilogue();
    Loop depth_loop{split_axis(nest_, k, depth_, workshop_.names), {}};
    accumulate_over(nest_, depth_loop.axis.variable);
    if (packs_left_) depth_loop.body.emplace_back(pack_left());
    const Axis panels = split_axis(nest_, n, panel_, workshop_.names);
    if (packs_right_) depth_loop.body.emplace_back(pack_right(panels));
    for (const auto& [strips, first, height] : strips_of_rows()) {
      Nest tile = nest_;
      if (tile.axes[m].extent.is_constant()) {
        restrict_axis(tile, m, first + strips.variable * height, height);
        tile.axes[m].unroll = static_cast<int>(height.constant());
      } else {
        narrow_axis(tile, m, strips, height);
      }
      depth_loop.body.emplace_back(Loop{strips, {Loop{panels, {std::move(tile)}}}});
    }
    kernel.body.emplace_back(std::move(depth_loop));
    if (epilogue) kernel.body.emplace_back(*epilogue);
    return kernel;
  }

 private:
  // The axes' positions once the batch axes are gone.
  static constexpr std::size_t m = 0;
  static constexpr std::size_t n = 1;
  static constexpr std::size_t k = 2;

  [[nodiscard]] std::int64_t size(std::size_t axis) const {
    return estimate(nest_.axes[axis].extent);
  }

  void choose_depth() {
    // One block saves a pass over the result, so it may be deeper than one of several.
    const Dim& contracted = nest_.axes[roles_.k].extent;
    const std::int64_t limit = deepest_block_bytes / itemsize(type_);
    depth_ = is_at_most(contracted, 2 * limit) ? size(roles_.k)
                                               : even_block(contracted, limit, band_rows);
  }

  void choose_packing() {
    const std::vector<AxisSet> varies = dependences(nest_);
    const auto stride = [&](InstructionId id, std::size_t axis) {
      return stride_along(nest_, varies, id, axis);
    };
    const auto is_plain_load = [&](InstructionId id) {
      const Instruction& operand = nest_.body[id];
      return operand.kind == Kind::load && operand.guard == no_instruction && stride(id, roles_.k);
    };
    const bool right_is_large =
        size(roles_.k) * size(roles_.n) * itemsize(type_) > unpacked_right_bytes;
    const bool one_block_deep = is_at_most(nest_.axes[roles_.k].extent, depth_);
    left_is_row_major_ = stride(roles_.left, roles_.m) != Dim(1);
    right_is_row_major_ = stride(roles_.right, roles_.k) != Dim(1);
    packs_right_ =
        !is_plain_load(roles_.right) || stride(roles_.right, roles_.n) != Dim(1) ||
        (right_is_large && size(roles_.m) >= rows_worth_packing && size(roles_.n) > panel_);
    // Read in place, a transposed left operand takes a cache line for each step of the sum.
    const bool left_is_large =
        size(roles_.m) * size(roles_.k) * itemsize(type_) > unpacked_left_bytes;
    packs_left_ = !is_plain_load(roles_.left) || (stride(roles_.left, roles_.k) != Dim(1) &&
                                                  left_is_large && size(roles_.n) >= 4 * panel_);

    finishes_in_registers_ = one_block_deep && body_cost(nest_, false) <= register_epilogue_cost;
    for (InstructionId id = 0; id < std::ssize(nest_.body); ++id) {
      if (nest_.body[id].inner || !nest_.body[id].is_access()) continue;
      const std::optional<Dim> step = stride(id, roles_.n);
      finishes_in_registers_ &= step == Dim(0) || step == Dim(1);
    }
  }

  void choose_blocks(bool for_threads) {
    const int tile_rows = nest_.axes[roles_.m].unroll;
    const Dim& height = nest_.axes[roles_.m].extent;
    const Dim& width = nest_.axes[roles_.n].extent;
    const bool is_known = constant_bound(height) && constant_bound(width);
    rows_ = even_block(height, is_known ? widest_block * (packs_left_ ? 1 : 2) : rows_if_unknown,
                       tile_rows);
    const std::int64_t fitting = right_block_bytes / (depth_ * itemsize(type_) * panel_) * panel_;
    columns_ = even_block(width, std::clamp(fitting, panel_, widest_block), panel_);
    if (!for_threads || !is_known) return;

    std::int64_t batches = 1;
    for (const Axis& axis : nest_.axes) batches *= estimate(axis.extent);
    batches /= size(roles_.m) * size(roles_.n) * size(roles_.k);
    const std::int64_t work = estimate(work_of(nest_, workshop_.target));
    // Halving the longer side adds the least packing.
    for (;;) {
      const std::int64_t tasks =
          batches * (ceil_div(height, rows_) * ceil_div(width, columns_)).constant();
      const std::int64_t limit = tasks == 1 ? parallel_work : 16 * parallel_work;
      if (tasks >= blocks_for_a_thread * workshop_.target.threads || work / tasks < limit) return;
      if (rows_ > columns_ && rows_ >= 2 * tile_rows) {
        rows_ = even_block(height, (rows_ + 1) / 2, tile_rows);
      } else if (columns_ >= 2 * panel_) {
        columns_ = even_block(width, round_up(columns_ / 2, panel_).constant(), panel_);
      } else {
        return;
      }
    }
  }

  BufferId scratch(std::int64_t count, const char* reason) {
    return workshop_.program.add_buffer(Buffer::Kind::scratch, type_, count, reason);
  }

  /// Makes `nest`, cut down to two of the matmul's axes, a map with a tile of its own.
  [[nodiscard]] Nest as_map(Nest nest, std::size_t outer, std::size_t inner) const {
    nest.is_matmul = nest.is_convolution = false;
    nest.axes = {{nest.axes[outer].variable, nest.axes[outer].extent},
                 {nest.axes[inner].variable, nest.axes[inner].extent}};
    for (Instruction& instruction : nest.body) instruction.inner = false;
    simplify_axes(nest, workshop_.names);
    choose_register_tile(nest, workshop_.target);
    return nest;
  }

  /// Leaves the matmul with one store, of its sum, and returns the rest as a nest that reads it.
  std::optional<Nest> detach_epilogue() {
    const InstructionId total = sum_in(nest_);
    const bool is_bare = total + 2 == std::ssize(nest_.body) &&
                         std::ranges::count(nest_.body, Kind::store, &Instruction::kind) == 1;
    if (finishes_in_registers_ || is_bare) return std::nullopt;

    const BufferId block = scratch(rows_ * columns_, "sums that await their epilogue");
    const Dim offset = nest_.axes[m].variable * columns_ + nest_.axes[n].variable;
    Nest epilogue = nest_;
    replace_by_load(epilogue, total, block, offset);
    keep_only_store_of(nest_, total, block, offset);
    return as_map(std::move(epilogue), m, n);
  }

  /// Strips of some height, and the row that the first of them starts at.
  struct Strips {
    Axis count;
    Dim first;
    Dim height;
  };

  /// A very short strip has too few accumulators to hide their latency. So if the rows are known,
  /// the last few strips each give up one row instead.
  std::vector<Strips> strips_of_rows() {
    const Axis& rows = nest_.axes[m];
    const auto counted = [&](const Dim& count) {
      return count == 1 ? Axis{0, 1} : Axis{workshop_.names.fresh(count), count};
    };
    if (!rows.extent.is_constant())
      return {{tiles_of(rows, rows.unroll, workshop_.names), 0, rows.unroll}};
    const Dim count = ceil_div(rows.extent, rows.unroll);
    const Dim height = floor_div(rows.extent, count);
    const Dim taller = rows.extent - count * height;
    if (taller == 0) return {{counted(count), 0, height}};
    return {{counted(taller), 0, height + 1},
            {counted(count - taller), taller * (height + 1), height}};
  }

  Nest pack_left() {
    std::int64_t width = depth_;
    // Rows a multiple of 1 KiB apart would crowd into a few cache sets.
    if (width * itemsize(type_) % 1024 == 0) width += 64 / itemsize(type_);
    const Dim offset = nest_.axes[m].variable * width + nest_.axes[k].variable;
    const BufferId packed = scratch(rows_ * width, "a packed left factor");
    Nest packing = pack(left_is_first_, packed, offset);
    return left_is_row_major_ ? as_map(std::move(packing), m, k) : as_map(std::move(packing), k, m);
  }

  /// Goes across all panels with a few rows at a time, so that each row is read as one stream.
  Loop pack_right(const Axis& panels) {
    const Dim offset =
        (panels.variable * depth_ + nest_.axes[k].variable) * panel_ + nest_.axes[n].variable;
    const BufferId packed = scratch(depth_ * columns_, "a packed right factor");
    Nest packing = pack(!left_is_first_, packed, offset);
    const Axis bands =
        split_axis(packing, k, right_is_row_major_ ? band_rows : depth_, workshop_.names);
    return {bands, {Loop{panels, {as_map(std::move(packing), k, n)}}}};
  }

  /// Returns a nest that evaluates one factor into `block`, where the matmul then reads it.
  Nest pack(bool first, BufferId block, const Dim& offset) {
    const InstructionId operand = nest_.body[sum_in(nest_)].operands[first ? 0 : 1];
    Nest packing = nest_;
    keep_only_store_of(packing, operand, block, offset);
    edit_body(nest_, [&](InstructionId, Instruction instruction, auto& body) {
      if (instruction.kind == Kind::reduce) {
        instruction.operands[first ? 0 : 1] = append(body, load_of(block, type_, offset, true));
      }
      return append(body, std::move(instruction));
    });
    return packing;
  }

  Nest& nest_;
  MatmulRoles roles_;  ///< valid until `block` edits the nest
  Workshop& workshop_;
  dtype type_;
  bool left_is_first_ = nest_.body[roles_.sum].operands[0] == roles_.left;
  bool left_is_row_major_ = true;
  bool right_is_row_major_ = true;
  bool packs_left_ = false;
  bool packs_right_ = false;
  bool finishes_in_registers_ = false;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t depth_ = 0;
  std::int64_t panel_ = 0;
};

}  // namespace

std::optional<Kernel> block_matmul(Nest& nest, Workshop& workshop, bool for_threads) {
  const std::optional<MatmulRoles> roles = find_roles(nest);
  if (!roles) runtime::unreachable("blocking a nest that is no wide matmul");
  Blocker blocker(nest, *roles, workshop);
  if (!blocker.needs_blocks()) return std::nullopt;
  return blocker.block(for_threads);
}

}  // namespace jit::passes
