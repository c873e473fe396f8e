// The state of a running kernel.
#pragma once

#include "tests/stand_in/memory.h"

namespace stand_in {

constexpr unsigned warp_size = 32;

struct Launch {
  const Kernel* kernel;
  int device;
  unsigned grid_size;
  unsigned block_size;
  unsigned dynamic_shared_bytes;
  std::vector<unsigned char> parameters;
};

/// Who touched a unit of shared memory in one way, since the block's last barrier.
struct Touches {
  Word time = 0;             // of the latest
  std::uint16_t thread = 0;  // the latest
  std::uint16_t other = 0;   // differs from `thread` if several touched it unordered
  bool several_warps = false;
};

struct SharedHistory {
  Touches reads, writes, atomic_reads, atomic_writes;
};

struct Block {
  Launch* launch = nullptr;
  Memory* memory = nullptr;
  std::vector<unsigned char> shared;
  std::vector<SharedHistory> history;
  // Ticks at each barrier and never goes back, so the history needs no clearing.
  Word clock = 0;
  Word barrier_time = 0;
  std::array<Word, 32> warp_barrier_times{};
};

struct Thread {
  enum State : std::uint8_t { ready, waits_for_warp, waits_for_block, exited };

  Block* block;
  Word* frame;            // null until the thread first runs
  const Instruction* at;  // where it waits, or will resume
  unsigned index;
  State state;
};

/// Runs a grid to its end, in an order that changes from call to call. Throws a `Fault`.
void run_grid(Launch& launch, Memory& memory);

}  // namespace stand_in
