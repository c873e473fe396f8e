#include "compiler/passes/in_place.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "compiler/ir/dim_analysis.h"

namespace jit::passes {
namespace {

using namespace ir;

/// One mention of a buffer: by an instruction of a nest, or else by a step.
struct Use {
  std::size_t chain;
  const Nest* nest;
  const Instruction* access;
};

template <class Visit>
void for_each_use(std::vector<Chain>& chains, const Visit& visit) {
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    const auto visit_all = [&](std::vector<BufferId>& buffers) {
      for (BufferId& buffer : buffers) visit(buffer, Use{chain, nullptr, nullptr});
    };
    for (Stage& stage : chains[chain].stages) {
      for (Nest& nest : stage.nests) {
        for (Instruction& access : nest.body) {
          if (access.is_access()) visit(access.buffer, Use{chain, &nest, &access});
        }
      }
      std::optional<Step>& step = stage.step;
      if (!step) continue;
      if (auto* request = std::get_if<Request>(&*step)) visit_all(request->operands);
      if (auto* call = std::get_if<LibraryCall>(&*step)) visit_all(call->buffers);
      if (auto* exchange = std::get_if<Exchange>(&*step)) visit_all(exchange->buffers);
      if (auto* control = std::get_if<Control>(&*step)) {
        visit_all(control->operands);
        visit_all(control->results);
      }
    }
  }
}

/// Whether the buffer that has the uses `made` can be in the memory of the one that has `read`: it
/// is made after the last read, or each element is made from the one that it replaces.
bool can_replace(const std::vector<Use>& read, const std::vector<Use>& made) {
  const Use& first = made.front();
  return std::ranges::all_of(read, [&](const Use& use) {
    if (use.chain != first.chain) return use.chain < first.chain;
    return use.nest != nullptr && use.nest == first.nest && !use.nest->is_sort &&
           first.access->kind == Instruction::Kind::store && !first.access->inner &&
           use.access->kind == Instruction::Kind::load && !use.access->inner &&
           use.access->guard == no_instruction && use.access->index == first.access->index &&
           std::ranges::all_of(use.nest->axes, [&](const Axis& axis) {
             // Along any other axis, a step would read what the one before it wrote.
             return axis.is_reduced() || (axis.role == Axis::Role::parallel &&
                                          mentions(first.access->index, axis.variable));
           });
  });
}

class Homes {
 public:
  Homes(std::vector<Chain>& chains, Program& program, const Arguments& arguments)
      : chains_(chains), program_(program), arguments_(arguments), home_(program.buffers.size()) {
    std::iota(home_.begin(), home_.end(), 0);
  }

  void drop_copies() {
    std::vector<const Nest*> last_user(program_.buffers.size());
    for_each_use(chains_, [&](BufferId buffer, const Use& use) { last_user[buffer] = use.nest; });
    for (const BufferId output : program_.outputs) last_user[output] = nullptr;

    for (Chain& chain : chains_) {
      Stage& stage = chain.stages.front();
      if (const auto* control = stage.step ? std::get_if<Control>(&*stage.step) : nullptr) {
        for (const auto [operand, result] : control->region->carries())
          move_in(control->results[result], control->operands[operand]);
      } else if (stage.copied && last_user[*stage.copied] == &stage.nests.front() &&
                 is_writable(home_[*stage.copied])) {
        move_in(stage.nests.front().body.back().buffer, *stage.copied);
        stage.nests.erase(stage.nests.begin());
        stage.hole.clear();
      }
    }
    rename();
  }

  void replace_arguments() {
    if (arguments_.replaced.empty()) return;
    std::vector<std::vector<Use>> uses(program_.buffers.size());
    for_each_use(chains_, [&](BufferId buffer, const Use& use) { uses[buffer].push_back(use); });
    std::map<std::size_t, BufferId> in_slot = externals();
    for (const auto [operand, result] : arguments_.replaced) {
      const BufferId argument = in_slot.at(operand);
      const BufferId output = program_.outputs[result];
      const bool is_made =
          home_[output] == output && !uses[output].empty() &&
          program_.buffers[output].slot >= program_.argument_count + std::ssize(program_.constants);
      if (is_made && std::ranges::count(program_.outputs, argument) == 0 &&
          can_replace(uses[argument], uses[output]))
        move_in(output, argument);
    }
    rename();
  }

