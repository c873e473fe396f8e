// A GPU, as the rest of the runtime sees it. All work on one goes through a single queue, so memory
// can be released as soon as its last use is queued.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <jit/detail/small_vector.h>
#include <jit/device.h>

#include "runtime/host.h"

namespace jit::runtime {

/// Every array on a GPU starts at a multiple of this, the widest access of one thread.
inline constexpr std::int64_t gpu_alignment = 16;

struct GpuKernel {
  std::string name;
  int threads;
  std::int64_t shared_bytes;
  /// Its last three parameters are a `FailureRecord`, the number of the program's first check, and
  /// a word that is set once a check of this call has failed.
  bool reports;
};

/// What kernels leave of the first check to fail.
struct FailureRecord {
  std::int64_t failures;
  std::int64_t check;
  std::array<std::int64_t, 8> details;
};

struct Launch {
  std::int64_t kernel;
  std::int64_t blocks;
  detail::small_vector<std::int64_t, 12> parameters;
  bool operator==(const Launch&) const = default;
};

/// A copy within one GPU, or zeros if there is no source.
struct Transfer {
  void* to;
  const void* from;
  std::int64_t bytes;
  bool operator==(const Transfer&) const = default;
};

struct Multiplication {
  MatrixProduct product;
  precision accuracy;
  bool operator==(const Multiplication&) const = default;
};

using Command = std::variant<Launch, Transfer, Multiplication>;

/// The kernels of one program, loaded.
class GpuModule {
 public:
  virtual ~GpuModule() = default;
  virtual void submit(const std::vector<Command>& commands) = 0;
};

class Gpu {
 public:
  virtual ~Gpu() = default;

  /// As in "sm_90".
  int capability = 0;
  int multiprocessors = 0;
  std::int64_t bus_address = 0;  ///< which tells it from the others of its host

  /// Null if there is not that much memory.
  virtual std::shared_ptr<void> allocate(std::int64_t bytes) = 0;
  virtual void transfer(const Transfer& transfer) = 0;
  virtual void upload(void* to, const void* from, std::int64_t bytes) = 0;
  /// Waits for all earlier work.
  virtual void download(void* to, const void* from, std::int64_t bytes) = 0;
  virtual void wait() = 0;
  /// Has cuSOLVER take its turn in the queue. It may wait.
  virtual void call_library(const LibraryCall& call) = 0;
  /// Lets another library queue work: it gets the stream, whose context is current.
  virtual void with_stream(const std::function<void(void*)>& queue) = 0;
  /// Notes the time at which the work so far will be done.
  virtual std::shared_ptr<void> mark() = 0;
  /// Waits for the later of two marks.
  virtual double seconds_between(void* earlier, void* later) = 0;
  virtual std::shared_ptr<GpuModule> load(const std::string& ptx,
                                          std::span<const GpuKernel> kernels) = 0;
};

/// How many GPUs there are. Throws `device_error` if something that they need is missing.
int count_gpus();
std::unique_ptr<Gpu> open_gpu(int index);

/// The GPU, which is opened at its first use and never closed.
Gpu& gpu_of(device place);

/// Set once `jit::cuda` has named one. Until then everything is on the CPU.
extern std::atomic<bool> gpus_are_in_use;

precision matmul_precision();

}  // namespace jit::runtime
