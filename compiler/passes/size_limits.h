#pragma once

#include <vector>

#include "compiler/ir/graph.h"

namespace jit::passes {

/// Generated code multiplies sizes without looking for overflow. This says which products have to
/// be checked first: those that the size of an argument or of a result does not bound.
class SizeLimits {
 public:
  explicit SizeLimits(const ir::Graph& graph);

  /// What must hold for a node's sizes and offsets to fit in 64 bits.
  [[nodiscard]] std::vector<ir::Requirement> of(const ir::Node& node) const;

 private:
  [[nodiscard]] bool is_bounded(const ir::Term& product) const;

  std::vector<ir::Term> existing_;  ///< the sizes of arrays that a call has before it starts
};

}  // namespace jit::passes
