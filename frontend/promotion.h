// NumPy 2's rules for the dtype of a result.
#pragma once

#include <span>

#include "frontend/array_access.h"

namespace jit::frontend {

/// bool < integer < float. A weak operand counts only when its kind is the highest.
int kind_rank(dtype type);

/// The smallest dtype that holds the values of both, or float64 where none does.
dtype promote(dtype a, dtype b);
dtype result_type(std::span<const Argument> arguments);

/// What a float function computes in.
dtype as_floating(dtype type);

/// Whether an integer keeps its value in an integer dtype.
bool fits(Scalar integer, dtype type);

}  // namespace jit::frontend
