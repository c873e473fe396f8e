// Small matrices, as arithmetic on their elements. Each element is an array over the batch, so this
// fuses, fills vectors across a batch, and stays in registers in a loop.
#pragma once

#include "compiler/passes/linalg/elimination.h"

namespace jit::passes {

/// The most rows of a real matrix, and twice that of a complex one. Code grows as their cube.
inline constexpr std::int64_t largest_unrolled_matrix = 8;

/// Whether square matrices are known to be small enough.
bool suits_unrolling(const ir::Type& matrices);

std::unique_ptr<Elimination> unrolled_elimination(ir::Value a);
ir::Value unrolled_cholesky(ir::Value a);
ir::Value unrolled_triangular_solve(ir::Value a, ir::Value b, ir::Part part);

}  // namespace jit::passes
