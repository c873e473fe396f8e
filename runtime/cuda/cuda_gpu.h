#pragma once

#include <mutex>

#include "runtime/cuda/blas.h"
#include "runtime/cuda/driver.h"
#include "runtime/cuda/solver_call.h"
#include "runtime/gpu.h"

namespace jit::runtime::cuda {

/// A GPU's primary context, with one stream and a pool of memory that is ordered by it.
class CudaGpu final : public Gpu {
 public:
  explicit CudaGpu(int index);

  std::shared_ptr<void> allocate(std::int64_t bytes) override;
  void transfer(const Transfer& transfer) override;
  void upload(void* to, const void* from, std::int64_t bytes) override;
  void download(void* to, const void* from, std::int64_t bytes) override;
  void wait() override;
  void call_library(const LibraryCall& call) override;
  void with_stream(const std::function<void(void*)>& queue) override;
  std::shared_ptr<void> mark() override;
  double seconds_between(void* earlier, void* later) override;
  std::shared_ptr<GpuModule> load(const std::string& ptx,
                                  std::span<const GpuKernel> kernels) override;

  CUcontext context = nullptr;
  CUstream stream = nullptr;

  /// Guards the two below. Commands are issued under it, since products share their workspace.
  std::mutex mutex;
  CUstream capture_stream = nullptr;  ///< runs nothing; it only records graphs
  std::unique_ptr<Blas> blas;         ///< loaded for the first product

 private:
  CUmemoryPool pool_ = nullptr;
  cusolverDnHandle_t solver_ = nullptr;  ///< used under `mutex`
};

/// Queues a transfer. The stream's context is current.
void issue(const Transfer& transfer, CUstream stream);

}  // namespace jit::runtime::cuda
