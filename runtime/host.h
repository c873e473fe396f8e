// The whole interface between generated code and the process that runs it. Apart from this table,
// an executable calls only the C library.
#pragma once

#include <cstdint>

#include "runtime/thread_pool.h"

namespace jit::runtime {

enum class Status : std::int32_t {  // NOLINT(performance-enum-size): part of the C interface
  success = 0,
  out_of_memory = 1,
  check_failed = 2,
};

struct Host {
  /// Memory for temporaries, valid until it is released or the call returns. Null on failure.
  void* (*allocate_workspace)(Host* host, std::int64_t bytes);

  /// Releases the newest workspace.
  void (*release_workspace)(Host* host);
  /// Runs a kernel's tasks, on several threads if `parallel` is not 0.
  Status (*run_tasks)(Host* host, TaskFunction function, const void* frame, std::int64_t tasks,
                      std::int64_t scratch_bytes, std::int64_t parallel);
  /// Records that check number `check` failed, with the values that its message shows.
  void (*report)(Host* host, std::int64_t check, const std::int64_t* details, std::int64_t count);

  /// Performs effect number `effect`.
  void (*perform)(Host* host, std::int64_t effect, const void* const* operands);
};

/// `buffers` holds the arguments, then the constants, then the results. `sizes` holds the value of
/// each symbolic size.
using EntryFunction = Status (*)(Host* host, void* const* buffers, const std::int64_t* sizes);

}  // namespace jit::runtime
