#include "compiler/passes/chain.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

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
constexpr std::size_t longest_chain = 16;

using Nests = std::vector<const Nest*>;

Shape rows_of(const Nest& nest, std::size_t row_axes) {
  Shape rows;
  for (std::size_t i = 0; i < row_axes; ++i) rows.push_back(nest.axes[i].extent);
  return rows;
}

template <class Visit>
void for_each_access(const Nests& nests, const Visit& visit) {
  for (const Nest* nest : nests) {
    for (const Instruction& instruction : nest->body) {
      if (instruction.is_access()) visit(*nest, instruction);
    }
  }
}

std::set<BufferId> written_by(const Nests& nests) {
  std::set<BufferId> written;
  for_each_access(nests, [&](const Nest&, const Instruction& access) {
    if (access.kind == Instruction::Kind::store) written.insert(access.buffer);
  });
  return written;
}

/// Whether the factor that a matmul's rows share is too large to stay in cache beside them.
bool has_large_operand(const Nest& nest) {
  if (!nest.is_matmul || nest.axes.size() < 3) return false;
  const Dim shared = nest.axes.back().extent * nest.axes[nest.axes.size() - 2].extent;
  return estimate(shared * itemsize(nest.body.back().type)) > matmul_tile_bytes;
}

/// A nest that reduces over rows, as one that only goes through them: what it reads and writes
/// while it does so must stay in the row, like any other nest's accesses.
struct RowReduction {
  std::size_t axis;
  Nest by_rows;
  std::set<BufferId> results;
};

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

class Chainer {
 public:
  Chainer(std::vector<Stage> stages, const Program& program, const compiler::Target& target)
      : stages_(std::move(stages)),
        program_(program),
        target_(target),
        followers_(stages_.size()),
        waiting_for_(stages_.size()),
        leaders_(stages_.size()),
        readers_(program.buffers.size()),
        readers_left_(program.buffers.size()),
        reads_(stages_.size()) {
    link_stages();
  }

