// The oracle: a slow, plain interpreter that shares no code with the compiler. Beside each value it
// carries a bound on the error that the documented freedoms allow (math functions within 4 ulp,
// reordered sums, fused multiply-adds), so that no test has to guess a tolerance.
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

std::int64_t evaluate(const ir::Dim& dim, const Sizes& sizes);
Sizes evaluate(const ir::Shape& shape, const Sizes& sizes);

DataList interpret(const ir::Graph& graph, const Inputs& inputs,
                   Precision precision = Precision::declared);

/// The results of a region, given its operands. Inside a `recompute` the last size is its steps.
DataList interpret_region(const ir::Node& node, Inputs inputs, Precision precision);

}  // namespace tests
