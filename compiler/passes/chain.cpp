#include "compiler/passes/chain.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/passes/chain_rows.h"

namespace jit::passes {
namespace {

using namespace ir;

constexpr std::size_t longest_chain = 16;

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
        rereads_too_much(stages_[members.front()].nests.front(), target_))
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
      if (!is_one_nest(candidate)) continue;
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
    for (const auto& [member, reduction] : row_reductions_) {
      if (std::ranges::find_first_of(reads_[stage], reduction.results) != reads_[stage].end())
        return false;
    }
    members.push_back(stage);
    const Nest& nest = stages_[stage].nests.front();
    if (!rereads_too_much(nest, target_) && work_by_rows(nests_of(members), 1, program_))
      return true;
    std::optional<RowReduction> reduction = as_row_reduction(nest);
    if (!reduction || target_.is_gpu()) return false;
    row_reductions_.emplace(stage, std::move(*reduction));
    if (work_by_rows(nests_of(members), 1, program_)) return true;
    row_reductions_.erase(stage);
    return false;
  }

  [[nodiscard]] bool is_one_nest(std::size_t index) const {
    const Stage& stage = stages_[index];
    return stage.nests.size() == 1 && !stage.step && !stage.copied &&
           !stage.nests.front().is_sort && !stage.nests.front().is_convolution;
  }

  void emit(const Members& members) {
    const Nests nests = nests_of(members);
    Chain chain;
    if (members.size() == 1 ||
        !choose_rows(nests, !row_reductions_.empty(), program_, target_, chain)) {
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
