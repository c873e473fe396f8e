// The special functions of statistics and machine learning, with SciPy's meanings. They take real
// numbers, and give the dtype that `exp` would.
#pragma once

#include <jit/array.h>

namespace jit {

/// The error function.
array erf(const operand& x);
/// 1 - erf(x), accurate where that is small.
array erfc(const operand& x);
/// The inverse of `erf`.
array erfinv(const operand& x);
/// The probability that a standard normal variable is below x.
array ndtr(const operand& x);
/// The inverse of `ndtr`.
array ndtri(const operand& p);
/// The logarithm of the magnitude of the gamma function.
array lgamma(const operand& x);
/// SciPy's name for `lgamma`.
array gammaln(const operand& x);
/// The derivative of `lgamma`.
array digamma(const operand& x);
/// 1 / (1 + exp(-x))
array sigmoid(const operand& x);
/// SciPy's name for `sigmoid`.
array expit(const operand& x);
/// log(p / (1 - p)), the inverse of `sigmoid`.
array logit(const operand& p);
/// log(1 + exp(x)), without overflow on the way.
array softplus(const operand& x);

}  // namespace jit
