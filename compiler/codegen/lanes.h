// Rearranging the lanes of vectors.
#pragma once

#include <functional>

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

/// A vector whose lane `i` is lane `source(i)` of `a` followed by `b`.
Code permute(Code a, Code b, int lanes, const std::function<int(int)>& source);
/// Some consecutive lanes. One lane is a scalar.
Code lanes_from(Code x, int first, int count);
/// `x` followed by zeros.
Code widened(Code x, int lanes);
/// Vectors of one width, end to end.
Code joined(const Codes& parts);
Code reversed(Code x);
/// The columns of a square whose side is a power of two.
Codes transposed(Codes rows);
/// Combines the lanes in pairs until one is left.
Code fold_lanes(Code vector, const std::function<Code(Code, Code)>& combine);
/// The same for several vectors of one width, which share the work.
Codes fold_each(Codes vectors, const std::function<Code(Code, Code)>& combine);

}  // namespace jit::codegen
