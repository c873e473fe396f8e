#include "runtime/cuda/driver.h"

#include "runtime/gpu.h"

namespace jit::runtime {
namespace {

void require_of(const cuda::Driver& driver, CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver.cuGetErrorString(result, &cause);
  throw device_error(fmt::format("cuda: cannot {}: {} (error {})", action,
                                 cause != nullptr ? cause : "unknown", static_cast<int>(result)));
}

}  // namespace

const cuda::Driver& cuda::driver() {
  static const Driver loaded = [] {
    const Driver functions;
    require_of(functions, functions.cuInit(0), "start the driver");
    return functions;
  }();
  return loaded;
}

void cuda::require(CUresult result, std::string_view action) {
  require_of(driver(), result, action);
}

int count_gpus() {
  int count = 0;
  cuda::require(cuda::driver().cuDeviceGetCount(&count), "count the GPUs");
  return count;
}

}  // namespace jit::runtime
