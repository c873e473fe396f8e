// Takes the place of this folder in a build without the CUDA Toolkit.
#include "runtime/diagnostics.h"
#include "runtime/gpu.h"

namespace jit::runtime {

int count_gpus() {
  throw device_error(
      "cuda: CUDA is off in this build of arrayjit; install the CUDA Toolkit and build it again");
}

std::unique_ptr<Gpu> open_gpu(int) { unreachable("a GPU in a build without CUDA"); }

}  // namespace jit::runtime
