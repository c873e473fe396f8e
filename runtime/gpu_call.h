#pragma once

#include "runtime/executable.h"

namespace jit::runtime {

/// `Executable::run` for a GPU.
void run_on_gpu(const Executable& executable, void* const* buffers, const std::int64_t* sizes,
                const Site& caller, EffectHandler* handler);

}  // namespace jit::runtime
