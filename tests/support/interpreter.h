// The oracle: a slow, plain interpreter that shares no code with the compiler. Beside each value it
// carries a bound on the error that the documented freedoms allow (math functions within 4 ulp,
// reordered sums, fused multiply-adds), so that no test has to guess a tolerance. Where they allow
// anything, as a comparison of two nearly equal sums does, the bound is `unbounded`.
#pragma once

#include <stdexcept>

#include "compiler/ir/graph.h"
#include "tests/support/data.h"
#include "tests/support/reference_math.h"

namespace tests {

namespace ir = jit::ir;

/// The values of a graph's parameters, and of its symbolic sizes.
struct Inputs {
  DataList arguments;
  Sizes sizes;
};

/// What the interpreter throws at a check that does not hold.
struct FailedCheck : std::runtime_error {
  explicit FailedCheck(Sizes values)
      : runtime_error("a check failed"), details(std::move(values)) {}

  Sizes details;
};

/// What it throws when it cannot say what a correct run gives.
struct Undecided : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The longest `while`, and the largest measured size, that it follows.
inline constexpr std::int64_t most_steps = 1 << 20;

/// The one number in an array that steers a program, or that gives it a size.
std::int64_t decision_in(const Data& number);
std::int64_t count_in(const Data& number);

std::int64_t evaluate(const ir::Dim& dim, const Sizes& sizes);
Sizes evaluate(const ir::Shape& shape, const Sizes& sizes);

DataList interpret(const ir::Graph& graph, const Inputs& inputs,
                   Precision precision = Precision::declared);

/// The results of a region, given its operands. Inside a `recompute` the last size is its steps.
DataList interpret_region(const ir::Node& node, Inputs inputs, Precision precision);

}  // namespace tests
