// The whole interface between generated code and the process that runs it. Apart from this table,
// an executable calls only the C library.
#pragma once

#include <cstdint>

#include "runtime/library_call.h"
#include "runtime/thread_pool.h"

namespace jit::runtime {

struct ExchangeRequest;

enum class Status : std::int32_t {  // NOLINT(performance-enum-size): part of the C interface
  success = 0,
  out_of_memory = 1,
  check_failed = 2,
  library_failed = 3,  ///< and the host knows why
};

/// A batch of matrices in a GPU's memory. Strides count elements, and one of a matrix's two is 1.
struct StridedMatrices {
  void* first;
  std::int64_t type;  ///< a `dtype`
  std::int64_t batch_stride;
  std::int64_t row_stride;
  std::int64_t column_stride;
  bool operator==(const StridedMatrices&) const = default;
};

/// `result = left @ right`. The result is dense and row-major.
struct MatrixProduct {
  StridedMatrices left;
  StridedMatrices right;
  StridedMatrices result;
  std::int64_t batches;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  bool operator==(const MatrixProduct&) const = default;
};

/// The code of a program for a GPU runs on the CPU too, but its buffers are in the GPU's memory. It
/// uses `launch` and the three after it in place of `run_tasks`, and `report` only for sizes.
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

  void (*launch)(Host* host, std::int64_t kernel, std::int64_t blocks,
                 const std::int64_t* parameters, std::int64_t count) = nullptr;
  void (*copy)(Host* host, void* to, const void* from, std::int64_t bytes) = nullptr;
  void (*multiply)(Host* host, const MatrixProduct* product) = nullptr;
  /// Waits for a bool or an int64. Once a check of the call has failed, every bool is false.
  std::int64_t (*read)(Host* host, const void* from, std::int64_t bytes) = nullptr;

  /// Only code that was compiled for a profiler calls these, around each kernel.
  void (*start_clock)(Host* host) = nullptr;
  void (*stop_clock)(Host* host, std::int64_t kernel, std::int64_t bytes,
                     std::int64_t flops) = nullptr;

  /// LAPACK on the CPU, and cuSOLVER on a GPU.
  Status (*call_library)(Host* host, const LibraryCall* call) = nullptr;
  /// MPI on the CPU, and NCCL on a GPU.
  Status (*exchange)(Host* host, const ExchangeRequest* request) = nullptr;
};

/// `buffers` holds the arguments, then the constants, then the results. `sizes` holds the value of
/// each symbolic size.
using EntryFunction = Status (*)(Host* host, void* const* buffers, const std::int64_t* sizes);

}  // namespace jit::runtime