  std::vector<Chain> run() {
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (waiting_for_[i].empty()) ready_.insert(i);
    }
    while (!ready_.empty()) {
      Members members{take(first_to_run())};
      note_leading_reduction(members.front());
      while (extend(members)) {
      }
      emit(members);
      row_reductions_.clear();
    }
    runtime::ensure(std::ranges::all_of(waiting_for_, &std::set<std::size_t>::empty),
                    "fusion made no cycle");
    return std::move(chains_);
  }

 private:
  using Members = std::vector<std::size_t>;

  std::size_t take(std::size_t stage) {
    ready_.erase(stage);
    for (const BufferId buffer : reads_[stage]) --readers_left_[buffer];
    for (const std::size_t follower : followers_[stage]) {
      waiting_for_[follower].erase(stage);
      if (waiting_for_[follower].empty()) ready_.insert(follower);
    }
    return stage;
  }

  [[nodiscard]] Nests nests_of(std::span<const std::size_t> members) const {
    Nests nests;
    for (const std::size_t member : members) {
      if (const auto found = row_reductions_.find(member); found != row_reductions_.end()) {
        nests.push_back(&found->second.by_rows);
      } else {
        for (const Nest& nest : stages_[member].nests) nests.push_back(&nest);
      }
    }
    return nests;
  }

  void link_stages() {
    const auto link = [&](std::size_t before, std::size_t after) {
      if (before == after || !followers_[before].insert(after).second) return;
      waiting_for_[after].insert(before);
      leaders_[after].push_back(before);
    };
    std::map<BufferId, std::size_t> writer;
    std::optional<std::size_t> last_step;
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      const auto read = [&](BufferId buffer) {
        if (!readers_[buffer].insert(i).second) return;
        reads_[i].push_back(buffer);
        ++readers_left_[buffer];
      };
      for_each_access(nests_of({&i, 1}), [&](const Nest&, const Instruction& access) {
        if (access.kind == Instruction::Kind::store) {
          writer[access.buffer] = i;
        } else {
          read(access.buffer);
        }
      });
      const std::optional<Step>& step = stages_[i].step;
      if (!step) continue;
      for (const BufferId buffer : buffers_of(*step)) read(buffer);
      if (const auto* control = std::get_if<Control>(&*step)) {
        for (const BufferId result : control->results) writer[result] = i;
      }
      if (const auto* exchange = std::get_if<Exchange>(&*step)) writer[exchange->buffers[1]] = i;
      if (last_step) link(*last_step, i);
      last_step = i;
    }
    for (const auto& [buffer, stage] : writer) {
      for (const std::size_t reader : readers_[buffer]) link(stage, reader);
    }
  }

  /// A write waits, if it can, until nothing else is to read its array, and so needs no copy. A
  /// collective waits too, but follows another at once, so that they can be sent together.
  [[nodiscard]] std::size_t first_to_run() const {
    const auto is_exchange = [](const Stage& stage) {
      return stage.step && std::holds_alternative<Exchange>(*stage.step);
    };
    const auto exchanges = [&](std::size_t stage) { return is_exchange(stages_[stage]); };
    if (!chains_.empty() && is_exchange(chains_.back().stages.back())) {
      if (const auto next = std::ranges::find_if(ready_, exchanges); next != ready_.end())
        return *next;
    }
    auto found = std::ranges::find_if(ready_, [&](std::size_t stage) {
      const std::optional<BufferId>& copied = stages_[stage].copied;
      return !exchanges(stage) && (!copied || readers_left_[*copied] <= 1);
    });
    if (found == ready_.end()) found = std::ranges::find_if(ready_, exchanges);
    return found != ready_.end() ? *found : *ready_.begin();
  }

  /// A reduction over the rows may lead a chain, for the sake of what it stores on its way.
  void note_leading_reduction(std::size_t stage) {
    if (target_.is_gpu() || !is_one_nest(stage) || stages_[stage].nests.front().is_matmul) return;
    if (std::optional<RowReduction> reduction = as_row_reduction(stages_[stage].nests.front()))
      row_reductions_.emplace(stage, std::move(*reduction));
  }

  /// Adds a stage that reads what the chain made. It may be waiting, but only for stages that can
  /// run before the chain.
  bool extend(Members& members) {
    if (members.size() == longest_chain || !is_one_nest(members.front()) ||
        rereads_too_much(members.front()))
      return false;
    std::set<std::size_t> candidates;
    for (const std::size_t member : members) {
      for (const std::size_t follower : followers_[member]) {
        if (std::ranges::count(members, follower) == 0) candidates.insert(follower);
      }
    }
    const auto can_run_first = [&](std::size_t stage) {
      return ready_.contains(stage) && is_one_nest(stage) &&
             std::ranges::find_first_of(leaders_[stage], members) == leaders_[stage].end();
    };
    for (const std::size_t candidate : candidates) {
      const bool is_due = ready_.contains(candidate) ||
                          (!waiting_for_[candidate].empty() &&
                           std::ranges::all_of(waiting_for_[candidate], can_run_first));
      if (!is_due || !admit(members, candidate)) continue;
      while (!waiting_for_[candidate].empty()) emit({take(*waiting_for_[candidate].begin())});
      members.push_back(take(candidate));
      return true;
    }
    return false;
  }

  /// Whether a stage can join, either row by row or, as this then notes, reducing over the rows.
  bool admit(Members members, std::size_t stage) {
    if (!is_one_nest(stage)) return false;
    for (const auto& [member, reduction] : row_reductions_) {
      if (std::ranges::find_first_of(reads_[stage], reduction.results) != reads_[stage].end())
        return false;
    }
    members.push_back(stage);
    if (!rereads_too_much(stage) && work_by_rows(nests_of(members), 1)) return true;
    std::optional<RowReduction> reduction = as_row_reduction(stages_[stage].nests.front());
    if (!reduction || target_.is_gpu()) return false;
    row_reductions_.emplace(stage, std::move(*reduction));
    if (work_by_rows(nests_of(members), 1)) return true;
    row_reductions_.erase(stage);
    return false;
  }

  [[nodiscard]] bool is_one_nest(std::size_t index) const {
    const Stage& stage = stages_[index];
    return stage.nests.size() == 1 && !stage.step && !stage.copied &&
           !stage.nests.front().is_sort && !stage.nests.front().is_convolution;
  }

  /// A matmul whose shared operand is large would read it again for every tile. That is the lesser
  /// evil only if the operand is thin, and so far smaller than the rows that go through it.
  [[nodiscard]] bool rereads_too_much(std::size_t stage) const {
    const Nest& nest = stages_[stage].nests.front();
    if (!nest.is_matmul || nest.axes.size() < 3) return false;
    if (target_.is_gpu()) return suits_a_library(extents_of(nest.axes));
    const auto size = [&](std::size_t from_end) {
      return estimate(nest.axes[nest.axes.size() - from_end].extent);
    };
    const std::int64_t thickness = std::min(size(1), size(2));
    return has_large_operand(nest) &&
           (thickness > thickest_reread_operand || size(3) < 4 * rows_for_a_large_operand);
  }

  [[nodiscard]] bool work_by_rows(const Nests& nests, std::size_t row_axes) const {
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
      const Dim row_size = floor_div(program_.buffers[access.buffer].count, element_count(rows));
      stays_in_row &= is_within(access.index - flatten(row, rows) * row_size, row_size);
    });
    return stays_in_row;
  }

  /// The memory that one row touches.
  [[nodiscard]] Dim row_bytes(const Nests& nests, std::size_t row_axes) const {
    std::set<BufferId> seen;
    Dim bytes;
    for_each_access(nests, [&](const Nest& nest, const Instruction& access) {
      if (mentions(access.index, nest.axes[row_axes - 1].variable) &&
          seen.insert(access.buffer).second) {
        Dim visited = itemsize(access.type);
        for (const Axis& axis : std::span(nest.axes).subspan(row_axes))
          visited = visited * axis.extent;
        const Dim share = floor_div(program_.buffers[access.buffer].bytes(),
                                    element_count(rows_of(nest, row_axes)));
        bytes = bytes + (is_at_most(visited, share) ? visited : share);
      }
    });
    return max(bytes, 1);
  }

  /// Chooses the rows and the tile. False if tiles would leave threads without work.
  bool choose_tile(const Nests& nests, Chain& chain) const {
    const bool has_matmul = std::ranges::any_of(nests, &Nest::is_matmul);
    const std::int64_t budget = has_matmul ? matmul_tile_bytes : tile_bytes;
    chain.row_axes = 1;
    while ((target_.is_gpu() || estimate(row_bytes(nests, chain.row_axes)) > budget) &&
           work_by_rows(nests, chain.row_axes + 1)) {
      ++chain.row_axes;
    }
    if (target_.is_gpu()) return true;  // which wants many rows, and chooses its own tile
    const Shape rows = rows_of(*nests.front(), chain.row_axes);
    chain.tile = max(floor_div(budget, row_bytes(nests, chain.row_axes)),
                     row_reductions_.empty() ? 1 : fewest_reduced_rows);
    if (!chain.tile.is_constant()) {  // in fours if it can be, since that is how rows unroll
      if (has_matmul && nests.front()->axes.size() > chain.row_axes)
        chain.tile = max(chain.tile, fewest_matmul_rows);
      chain.tile = max(floor_div(chain.tile, 4) * 4, min(chain.tile, 3));
      return true;
    }

    Dim total;
    for (const Nest* nest : nests) total = total + work_of(*nest, target_);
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
      tile = std::max(tile, std::ranges::any_of(nests, rereads) ? rows_for_a_large_operand
                                                                : fewest_matmul_rows);
    }
    chain.tile = is_at_most(rows.back(), tile)
                     ? rows.back()
                     : Dim(static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(tile)));
    return true;
  }

  void emit(const Members& members) {
    const Nests nests = nests_of(members);
    Chain chain;
    if (members.size() == 1 || !choose_tile(nests, chain)) {
      for (const std::size_t member : members) {
        chains_.emplace_back().stages.push_back(std::move(stages_[member]));
      }
      return;
    }
    const auto is_member = [&](std::size_t stage) {
      return std::ranges::count(members, stage) > 0;
    };
    for (const BufferId buffer : written_by(nests)) {
      if (program_.buffers[buffer].kind == Buffer::Kind::temporary &&
          std::ranges::all_of(readers_[buffer], is_member)) {
        chain.internal.push_back(buffer);
      }
    }
    for (const auto& [member, reduction] : row_reductions_)
      stages_[member].reduced_rows = reduction.axis;
    for (const std::size_t member : members) chain.stages.push_back(std::move(stages_[member]));
    chains_.push_back(std::move(chain));
  }

  std::vector<Stage> stages_;
  const Program& program_;
  const compiler::Target& target_;
  std::vector<std::set<std::size_t>> followers_;
  std::vector<std::set<std::size_t>> waiting_for_;
  std::vector<std::vector<std::size_t>> leaders_;
  std::vector<std::set<std::size_t>> readers_;
  std::vector<int> readers_left_;
  std::vector<std::vector<BufferId>> reads_;
  std::set<std::size_t> ready_;
  std::map<std::size_t, RowReduction> row_reductions_;  ///< by stage, in the chain being formed
  std::vector<Chain> chains_;
};

}  // namespace

std::vector<Chain> form_chains(std::vector<Stage> stages, const Program& program,
                               const compiler::Target& target) {
  return Chainer(std::move(stages), program, target).run();
}

}  // namespace jit::passes
