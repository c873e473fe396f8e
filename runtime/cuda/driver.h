#pragma once

#include <cuda.h>

#include <bit>

#include "runtime/cuda/functions.h"
#include "runtime/shared_library.h"

namespace jit::runtime::cuda {

/// Every function of the driver that is used.
struct Driver {
  SharedLibrary library{"cuda", "libcuda.so.1",
                        "a GPU needs NVIDIA's driver, for CUDA 12.1 or later"};

  JIT_FUNCTION(cuInit);
  JIT_FUNCTION(cuGetErrorString);
  JIT_FUNCTION(cuDeviceGetCount);
  JIT_FUNCTION(cuDeviceGet);
  JIT_FUNCTION(cuDeviceGetAttribute);
  JIT_FUNCTION(cuDevicePrimaryCtxRetain);
  JIT_FUNCTION(cuCtxPushCurrent);
  JIT_FUNCTION(cuCtxPopCurrent);
  JIT_FUNCTION(cuStreamCreate);
  JIT_FUNCTION(cuStreamSynchronize);
  JIT_FUNCTION(cuMemPoolCreate);
  JIT_FUNCTION(cuMemPoolSetAttribute);
  JIT_FUNCTION(cuMemAllocFromPoolAsync);
  JIT_FUNCTION(cuMemFreeAsync);
  JIT_FUNCTION(cuMemcpyHtoDAsync);
  JIT_FUNCTION(cuMemcpyDtoHAsync);
  JIT_FUNCTION(cuMemcpyDtoDAsync);
  JIT_FUNCTION(cuMemsetD8Async);
  JIT_FUNCTION(cuModuleLoadDataEx);
  JIT_FUNCTION(cuModuleGetFunction);
  JIT_FUNCTION(cuModuleUnload);
  JIT_FUNCTION(cuFuncSetAttribute);
  JIT_FUNCTION(cuLaunchKernel);
  JIT_FUNCTION(cuStreamBeginCapture);
  JIT_FUNCTION(cuStreamEndCapture);
  JIT_FUNCTION(cuGraphInstantiateWithFlags);
  JIT_FUNCTION(cuGraphLaunch);
  JIT_FUNCTION(cuGraphDestroy);
  JIT_FUNCTION(cuGraphExecDestroy);
  JIT_FUNCTION(cuEventCreate);
  JIT_FUNCTION(cuEventRecord);
  JIT_FUNCTION(cuEventSynchronize);
  JIT_FUNCTION(cuEventDestroy);
  /// The header's macro may ask for a second version, which drivers before CUDA 12.8 lack.
  decltype(&::cuEventElapsedTime) elapsed_time =
      reinterpret_cast<decltype(elapsed_time)>(library.symbol("cuEventElapsedTime"));
};

/// The driver, which is loaded and initialised at its first use.
const Driver& driver();

/// Throws `device_error` unless the driver could do as it was asked.
void require(CUresult result, std::string_view action);

inline CUdeviceptr address_of(const void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }

/// Makes a context current for a scope, and then restores the host program's own. A failure shows
/// in the calls that follow, so destructors can use this.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context)
      : driver_(driver()), is_pushed_(driver_.cuCtxPushCurrent(context) == CUDA_SUCCESS) {}
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    CUcontext popped = nullptr;
    if (is_pushed_) driver_.cuCtxPopCurrent(&popped);
  }

 private:
  const Driver& driver_;
  bool is_pushed_;
};

}  // namespace jit::runtime::cuda
