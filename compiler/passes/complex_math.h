#pragma once

#include <span>

#include "compiler/ir/builder.h"

namespace jit::passes {

/// A complex array as two real ones of one type.
struct Parts {
  ir::Value real;
  ir::Value imag;
};

inline Parts select(ir::Value condition, const Parts& if_true, const Parts& if_false) {
  return {select(condition, if_true.real, if_false.real),
          select(condition, if_true.imag, if_false.imag)};
}

/// An arithmetic or transcendental primitive on complex operands, in real primitives.
Parts complex_elementwise(ir::Op op, std::span<const Parts> x);

}  // namespace jit::passes
