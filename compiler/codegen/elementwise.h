#pragma once

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// An elementwise primitive on scalars or vectors, with NumPy's answer for every input. Scalars and
/// lanes go through the same operations, so an element's value never depends on its position.
Code emit_elementwise(ir::Op op, dtype result, Codes operands);

/// One step of a reduction by `op`. Of a maximum or a minimum, a NaN's sign and payload are not
/// kept.
Code emit_combination(ir::Op op, Code term, Code so_far);

}  // namespace jit::codegen
