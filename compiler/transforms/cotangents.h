#pragma once

#include "compiler/ir/builder.h"

namespace jit::transforms {

/// `total + term`. If one is mostly zeros, as the cotangent of a read of a few elements is, it is
/// scattered into the other, which can then happen in place.
ir::Value add_cotangent(ir::Value total, ir::Value term);

}  // namespace jit::transforms
