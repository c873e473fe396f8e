#include "compiler/passes/in_place.h"

#include <map>
#include <numeric>

namespace jit::passes {
namespace {

using namespace ir;

template <class Visit>
void for_each_access(std::vector<Chain>& chains, const Visit& visit) {
  for (Chain& chain : chains) {
    for (Stage& stage : chain.stages) {
      for (Nest& nest : stage.nests) {
        for (Instruction& instruction : nest.body) {
          if (instruction.is_access()) visit(nest, instruction);
        }
      }
    }
  }
}

/// Closes the gaps that results leave in the caller's table when they move into arguments.
void renumber_slots(Program& program) {
  std::map<int, Buffer*> by_slot;
  for (Buffer& buffer : program.buffers) {
    if (buffer.kind == Buffer::Kind::external) by_slot[buffer.slot] = &buffer;
  }
  int next = 0;
  for (const auto& [old, buffer] : by_slot) buffer->slot = next++;
}

}  // namespace

void overwrite_in_place(std::vector<Chain>& chains, Program& program, Arguments arguments) {
  std::vector<const Nest*> last_user(program.buffers.size());
  for_each_access(chains, [&](const Nest& nest, const Instruction& access) {
    last_user[access.buffer] = &nest;
  });
  for (const BufferId output : program.outputs) last_user[output] = nullptr;

  std::vector<BufferId> home(program.buffers.size());
  std::iota(home.begin(), home.end(), 0);
  for (Chain& chain : chains) {
    Stage& stage = chain.stages.front();
    if (!stage.copied || last_user[*stage.copied] != &stage.nests.front()) continue;
    Buffer& source = program.buffers[home[*stage.copied]];
    const bool is_temporary = source.kind == Buffer::Kind::temporary;
    const bool is_argument = !is_temporary && source.slot < program.argument_count;
    if (!is_temporary && (!is_argument || arguments == Arguments::read_only)) continue;
    if (is_argument && home[*stage.copied] == *stage.copied)
      program.overwritten.push_back(source.slot);

    const BufferId target = stage.nests.front().body.back().buffer;
    if (is_temporary && program.buffers[target].kind == Buffer::Kind::external)
      source = program.buffers[target];
    program.buffers[target] = {};
    home[target] = home[*stage.copied];
    stage.nests.erase(stage.nests.begin());
  }

  for_each_access(chains,
                  [&](const Nest&, Instruction& access) { access.buffer = home[access.buffer]; });
  for (BufferId& output : program.outputs) output = home[output];
  renumber_slots(program);
}

}  // namespace jit::passes
