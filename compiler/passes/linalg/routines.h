// Linear algebra in terms of a library's routines. Matrices with an element that is not finite, and
// those on which an iteration does not converge, have NaNs for eigenvalues and singular values.
#pragma once

#include "compiler/passes/linalg/elimination.h"

namespace jit::passes {

std::unique_ptr<Elimination> library_elimination(ir::Value a);
ir::Value library_cholesky(ir::Value a);
ir::Value library_triangular_solve(ir::Value a, ir::Value b, ir::Part part);

ir::Value library_r(ir::Value a);
/// The first columns of Q, of which there are at least as many as reflectors.
ir::Value library_q(ir::Value a, const ir::Dim& columns);

struct Eigensystem {
  ir::Value values;
  ir::Value vectors;  ///< to be used only if the routine gives them
};

/// The routine is `eigvalsh` or `eigh`.
Eigensystem library_eigh(ir::Routine routine, ir::Value a);
Eigensystem library_eig(ir::Value a);

struct Svd {
  ir::Value u;
  ir::Value values;
  ir::Value vh;
};

/// The routine is `svdvals`, `svd` or `complete_svd`.
Svd library_svd(ir::Routine routine, ir::Value a, bool is_for_gpu);

}  // namespace jit::passes
