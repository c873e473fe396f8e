#pragma once

namespace jit::runtime {

/// How many threads may compute at once: `JIT_NUM_THREADS` if set, or else as many as the
/// process's CPU affinity and its container's quota allow.
int thread_count();

}  // namespace jit::runtime
