// The table that drives the measurement of accuracy. Every real math function has a row.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/arrays.h"

namespace tests {

struct MathFunction {
  std::string name;
  /// A function of one operand ignores the second.
  Binary call;
  std::function<Number(Number, Number)> exact;
  /// Where the function has a zero or a pole, or changes its method.
  Numbers landmarks = {};
  /// For a function of two operands, a second one that makes a hard case with the first.
  std::function<Number(Number, Random&)> partner = nullptr;
  /// Where the result is the difference of two float64 terms, the sum of their magnitudes, and 0
  /// elsewhere. The unit of error is never less than its ulp.
  std::function<Number(Number, Number)> cancelling_terms = nullptr;
};

std::vector<MathFunction> math_functions();

}  // namespace tests
