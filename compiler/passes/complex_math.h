#pragma once

#include <span>

#include "compiler/ir/builder.h"

namespace jit::passes {

/// A complex array as two real ones of one type.
struct Parts {
  ir::Value real;
  ir::Value imag;
};

/// An arithmetic or transcendental primitive on complex operands, in real primitives.
Parts complex_elementwise(ir::Op op, std::span<const Parts> x);

}  // namespace jit::passes
