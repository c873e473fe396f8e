// Loads, stores and atomics, with the checks on their addresses and on races in shared memory.
#include <algorithm>

#include "tests/stand_in/assembler.h"
#include "tests/stand_in/machine.h"
#include "tests/stand_in/small_floats.h"

namespace stand_in {
namespace {

// An access's mode is this flag, with an `Update` above it for an atomic.
constexpr int is_atomic = 1;
enum class Update : std::uint8_t {
  add,
  min,
  max,
  exchange,
  compare,
  both,
  either,
  differ,
  increment,
  decrement
};

[[noreturn]] void refuse_range(Word size, Word offset, Word available, const std::string& name) {
  throw Fault{FaultCode::illegal_address,
              "out of bounds: " + std::to_string(size) + " bytes at offset " +
                  std::to_string(static_cast<std::int64_t>(offset)) + " of " + name +
                  ", which has " + std::to_string(available)};
}

[[noreturn]] void refuse_alignment(Word address, Word size) {
  throw Fault{FaultCode::misaligned_address,
              "misaligned: " + std::to_string(size) + " bytes at an address that is " +
                  std::to_string(address % size) + " past a multiple"};
}

[[noreturn]] void refuse_race(const Thread& thread, const Touches& touches, const char* action) {
  const unsigned other = touches.thread == thread.index ? touches.other : touches.thread;
  throw Fault{FaultCode::launch_failed, "a race in shared memory: thread " + std::to_string(other) +
                                            action + " this byte with no barrier between"};
}

/// One thread's view of the history of shared memory.
class RaceCheck {
 public:
  explicit RaceCheck(const Thread& thread)
      : thread_(thread),
        now_(thread.block->clock),
        barrier_(thread.block->barrier_time),
        warp_barrier_(thread.block->warp_barrier_times[thread.index / warp_size]) {}

  [[gnu::always_inline]] void access(SharedHistory& history, bool writes, bool atomic) const {
    check(history.writes, " wrote");
    if (writes) check(history.reads, " read");
    if (atomic) {
      record(writes ? history.atomic_writes : history.atomic_reads);
      return;
    }
    check(history.atomic_writes, " updated");
    if (writes) check(history.atomic_reads, " read");
    record(writes ? history.writes : history.reads);
  }

 private:
  bool is_foreign(const Touches& touches) const {
    return touches.several_warps || touches.thread / warp_size != thread_.index / warp_size;
  }

  void check(const Touches& touches, const char* action) const {
    if (touches.time < barrier_) return;
    const bool by_others = touches.thread != thread_.index || touches.other != thread_.index;
    if (is_foreign(touches) || (by_others && touches.time >= warp_barrier_)) {
      refuse_race(thread_, touches, action);
    }
  }

  void record(Touches& touches) const {
    const auto index = static_cast<std::uint16_t>(thread_.index);
    const bool foreign = is_foreign(touches);
    if (touches.time < barrier_ || (!foreign && touches.time < warp_barrier_)) {
      touches = {now_, index, index, false};
    } else if (touches.thread != index) {
      touches = {now_, index, touches.thread, foreign};
    }
  }

