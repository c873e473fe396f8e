#include "compiler/passes/gpu/schedule.h"

#include <algorithm>
#include <bit>

#include "compiler/ir/dim_analysis.h"
#include "compiler/passes/gpu/library_product.h"
#include "compiler/passes/gpu/merge_sort.h"
#include "compiler/passes/gpu/ordered_writes.h"
#include "compiler/passes/gpu/spread.h"
#include "compiler/passes/gpu/transpose.h"

namespace jit::passes::gpu {
namespace {

using namespace ir;

constexpr int most_threads = 1024;
constexpr int fewest_threads = 128;
constexpr std::int64_t points_in_a_thread = 32;  // of a row
constexpr std::int64_t points_in_a_small_chain = 64 << 10;

void add_kernel(Kernel kernel, Workshop& workshop) {
  if (workshop.runner == Runner::block) {
    // One round's scratch space is the next one's.
    if (kernel.body.size() > 1) for_each_nest(kernel.body, [](Nest& nest) { nest.waits = true; });
    kernel.body = looped(std::exchange(kernel.grid, {}), std::move(kernel.body));
  }
  workshop.program.steps.emplace_back(std::move(kernel));
}

/// Adds the kernels of a nest whose threads may take its parallel points in any order.
void add_plain(Nest nest, Workshop& workshop) {
  const std::vector origins{nest};
  simplify_axes(nest, workshop.names);
  if (points_of(nest) == 0 && std::ranges::none_of(nest.axes, &Axis::is_reduced)) return;
  if (std::optional<Kernel> tiled = transposing_kernel(nest, workshop)) {
    tiled->origins = origins;
    add_kernel(std::move(*tiled), workshop);
    return;
  }
  Spread made = spread(std::move(nest), block_crew(workshop), workshop);
  add_kernel({.grid = made.rounds,
              .body = {std::move(made.nest)},
              .shares = 1,
              .scratch_bytes = 0,
              .threads = block_threads,
              .origins = origins},
             workshop);
  if (made.total) add_plain(std::move(*made.total), workshop);
}

/// For a kernel that does a part of a nest's work.
void name_after(const Nest& whole, Kernel& part) {
  Nest& origin = part.origins.front();
  origin.is_sort = whole.is_sort;
  origin.is_scatter = whole.is_scatter;
  for (Instruction& instruction : origin.body) {
    if (!instruction.location) instruction.location = whole.body.back().location;
  }
}

void add_nest(Nest nest, Workshop& workshop) {
  if (workshop.runner == Runner::thread) {
    Kernel serial;
    serial.origins = {nest};
    if (!nest.is_sort) simplify_axes(nest, workshop.names);
    serial.body.emplace_back(std::move(nest));
    workshop.program.steps.emplace_back(std::move(serial));
    return;
  }
  const Nest whole = nest;
  const auto add_all = [&](std::vector<Nest> nests) {
    std::vector<Step>& steps = workshop.program.steps;
    const std::size_t first = steps.size();
    for (Nest& each : nests) add_plain(std::move(each), workshop);
    for (Step& step : std::span(steps).subspan(first)) name_after(whole, std::get<Kernel>(step));
  };
  if (nest.is_sort) {
    add_all(merge_sort(std::move(nest), workshop));
  } else if (!axes_that_are(nest, Axis::Role::sequential).empty()) {
    add_all((nest.is_scatter ? parallel_scatter : parallel_totals)(std::move(nest), workshop));
  } else if (std::optional<LibraryProduct> call = library_product(nest, workshop)) {
    add_all(std::move(call->before));
    workshop.program.steps.emplace_back(std::move(call->product));
    add_all(std::move(call->after));
  } else {
    add_plain(std::move(nest), workshop);
  }
}

/// One kernel for a chain. A crew takes each row through all the nests, and what only they need
/// stays in shared memory if it fits.
class RowKernel {
 public:
  RowKernel(Chain& chain, Workshop& workshop)
      : chain_(chain),
        workshop_(workshop),
        rows_(extents_of(std::span(chain.stages.front().nests.front().axes).first(chain.row_axes))),
        row_count_(element_count(rows_)) {
    for (const Stage& stage : chain.stages) {
      const Shape rest = extents_of(std::span(stage.nests.front().axes).subspan(chain.row_axes));
      row_points_ = std::max(row_points_, workshop.typical(element_count(rest)));
    }
  }

