// Calls cuSOLVER on a batch. The JIT and ahead-of-time libraries share this, so it keeps to the
// rules of `aot/description.h`.
#pragma once

#include <cusolverDn.h>

#include "runtime/cuda/functions.h"
#include "runtime/library_call.h"

namespace jit::runtime::cuda {

inline constexpr const char* solver_file =
    "libcusolver.so." JIT_EXPANDED_TEXT_OF(CUSOLVER_VER_MAJOR);

/// What a call needs of its caller. Whatever fails, the host notes why, and the call does no more.
class SolverHost {
 public:
  /// A function of cuSOLVER, or null.
  virtual void* symbol(const char* name) = 0;
  /// Memory on the GPU, or null. A call asks for it at most once.
  virtual void* workspace(std::int64_t bytes) = 0;
  virtual void refused(const char* function, int status) = 0;

 protected:
  ~SolverHost() = default;
};

/// Queues the call, which is not empty, in the current context. `handle` is made if it is null,
/// and no other thread may use it meanwhile.
void call_solver(SolverHost& host, cusolverDnHandle_t& handle, cudaStream_t stream,
                 const LibraryCall& call);

}  // namespace jit::runtime::cuda