  /// Makes each array in the memory of a temporary that it is the last to read, element by element.
  void replace_temporaries() {
    std::vector<std::vector<Use>> uses(program_.buffers.size());
    for_each_use(chains_, [&](BufferId buffer, const Use& use) { uses[buffer].push_back(use); });
    for_each_use(chains_, [&](BufferId made, const Use& use) {
      if (use.access == nullptr || use.access->kind != Instruction::Kind::store ||
          uses[made].front().access != use.access || !is_new_memory(made, use.chain))
        return;
      for (const Instruction& read : use.nest->body) {
        if (read.kind != Instruction::Kind::load) continue;
        const BufferId old = home_[read.buffer];
        const Buffer& memory = program_.buffers[old];
        if (memory.kind != Buffer::Kind::temporary ||
            memory.element != program_.buffers[made].element ||
            memory.count != program_.buffers[made].count ||
            is_at_most(memory.bytes(), largest_local_bytes) || !can_replace(uses[old], uses[made]))
          continue;
        move_in(made, old);
        uses[old] = uses[made];
        return;
      }
    });
    rename();
  }

  /// Closes the gaps that results leave in the caller's table when they move into arguments.
  void renumber_slots() {
    int next = 0;
    for (const auto& [slot, buffer] : externals()) program_.buffers[buffer].slot = next++;
  }

 private:
  [[nodiscard]] std::map<std::size_t, BufferId> externals() const {
    std::map<std::size_t, BufferId> by_slot;
    for (BufferId id = 0; id < std::ssize(program_.buffers); ++id) {
      if (program_.buffers[id].kind == Buffer::Kind::external)
        by_slot[program_.buffers[id].slot] = id;
    }
    return by_slot;
  }

  /// Whether a buffer is a temporary or a result, and not an argument or a chain's tile.
  [[nodiscard]] bool is_new_memory(BufferId id, std::size_t chain) const {
    const Buffer& buffer = program_.buffers[id];
    if (buffer.kind == Buffer::Kind::temporary)
      return std::ranges::count(chains_[chain].internal, id) == 0;
    return buffer.slot >= program_.argument_count + std::ssize(program_.constants);
  }

  [[nodiscard]] bool is_writable(BufferId id) const {
    const Buffer& buffer = program_.buffers[id];
    return buffer.kind == Buffer::Kind::temporary ||
           (buffer.slot < std::ssize(arguments_.writable) && arguments_.writable[buffer.slot]);
  }

  void move_in(BufferId guest, BufferId host) {
    home_[guest] = home_[host];
    Buffer& memory = program_.buffers[home_[host]];
    const Buffer moved = std::exchange(program_.buffers[guest], {});
    if (memory.kind == Buffer::Kind::temporary) {
      if (moved.kind == Buffer::Kind::external) memory = moved;
    } else if (std::ranges::count(program_.overwritten, memory.slot) == 0) {
      program_.overwritten.push_back(memory.slot);
    }
  }

  void rename() {
    for_each_use(chains_, [&](BufferId& buffer, const Use&) { buffer = home_[buffer]; });
    for (BufferId& output : program_.outputs) output = home_[output];
  }

  std::vector<Chain>& chains_;
  Program& program_;
  const Arguments& arguments_;
  std::vector<BufferId> home_;
};

}  // namespace

void overwrite_in_place(std::vector<Chain>& chains, Program& program, const Arguments& arguments,
                        const compiler::Target& target) {
  Homes homes(chains, program, arguments);
  homes.drop_copies();
  homes.replace_arguments();
  // On a GPU, a library may write its product there before the nest has read anything.
  if (!target.is_gpu()) homes.replace_temporaries();
  homes.renumber_slots();
}

}  // namespace jit::passes
