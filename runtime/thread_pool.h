#pragma once

#include <cstdint>

namespace jit::runtime {

/// Runs tasks `begin` to `end` of a kernel. `scratch` is the calling thread's own.
using TaskFunction = void (*)(const void* frame, std::int64_t begin, std::int64_t end,
                              void* scratch);

struct Job {
  TaskFunction function;
  const void* frame;
  std::int64_t tasks;
  std::int64_t scratch_bytes;
};

/// Runs every task once and returns when all are done. With `parallel`, idle workers help; a call
/// that finds them busy does its own work. False if there was no memory for scratch space.
bool run_job(const Job& job, bool parallel) noexcept;

}  // namespace jit::runtime
