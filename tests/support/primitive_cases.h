// The table that drives the tests of values, derivatives and batching. Every primitive has a row.
#pragma once

#include <functional>

#include "tests/support/arrays.h"
#include "tests/support/graphs.h"

namespace tests {

inline const Dtypes wide_floats = {float32, float64};

struct PrimitiveCase {
  Op op;
  std::string variant;  ///< tells the rows of one primitive apart
  Dtypes dtypes;
  /// Applies the primitive to new inputs, which have `n` among their sizes.
  std::function<Value(Sketch& sketch, dtype type, const Dim& n)> build;
  /// The same through the public API. Null for what only a pass can make.
  std::function<array(const Arrays& x)> eager;

  [[nodiscard]] std::string name() const;
  /// The primitive on ordinary values of one dtype.
  [[nodiscard]] Example example(dtype type, std::int64_t length, Shapes shapes,
                                std::uint64_t seed = 0) const;
};

std::vector<PrimitiveCase> elementwise_cases();
std::vector<PrimitiveCase> structural_cases();
std::vector<PrimitiveCase> matrix_cases();
std::vector<PrimitiveCase> region_cases();
std::vector<PrimitiveCase> primitive_cases();

}  // namespace tests
