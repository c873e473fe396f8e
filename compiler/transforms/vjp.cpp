#include "compiler/transforms/vjp.h"

#include <algorithm>

#include "compiler/passes/dead_code.h"
#include "compiler/primitives/primitive.h"
#include "compiler/transforms/split.h"
#include "compiler/transforms/transpose.h"

namespace jit::transforms {

using namespace ir;

Vjp vjp(const Graph& graph, const Mask& active, const Mask& auxiliary, const SavedValues& saved) {
  auto [linearized, active_outputs] = jvp(graph, active, {}, saved);
  const std::size_t outputs = graph.outputs.size();
  if (!auxiliary.empty()) {
    linearized.outputs = filter(
        linearized.outputs, join(Mask(outputs, true), filter(negated(auxiliary), active_outputs)));
    for (std::size_t i = 0; i < outputs; ++i)
      active_outputs[i] = active_outputs[i] && !auxiliary[i];
  }
  const std::size_t tangents = std::ranges::count(active, true);
  const Mask is_tangent = join(Mask(outputs), Mask(linearized.outputs.size() - outputs, true));
  Split parts = split(linearized, join(Mask(active.size()), Mask(tangents, true)), is_tangent);
  for (std::size_t i = 0; i < outputs; ++i)
    primitives::require_linear(!parts.staged_outputs[i], linearized[linearized.outputs[i]]);

  const Graph& linear = parts.staged;
  const std::vector<Type> inputs = linear.types(linear.parameters);
  const std::size_t residuals = inputs.size() - tangents;
  const auto pull = [&](Builder& builder, const Values& x) {
    Values totals(inputs.size());
    transpose_into(builder, linear, join(Values(tangents), take_front(x, residuals)),
                   drop_front(x, residuals), totals);
    return or_zeros(builder, take_front(totals, tangents), inputs);
  };
  const Graph backward =
      build_graph(join(drop_front(inputs, tangents), linear.types(linear.outputs)), {}, pull);

  const Mask is_read = take_front(passes::live_parameters(backward), residuals);
  parts.known.outputs = filter(parts.known.outputs, join(Mask(outputs, true), is_read));
  return {std::move(parts.known),
          passes::remove_dead_code(backward, join(is_read, Mask(linear.outputs.size(), true))),
          std::move(active_outputs)};
}

}  // namespace jit::transforms