  /// A few long rows are better shared among many blocks, a nest at a time.
  [[nodiscard]] bool is_worthwhile() const {
    const auto is_ordered = [](const Stage& stage) {
      return !axes_that_are(stage.nests.front(), Axis::Role::sequential).empty();
    };
    return std::ranges::none_of(chain_.stages, is_ordered) && row_count_ != 0 &&
           (row_points_ <= points_in_a_small_chain ||
            workshop_.typical(row_count_) >= workshop_.target.multiprocessors);
  }

  Kernel make() {
    const int size = crew_size();
    const int threads =
        workshop_.runner == Runner::block ? block_threads : std::max(size, fewest_threads);
    workshop_.threads = threads;
    const Dim thread = thread_variable(threads);
    const Axis tiles = workshop_.axis(ceil_div(row_count_, threads / size));
    const Dim slot = floor_div(thread, size);
    const Dim row = tiles.variable * (threads / size) + slot;
    move_to_shared_memory(threads / size, threads);

    Kernel kernel{.grid = {tiles}, .body = {}, .shares = 1, .scratch_bytes = 0, .threads = threads};
    for (Stage& stage : chain_.stages) {
      Nest& nest = stage.nests.front();
      kernel.origins.push_back(nest);
      const Dim own_row = flatten(variables_of(std::span(nest.axes).first(rows_.size())), rows_);
      for (Instruction& access : nest.body) {
        if (row_sizes_.contains(access.buffer))
          access.index = access.index + (slot - own_row) * row_sizes_.at(access.buffer);
      }
      const Shape point = unflatten(row, rows_);
      for (std::size_t i = rows_.size(); i-- > 0;) fix_axis(nest, i, point[i]);
      simplify_axes(nest, workshop_.names);
      if (!is_multiple_of(row_count_, threads / size)) nest.runs = is_below(row, row_count_);

      Spread made = spread(std::move(nest), {modulo(thread, size), size, false}, workshop_);
      if (!kernel.body.empty())
        kernel.body.emplace_back(Nest{.axes = {}, .body = {}, .waits = true});
      kernel.body = join(std::move(kernel.body), looped(made.rounds, {std::move(made.nest)}));
    }
    return kernel;
  }

 private:
  [[nodiscard]] int crew_size() const {
    const std::int64_t to_fill = workshop_.enough_threads() / workshop_.typical(row_count_);
    const std::int64_t wanted =
        std::max(row_points_ / points_in_a_thread,
                 std::min<std::int64_t>(std::max<std::int64_t>(to_fill, 8), row_points_ / 4));
    const int most = workshop_.runner == Runner::block ? block_threads : most_threads;
    return static_cast<int>(
        std::bit_ceil<std::uint64_t>(std::clamp<std::int64_t>(wanted, 1, most)));
  }

  void move_to_shared_memory(int rows, int threads) {
    // The teams may need a vector for each thread.
    std::int64_t room = workshop_.target.shared_bytes - (workshop_.target.vector_bytes * threads);
    for (const BufferId id : chain_.internal) {
      Buffer& buffer = workshop_.program.buffers[id];
      const Dim row_size = floor_div(buffer.count, row_count_);
      const Dim bytes = round_up(row_size * rows * itemsize(buffer.element), 64);
      if (buffer.kind != Buffer::Kind::temporary || !bytes.is_constant() || bytes.constant() > room)
        continue;
      room -= bytes.constant();
      row_sizes_[id] = row_size;
      buffer.kind = Buffer::Kind::scratch;
      buffer.count = row_size * rows;
    }
  }

  Chain& chain_;
  Workshop& workshop_;
  Shape rows_;
  Dim row_count_;
  std::int64_t row_points_ = 1;
  std::map<BufferId, Dim> row_sizes_;  ///< of the buffers in shared memory
};

}  // namespace

void schedule(std::vector<Chain> chains, Program& program, const compiler::Target& target,
              Runner runner, const Arguments& arguments) {
  for (Chain& chain : chains) {
    Workshop workshop{{program, target}, runner, arguments};
    if (chain.stages.size() > 1 && runner != Runner::thread) {
      if (RowKernel rows(chain, workshop); rows.is_worthwhile()) {
        add_kernel(rows.make(), workshop);
        continue;
      }
    }
    for (Stage& stage : chain.stages) {
      for (Nest& nest : stage.nests) add_nest(std::move(nest), workshop);
      if (std::optional<Step>& step = stage.step) program.steps.push_back(std::move(*step));
    }
  }
}

}  // namespace jit::passes::gpu
