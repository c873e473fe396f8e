#pragma once

#include <jit/lowered.h>

#include "compiler/target.h"

namespace jit::frontend {

inline compiler::Target compiler_target(const target& processor) {
  return processor.is_gpu() ? compiler::cuda_target(processor.name())
                            : compiler::named_target(processor.name());
}

}  // namespace jit::frontend
