// The dtype of a result, under this thread's settings.
#pragma once

#include <span>

#include "frontend/array_access.h"

namespace jit::frontend {

/// bool < integer < float < complex. A weak operand counts only when its kind is the highest.
int kind_rank(dtype type);

/// Whether every value of `narrow` is a value of `wide`.
bool holds_exactly(dtype wide, dtype narrow);

/// NumPy's rule, whatever the mode: the smallest dtype that holds the values of both, or float64
/// or complex128 where none does.
dtype promote(dtype a, dtype b);

// These throw `dtype_error` for a mix that the mode refuses.
dtype promote(dtype a, dtype b, const Site& site);
dtype result_type(std::span<const Argument> arguments, const Site& site);

/// What a float function, such as `exp`, computes in.
dtype as_floating(dtype type);
/// What a quotient or a mean is.
dtype as_quotient(dtype type);
/// What a chain of operations is carried out in: float32 for 16-bit floats.
constexpr dtype as_accumulator(dtype type) { return is_half(type) ? float32 : type; }

/// Whether a result may go into an array of dtype `target`, by NumPy's "same_kind" rule.
bool is_same_kind(dtype result, dtype target);

/// Whether an integer keeps its value in an integer dtype.
bool fits(Scalar integer, dtype type);

}  // namespace jit::frontend
