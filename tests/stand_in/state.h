// What the driver's entry points share with those of cuBLASLt and cuSOLVER.
#pragma once

#include <functional>

#include "tests/stand_in/memory.h"

// The library exports exactly what the toolkit's headers declare.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

namespace stand_in {

/// Thrown by an entry point that refuses its arguments. Unlike a `Fault`, it is not sticky.
struct Refusal {
  CUresult code;
  std::string cause;
};

/// Something for a stream to do, now or at each launch of a graph. It may throw a `Fault`.
using Work = std::function<void()>;

/// Runs the body of an entry point under the one lock, and reports what it throws.
CUresult enter(const char* name, const Work& body);

// The rest is for use inside `enter`.

void require(bool condition, const char* cause, CUresult code = CUDA_ERROR_INVALID_VALUE);

/// The device of the calling thread's context. Refuses if there is none.
int current_device();

Memory& device_memory();

void count_matmul();

/// Runs `work`, or records it if the stream is capturing.
void submit(CUstream stream, Work work);

}  // namespace stand_in
