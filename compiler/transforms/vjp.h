#pragma once

#include "compiler/transforms/jvp.h"

namespace jit::transforms {

struct Vjp {
  /// (parameters...) -> (outputs..., residuals...)
  ir::Graph forward;
  /// (residuals..., a cotangent for each active output...) -> (a cotangent for each active
  /// parameter...)
  ir::Graph backward;
  ir::Mask active_outputs;
};

/// Reverse-mode differentiation: the jvp, split into the part that depends on a tangent, which is
/// linear and gets transposed, and the part that does not. The outputs that `auxiliary` marks take
/// no cotangent.
Vjp vjp(const ir::Graph& graph, const ir::Mask& active, const ir::Mask& auxiliary = {},
        const SavedValues& saved = {});

}  // namespace jit::transforms
