// Runs a grid, and decodes the instructions at which threads wait for each other. Blocks run one
// after another. A warp runs until all its lanes reach a barrier, and a lane until it must wait:
// the schedule that is furthest from lockstep.
#include <cfenv>
#include <numeric>

#include "tests/stand_in/assembler.h"
#include "tests/stand_in/machine.h"

namespace stand_in {
namespace {

/// What threads do once they have all arrived.
enum class Meeting : std::uint8_t {
  up,
  down,
  butterfly,
  index,
  all,
  any,
  count,
  uniform,
  ballot,
  barrier
};

// The slots of such an instruction.
constexpr int result_slot = 0, in_range_slot = 1, value_slot = 2, lane_slot = 3, clamp_slot = 4,
              mask_slot = 5;

template <Thread::State State>
const Instruction* wait(const Instruction* instruction, Word* /*frame*/, Thread& thread) {
  thread.at = instruction;
  thread.state = State;
  return nullptr;
}

Word& operand(const Thread& thread, int slot) { return thread.frame[thread.at->slots[slot]]; }

Word tally(Meeting meeting, unsigned votes, unsigned voters) {
  switch (meeting) {
    case Meeting::all: return votes == voters;
    case Meeting::any: return votes != 0;
    case Meeting::uniform: return votes == 0 || votes == voters;
    default: return votes;
  }
}

/// The lane that a shuffle reads, or -1 if that is out of range.
int shuffle_source(Meeting meeting, const Thread& thread) {
  const int lane = thread.index % warp_size, distance = operand(thread, lane_slot) & 31;
  const int clamp = operand(thread, clamp_slot) & 31,
            segment = operand(thread, clamp_slot) >> 8 & 31;
  const int bound = (lane & segment) | (clamp & ~segment);
  if (meeting == Meeting::up) return lane - distance >= bound ? lane - distance : -1;
  int source = (lane & segment) | (distance & ~segment);
  if (meeting == Meeting::down) source = lane + distance;
  if (meeting == Meeting::butterfly) source = lane ^ distance;
  return source <= bound ? source : -1;
}

void resume(Thread& thread) {
  ++thread.at;
  thread.state = Thread::ready;
}

/// Visits the numbers below `count` from a random start, with a random stride.
class Order {
 public:
  Order(Word count, Word random)
      : count_(count), next_(random % count), stride_((random >> 32) % count) {
    while (std::gcd(stride_, count) != 1) ++stride_;
  }

  unsigned next() {
    next_ += stride_;
    if (next_ >= count_) next_ -= count_;
    return next_;
  }

 private:
  Word count_, next_, stride_;
};

class Scheduler {
 public:
  void run(Launch& launch, Memory& memory) {
    const Kernel& kernel = *launch.kernel;
    block_.launch = &launch;
    block_.memory = &memory;
    block_.shared.resize(kernel.static_shared_bytes + launch.dynamic_shared_bytes);
    if (block_.history.size() < block_.shared.size()) block_.history.resize(block_.shared.size());
    const std::size_t words = kernel.initial_frame.size() * launch.block_size;
    if (frames_.size() < words) frames_.resize(words);
    threads_.resize(launch.block_size);
    Order blocks(launch.grid_size, random());
    for (unsigned i = 0; i < launch.grid_size; ++i) run_block(blocks.next());
  }

 private:
  Word random() {
    seed_ ^= seed_ << 13;
    seed_ ^= seed_ >> 7;
    seed_ ^= seed_ << 17;
    return seed_;
  }

  [[noreturn]] void fail(const Thread& thread, FaultCode code, const std::string& cause) const {
    throw Fault{code, "kernel " + block_.launch->kernel->name + ", PTX line " +
                          std::to_string(thread.at->line) + ", block " +
                          std::to_string(block_index_) + ", thread " +
                          std::to_string(thread.index) + ": " + cause};
  }

