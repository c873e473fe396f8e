#include "compiler/passes/plan_memory.h"

#include <algorithm>
#include <map>

#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/region.h"
#include "runtime/allocator.h"

namespace jit::passes {
namespace {

using namespace ir;

/// Never zero, because a load that is switched off still reads element 0.
Dim padded_bytes(const Buffer& buffer) {
  return round_up(max(buffer.bytes(), 1), static_cast<std::int64_t>(runtime::block_alignment));
}

/// First fit among ranges of constant size. Ranges of symbolic size come after them, and are reused
/// only for a size that is provably no larger.
class Arena {
 public:
  void place(BufferId id, const Dim& bytes) {
    if (bytes.is_constant()) {
      const auto gap = std::ranges::find_if(
          gaps_, [&](const auto& range) { return range.second - range.first >= bytes.constant(); });
      if (gap == gaps_.end()) throw limit_error("the temporaries need more than 2^63 bytes");
      const auto [begin, end] = *gap;
      gaps_.erase(gap);
      const std::int64_t rest = begin + bytes.constant();
      if (rest < end) gaps_[rest] = end;
      constant_bytes_ = std::max(constant_bytes_, rest);
      ranges_[id] = {begin, rest};
      return;
    }
    auto slot = std::ranges::find_if(
        slots_, [&](const Slot& s) { return s.is_free && is_at_most(bytes, s.bytes); });
    if (slot == slots_.end()) {
      slot = slots_.insert(slot, {symbolic_bytes_, bytes, true});
      symbolic_bytes_ = symbolic_bytes_ + bytes;
    }
    slot->is_free = false;
    slot_of_[id] = slot - slots_.begin();
  }

  void free(BufferId id) {
    if (!ranges_.contains(id)) {
      slots_[slot_of_[id]].is_free = true;
      return;
    }
    auto [begin, end] = ranges_[id];
    if (const auto after = gaps_.extract(end)) end = after.mapped();
    const auto next = gaps_.lower_bound(begin);
    if (next != gaps_.begin() && std::prev(next)->second == begin) begin = std::prev(next)->first;
    gaps_[begin] = end;
  }

  /// Writes the offsets, and returns the size of the whole.
  Dim finish(Program& program) const {
    for (const auto& [id, range] : ranges_) program.buffers[id].offset = range.first;
    for (const auto& [id, slot] : slot_of_)
      program.buffers[id].offset = slots_[slot].offset + constant_bytes_;
    return symbolic_bytes_ + constant_bytes_;
  }

 private:
  struct Slot {
    Dim offset;
    Dim bytes;
    bool is_free;
  };

  std::map<std::int64_t, std::int64_t> gaps_{{0, INT64_MAX}};  ///< begin to end
  std::map<BufferId, std::pair<std::int64_t, std::int64_t>> ranges_;
  std::int64_t constant_bytes_ = 0;
  std::vector<Slot> slots_;
  std::map<BufferId, std::size_t> slot_of_;
  Dim symbolic_bytes_;
};

/// Plans the buffers of one kind, given those that each step touches.
Dim plan(Program& program, Buffer::Kind kind, const std::vector<std::vector<BufferId>>& touched) {
  std::map<BufferId, std::size_t> last_use;
  for (std::size_t step = 0; step < touched.size(); ++step) {
    for (const BufferId id : touched[step]) {
      if (program.buffers[id].kind == kind) last_use[id] = step;
    }
  }
  Arena arena;
  std::map<BufferId, std::size_t> unplaced = last_use;
  for (std::size_t step = 0; step < touched.size(); ++step) {
    for (const BufferId id : touched[step]) {
      if (unplaced.erase(id) > 0) arena.place(id, padded_bytes(program.buffers[id]));
    }
    for (const BufferId id : touched[step]) {
      if (last_use.contains(id) && last_use[id] == step) {
        arena.free(id);
        last_use.erase(id);
      }
    }
  }
  return arena.finish(program);
}

/// Adds the temporaries that a control's bodies need.
void provide_for(Control& control, Program& program) {
  for (const Region::Carry carry : control.region->carries()) {
    const Dim bytes = program.buffers[control.results[carry.result]].bytes();
    const auto is_in_place = [&](const Program& body) { return body.leaves_in_place(carry); };
    if (!control.keeps_locally(bytes) && !std::ranges::all_of(control.bodies, is_in_place))
      control.spares[carry.result] =
          program.add_buffer(Buffer::Kind::temporary, uint8, bytes, "the next value of a carry");
  }
  const Dim bytes = workspace_of(control) * (control.is_parallel ? control.region->length : 1);
  if (bytes != 0 && (control.op != Op::recompute || !mentions(bytes, bound_by(*control.region))))
    control.workspace =
        program.add_buffer(Buffer::Kind::temporary, uint8, bytes, "a body's workspace");
}

}  // namespace

void plan_memory(Program& program) {
  std::vector<std::vector<BufferId>> touched;
  for (Step& step : program.steps) {
    if (auto* control = std::get_if<Control>(&step)) provide_for(*control, program);
    touched.push_back(buffers_of(step));
    // A kernel's buffers are all live at once: its code takes them not to overlap.
    if (auto* kernel = std::get_if<Kernel>(&step))
      kernel->scratch_bytes = plan(program, Buffer::Kind::scratch, {touched.back()});
  }
  program.workspace_bytes = plan(program, Buffer::Kind::temporary, touched);
}

}  // namespace jit::passes
