#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/builder.h"

namespace jit::passes {

/// Bounds on the integers of a graph under construction. They are what removes a bounds check on
/// an index that is an iota, a constant, a remainder, a clipped value or a sort's result.
class Intervals {
 public:
  /// The outcome of an elementwise op on integers or bools, if it is the same everywhere.
  std::optional<ir::Scalar> decide(ir::Value y);

  /// Whether it looks at a constant's elements. No other pass may, because the disk cache's key
  /// covers only these. Borrowed memory may change after compilation.
  static bool reads(const ir::Tensor& constant);

 private:
  /// Holds every value of every integer type, and the sum of any two.
  using Wide = __int128;
  struct Interval {
    Wide low;
    Wide high;
  };

  static Interval of_type(dtype type);
  static Interval of_elements(dtype type, const void* first, std::int64_t count);
  [[nodiscard]] std::optional<Interval> of_elementwise(const ir::Node& node) const;
  [[nodiscard]] std::optional<Interval> of_node(ir::Value y) const;

  std::vector<Interval> known_;  ///< by node; filled in only when a question is asked
};

}  // namespace jit::passes