  void run_block(unsigned index) {
    block_index_ = index;
    unused_frames_ = frames_.data();
    spare_frame_ = nullptr;
    block_.shared.assign(block_.shared.size(), poison_byte);
    for (unsigned i = 0; i < threads_.size(); ++i) {
      threads_[i] = {&block_, nullptr, block_.launch->kernel->code.data(), i, Thread::ready};
    }
    const unsigned warp_count = (threads_.size() + warp_size - 1) / warp_size;
    do {
      block_.barrier_time = ++block_.clock;
      Order warps(warp_count, random());
      for (unsigned i = 0; i < warp_count; ++i) run_warp(warps.next() * warp_size);
    } while (pass_barrier());
  }

  void run_warp(unsigned first) {
    Thread* lanes = &threads_[first];
    const unsigned count =
        threads_.size() - first < warp_size ? threads_.size() - first : warp_size;
    for (;;) {
      std::uint32_t live = 0, waiting = 0;
      const Word choice = random();
      for (unsigned i = 0; i < warp_size; ++i) {
        const unsigned lane = (choice + i * (choice >> 32 | 1)) % warp_size;
        if (lane >= count) continue;
        if (lanes[lane].state == Thread::ready) run_thread(lanes[lane]);
        if (lanes[lane].state != Thread::exited) live |= 1U << lane;
        if (lanes[lane].state == Thread::waits_for_warp) waiting |= 1U << lane;
      }
      if (waiting == 0) return;
      bool progress = false;
      for (std::uint32_t rest = waiting; rest != 0; rest &= rest - 1) {
        const Thread& leader = lanes[std::countr_zero(rest)];
        if (leader.state == Thread::waits_for_warp) progress |= meet(lanes, leader, live);
      }
      if (!progress) {
        fail(lanes[std::countr_zero(waiting)], FaultCode::illegal_instruction,
             "not all lanes of the mask reach this shuffle, vote or warp barrier alike");
      }
    }
  }

  void start(Thread& thread) {
    const Launch& launch = *block_.launch;
    const std::vector<Word>& initial = launch.kernel->initial_frame;
    // Threads that never wait all use one frame, which stays in the cache.
    Word* frame = thread.frame = spare_frame_ ? spare_frame_ : unused_frames_;
    if (!spare_frame_) unused_frames_ += initial.size();
    spare_frame_ = nullptr;
    std::memcpy(frame, initial.data(), initial.size() * sizeof(Word));
    frame[fixed::thread] = thread.index;
    frame[fixed::block_size] = launch.block_size;
    frame[fixed::block] = block_index_;
    frame[fixed::grid_size] = launch.grid_size;
    frame[fixed::lane] = thread.index % warp_size;
    frame[fixed::warp] = thread.index / warp_size;
  }

  void run_thread(Thread& thread) {
    if (!thread.frame) start(thread);
    Word* frame = thread.frame;
    const Instruction* instruction = thread.at;
    try {
      while (instruction) instruction = instruction->run(instruction, frame, thread);
    } catch (const Fault& fault) {
      thread.at = instruction;
      fail(thread, fault.code, fault.cause);
    }
    if (thread.state == Thread::exited) spare_frame_ = frame;
  }

  /// Completes what `leader` waits for, if all the live lanes of its mask are there.
  bool meet(Thread* lanes, const Thread& leader, std::uint32_t live) {
    const std::uint32_t mask = operand(leader, mask_slot), members = mask & live;
    if (!(mask >> leader.index % warp_size & 1)) {
      fail(leader, FaultCode::illegal_instruction, "a lane is missing from its own mask");
    }
    // A lane that takes no part gives poison to whoever reads it.
    std::array<Word, warp_size> values;
    values.fill(poison_word);
    std::uint32_t votes = 0;
    for (std::uint32_t rest = members; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      const Thread& thread = lanes[lane];
      if (thread.state != Thread::waits_for_warp || thread.at != leader.at ||
          static_cast<std::uint32_t>(operand(thread, mask_slot)) != mask) {
        return false;
      }
      values[lane] = operand(thread, value_slot);
      votes |= (values[lane] & 1) << lane;
    }
    const auto meeting = static_cast<Meeting>(leader.at->mode);
    // Shuffles and votes do not order memory.
    if (meeting == Meeting::barrier)
      block_.warp_barrier_times[leader.index / warp_size] = ++block_.clock;
    for (std::uint32_t rest = members; rest != 0; rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      Thread& thread = lanes[lane];
      if (meeting <= Meeting::index) {
        const int source = shuffle_source(meeting, thread);
        operand(thread, result_slot) = values[source < 0 ? lane : source];
        operand(thread, in_range_slot) = source >= 0;
      } else {
        operand(thread, result_slot) = tally(meeting, votes, members);
      }
      resume(thread);
    }
    return true;
  }

