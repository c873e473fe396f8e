#pragma once

#include "runtime/lapack_call.h"

namespace jit::runtime {

/// LAPACK's functions, loaded at the first call. Throws `device_error` if they cannot be.
const Lapack& lapack();

}  // namespace jit::runtime