  const Thread& thread_;
  Word now_, barrier_, warp_barrier_;
};

template <bool Writes>
unsigned char* locate_variable(const Instruction& instruction, Thread& thread, Word address,
                               Word size) {
  Block& block = *thread.block;
  Launch& launch = *block.launch;
  const std::vector<Variable>& variables = launch.kernel->variables;
  const bool generic = instruction.space == Space::generic;
  // Shared addresses may be computed in 32 bits.
  if (instruction.space == Space::shared && address >> 52 != Variable::generic_base >> 52) {
    address &= 0xFFFFFFFF;
  }
  // Rounding takes a small underrun to the variable that was meant.
  const Word index = ((address + (1 << 16)) >> Variable::window_bits) - 1;
  if (index >= variables.size() || (!generic && variables[index].space != instruction.space)) {
    throw Fault{FaultCode::illegal_address, "an address outside the instruction's state space"};
  }
  const Variable& variable = variables[index];
  const Word available = variable.dynamic ? launch.dynamic_shared_bytes : variable.size;
  Word offset = address - variable.address;
  if (offset >= available || size > available - offset) {
    refuse_range(size, offset, available, variable.name);
  }
  offset += variable.dynamic ? launch.kernel->static_shared_bytes : variable.offset;
  if (variable.space == Space::local)
    return reinterpret_cast<unsigned char*>(thread.frame) + offset;
  if (variable.space == Space::parameter) {
    if (Writes) throw Fault{FaultCode::illegal_address, "a write to a kernel's parameter"};
    return &launch.parameters[offset];
  }
  const RaceCheck races(thread);
  const int unit_bits = launch.kernel->shared_unit_bits;
  SharedHistory* history = &block.history[offset >> unit_bits];
  for (Word i = 0; i < size >> unit_bits; ++i) {
    races.access(history[i], Writes, instruction.mode & is_atomic);
  }
  return &block.shared[offset];
}

template <bool Writes>
[[gnu::always_inline]] inline unsigned char* locate(const Instruction& instruction, Thread& thread,
                                                    Word size) {
  Word address = thread.frame[instruction.slots[0]] + instruction.offset;
  if (address & (size - 1)) refuse_alignment(address, size);
  const bool generic = instruction.space == Space::generic;
  if (generic && address >> 52 == Variable::generic_base >> 52) {
    address -= Variable::generic_base;
  } else if (generic || instruction.space == Space::global) {
    return thread.block->memory->find(thread.block->launch->device, address, size);
  }
  return locate_variable<Writes>(instruction, thread, address, size);
}

// The address is in the first slot, and the values follow.
template <class T>
const Instruction* load(const Instruction* instruction, Word* frame, Thread& thread) {
  const unsigned char* bytes = locate<false>(*instruction, thread, sizeof(T) * instruction->count);
  for (int i = 0; i < instruction->count; ++i) {
    T value;
    std::memcpy(&value, bytes + i * sizeof(T), sizeof(T));
    frame[instruction->slots[1 + i]] = instruction->type.extend(value);
  }
  return instruction + 1;
}

template <class T>
const Instruction* store(const Instruction* instruction, Word* frame, Thread& thread) {
  unsigned char* bytes = locate<true>(*instruction, thread, sizeof(T) * instruction->count);
  for (int i = 0; i < instruction->count; ++i) {
    std::memcpy(bytes + i * sizeof(T), &frame[instruction->slots[1 + i]], sizeof(T));
  }
  return instruction + 1;
}

// By the logarithm of the size.
constexpr std::array<Handler, 4> loads{load<std::uint8_t>, load<std::uint16_t>, load<std::uint32_t>,
                                       load<Word>};
constexpr std::array<Handler, 4> stores{store<std::uint8_t>, store<std::uint16_t>,
                                        store<std::uint32_t>, store<Word>};

Word updated(Update update, Type type, Word old, Word a, Word b) {
  const bool less = type.kind == Type::signed_integer
                        ? static_cast<std::int64_t>(old) < static_cast<std::int64_t>(a)
                        : old < a;
  switch (update) {
    case Update::add:
      if (type == float32) return to_word(flushed(flushed(Value{old}) + flushed(Value{a})));
      if (type.is_float()) return float_word(float_value(old, type) + float_value(a, type), type);
      return old + a;
    case Update::min: return less ? old : a;
    case Update::max: return less ? a : old;
    case Update::exchange: return a;
    case Update::compare: return old == a ? b : old;
    case Update::both: return old & a;
    case Update::either: return old | a;
    case Update::differ: return old ^ a;
    case Update::increment: return less ? old + 1 : 0;
    default: return old == 0 || old > a ? a : old - 1;
  }
}

const Instruction* update_atomically(const Instruction* instruction, Word* frame, Thread& thread) {
  const Type type = instruction->type;
  const auto& slots = instruction->slots;
  unsigned char* bytes = locate<true>(*instruction, thread, type.bits / 8);
  Word old = 0;
  std::memcpy(&old, bytes, type.bits / 8);
  const Word result = updated(static_cast<Update>(instruction->mode >> 1), type, type.extend(old),
                              type.extend(frame[slots[2]]), frame[slots[3]]);
  std::memcpy(bytes, &result, type.bits / 8);
  frame[slots[1]] = old;
  return instruction + 1;
}

Space take_space(Opcode& opcode) {
  // Constants live in global memory.
  if (opcode.name != "st" && opcode.take("const")) return Space::global;
  return static_cast<Space>(opcode.take_any({"global", "shared", "local", "param"}) + 1);
}

/// Returns whether there was one. Threads run one at a time, so every ordering holds.
bool take_ordering(Opcode& opcode) {
  opcode.take_any({"cta", "cluster", "gpu", "sys", "gl"});
  return opcode.take_any({"relaxed", "acquire", "release", "acq_rel", "sc"}) >= 0;
}

Instruction& emit_access(Assembler& assembler, Handler handler, Space space,
                         Assembler::Address address, Type type, std::size_t count = 1) {
  Instruction& instruction = assembler.emit(handler, {address.base});
  // The parameters of calls live in local memory.
  const bool named_by_address =
      space == Space::generic || (space == Space::parameter && address.space == Space::local);
  instruction.space = named_by_address ? address.space : space;
  instruction.offset = address.offset;
  instruction.type = type;
  instruction.count = count;
  if (instruction.space == Space::generic || instruction.space == Space::shared) {
    int& unit_bits = assembler.kernel().shared_unit_bits;
    unit_bits = std::min(unit_bits, std::countr_zero(count * type.bits / 8));
  }
  return instruction;
}

void decode_load_or_store(Assembler& assembler, Opcode& opcode) {
  const bool is_load = opcode.name != "st";
  const Type type = assembler.take_type(opcode);
  const Space space = take_space(opcode);
  const bool atomic = take_ordering(opcode);
  opcode.take_any({"volatile", "weak"});
  opcode.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  if (is_load) opcode.take("nc");
  const std::size_t count = 1 << (opcode.take_any({"v2", "v4"}) + 1);
  std::vector<Slot> values;
  if (is_load) values = assembler.destinations();
  const Assembler::Address address = assembler.address();
  if (!is_load) values = assembler.sources(type);
  if (values.size() != count || type.bits < 8 || type.bits * count > 128) assembler.unknown(opcode);
  const Handler handler = (is_load ? loads : stores)[std::countr_zero(type.bits) - 3];
  Instruction& instruction = emit_access(assembler, handler, space, address, type, count);
  instruction.mode = atomic ? is_atomic : 0;
  for (std::size_t i = 0; i < count; ++i) instruction.slots[1 + i] = values[i];
}

// LLVM starts a compare-and-swap loop from a plain load, which is only a guess and so no race.
// It is the latest load from the same address register.
void excuse_first_guess(std::vector<Instruction>& code) {
  const Instruction& swap = code.back();
  for (std::size_t back = 2; back <= code.size(); ++back) {
    Instruction& earlier = code[code.size() - back];
    if (earlier.run == loads[std::countr_zero(swap.type.bits) - 3] &&
        earlier.slots[0] == swap.slots[0] && earlier.offset == swap.offset) {
      earlier.mode = is_atomic;
      return;
    }
  }
}

void decode_atomic(Assembler& assembler, Opcode& opcode) {
  const Type type = assembler.take_type(opcode);
  const Space space = take_space(opcode);
  take_ordering(opcode);
  if (type.bits == 16) opcode.take("noftz");
  const int update =
      opcode.take_any({"add", "min", "max", "exch", "cas", "and", "or", "xor", "inc", "dec"});
  if (update < 0 || type.bits < 16 || (type.is_float() && update > 0)) assembler.unknown(opcode);
  const bool compares = static_cast<Update>(update) == Update::compare;
  const Slot old = opcode.name == "atom" ? assembler.destination() : fixed::discard;
  const Assembler::Address address = assembler.address();
  const Slot a = assembler.source(type), b = compares ? assembler.source(type) : a;
  Instruction& instruction = emit_access(assembler, update_atomically, space, address, type);
  instruction.slots = {address.base, old, a, b};
  instruction.mode = update << 1 | is_atomic;
  if (compares) excuse_first_guess(assembler.code());
}

void decode_address_conversion(Assembler& assembler, Opcode& opcode) {
  assembler.take_type(opcode);
  const Word base = take_space(opcode) == Space::global ? 0 : Variable::generic_base;
  assembler.emit(handler_of([](Word a, Word b) { return a + b; }),
                 {assembler.destination(), assembler.source(),
                  assembler.constant(opcode.take("to") ? -base : base)});
}

}  // namespace

void Memory::refuse(int device, Word address, Word size) const {
  if (index_of(address) >= allocations_.size()) {
    throw Fault{FaultCode::illegal_address,
                "address " + std::to_string(address) + " is not in device memory"};
  }
  const Allocation& allocation = allocations_[index_of(address)];
  if (allocation.bytes.empty()) throw Fault{FaultCode::illegal_address, "use of freed memory"};
  if (allocation.device != device) {
    throw Fault{FaultCode::illegal_address, "use of another device's memory"};
  }
  refuse_range(size, offset_of(address), allocation.bytes.size(), "an allocation");
}

bool decode_access(Assembler& assembler, Opcode& opcode) {
  const std::string_view name = opcode.name;
  if (name == "ld" || name == "ldu" || name == "st") {
    decode_load_or_store(assembler, opcode);
  } else if (name == "atom" || name == "red") {
    decode_atomic(assembler, opcode);
  } else if (name == "cvta") {
    decode_address_conversion(assembler, opcode);
  } else if (name == "fence" || name == "membar") {
    take_ordering(opcode);
  } else {
    return false;
  }
  return true;
}

}  // namespace stand_in