  /// Returns false once every thread has exited.
  bool pass_barrier() {
    const Instruction* barrier = nullptr;
    unsigned votes = 0, voters = 0;
    for (const Thread& thread : threads_) {
      if (thread.state == Thread::exited) continue;
      if (barrier && thread.at != barrier) {
        fail(thread, FaultCode::illegal_instruction,
             "not all threads reach this barrier; others wait at line " +
                 std::to_string(barrier->line));
      }
      barrier = thread.at;
      votes += operand(thread, value_slot) & 1;
      ++voters;
    }
    if (!barrier) return false;
    const Word result = tally(static_cast<Meeting>(barrier->mode), votes, voters);
    for (Thread& thread : threads_) {
      if (thread.state == Thread::exited) continue;
      operand(thread, result_slot) = result;
      resume(thread);
    }
    return true;
  }

  Word seed_ = 0x9E3779B97F4A7C15;
  Block block_;
  unsigned block_index_ = 0;
  std::vector<Thread> threads_;
  std::vector<Word> frames_;
  Word* unused_frames_ = nullptr;
  Word* spare_frame_ = nullptr;
};

/// Keeps the calling thread's rounding and flushing modes out of a kernel, and the reverse.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

Meeting take_meeting(Assembler& assembler, Opcode& opcode, Meeting first,
                     std::initializer_list<std::string_view> names) {
  const int position = opcode.take_any(names);
  if (position < 0) assembler.unknown(opcode);
  assembler.take_type(opcode);
  return static_cast<Meeting>(static_cast<int>(first) + position);
}

}  // namespace

void run_grid(Launch& launch, Memory& memory) {
  // Never destroyed, since a program's own destructors may launch kernels.
  static Scheduler& scheduler = *new Scheduler;
  const DefaultFloatingPoint environment;
  scheduler.run(launch, memory);
}

bool decode_synchronization(Assembler& assembler, Opcode& opcode) {
  const bool is_barrier = opcode.name == "bar" || opcode.name == "barrier";
  if (!is_barrier && opcode.name != "shfl" && opcode.name != "vote") return false;
  const bool reduces = is_barrier && opcode.take("red");
  if (!reduces && !opcode.take("sync")) assembler.unknown(opcode);
  const bool for_block = is_barrier && !opcode.take("warp");
  std::array<Slot, 6> slots{fixed::discard, fixed::discard};
  Meeting meeting = Meeting::barrier;
  if (opcode.name == "shfl") {
    meeting = take_meeting(assembler, opcode, Meeting::up, {"up", "down", "bfly", "idx"});
    slots = {assembler.destination(), assembler.second_destination(), assembler.source(),
             assembler.source(), assembler.source()};
  } else if (opcode.name == "vote") {
    meeting =
        take_meeting(assembler, opcode, Meeting::all, {"all", "any", "popc", "uni", "ballot"});
    slots = {assembler.destination(), fixed::discard, assembler.source()};
  } else if (reduces) {
    meeting = take_meeting(assembler, opcode, Meeting::all, {"and", "or", "popc"});
    slots[result_slot] = assembler.destination();
  }
  // For a block this is the barrier's number, which is moot: all must wait at one instruction.
  slots[mask_slot] = assembler.source();
  if (reduces) slots[value_slot] = assembler.source();
  if (for_block) {
    opcode.take("cta");
    opcode.take("aligned");
  }
  assembler.emit(for_block ? wait<Thread::waits_for_block> : wait<Thread::waits_for_warp>, slots)
      .mode = static_cast<std::uint8_t>(meeting);
  return true;
}

}  // namespace stand_in
