#pragma once

#include <functional>

#include "tests/support/graphs.h"

namespace tests::hunt {

/// A graph, and the values of its symbolic sizes. It is valid on any inputs.
struct Program {
  Graph graph;
  Sizes sizes;

  /// The elements of its largest array.
  [[nodiscard]] std::int64_t largest_array() const;
  /// Its nodes at any depth, but for parameters.
  [[nodiscard]] std::int64_t length() const;
  /// Whether the interpreter can afford to run it many times.
  [[nodiscard]] bool is_small() const { return largest_array() <= 4'000; }

  /// Inputs, which follow from the parameters' types and `draw` alone. In an odd draw, some are
  /// special values.
  [[nodiscard]] Inputs inputs(int draw) const;
  /// The graph, with numbers for its symbolic sizes.
  [[nodiscard]] Graph at_its_sizes() const;
};

/// The program of a seed, before any transform.
Program generate(Random& random);

}  // namespace tests::hunt
