#pragma once

#include <cuda.h>

#include "runtime/gpu.h"

namespace jit::runtime::cuda {

/// cuBLASLt on one GPU, whose context must be current.
class Blas {
 public:
  virtual ~Blas() = default;
  virtual void multiply(const Multiplication& command, CUstream stream) = 0;
};

std::unique_ptr<Blas> open_blas(Gpu& gpu);

}  // namespace jit::runtime::cuda
