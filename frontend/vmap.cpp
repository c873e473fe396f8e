#include "compiler/transforms/vmap.h"

#include <algorithm>

#include <jit/random.h>
#include <jit/transforms.h>

#include "compiler/passes/nan_checks.h"
#include "frontend/call_graph.h"
#include "frontend/hidden_key.h"
#include "frontend/op_call.h"
#include "frontend/placement.h"
#include "frontend/shapes.h"

namespace jit::detail {

using namespace frontend;
using ir::Mask;
using ir::Type;
using ir::Value;
using ir::Values;

arrays flat_vmap(const flat_function& f, const std::vector<int>& input_axes, int output_axis) {
  const Site site{"vmap", f.where};
  if (f.inputs.empty())
    site.fail<shape_error>(
        "no array is mapped, so there is no size to map over; give some array argument an axis");
  const std::vector<Type> whole = types_of(f.inputs, site);
  Placement placement(site);
  placement.add(f.inputs);
  std::vector<Type> slices;
  std::vector<int> axes;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const auto& [element, shape] = whole[i];
    if (input_axes[i] < -whole[i].rank() || input_axes[i] >= whole[i].rank()) {
      site.fail<shape_error>(
          "{} has shape {}, and so no axis {} to map over; to leave it unmapped, give jit::none as "
          "its axis",
          f.paths()[i], to_string(shape), input_axes[i]);
    }
    axes.push_back(checked_axis(input_axes[i], shape, site));
    if (shape[axes[i]] != whole[0].shape[axes[0]]) {
      require_sizes(site, same(shape[axes[i]], whole[0].shape[axes[0]]),
                    "the mapped axes must have one size, but that of {} is {} and that of {} is {}",
                    f.paths()[0], whole[0].shape[axes[0]], f.paths()[i], shape[axes[i]]);
    }
    slices.push_back({element, ir::pick(shape, ir::other_axes({axes[i]}, whole[i].rank()))});
  }
  const ir::Dim size = whole[0].shape[axes[0]];
  Closure closure = Trace::run(slices, Mask(slices.size()), Trace::Kind::mapped, site, f.body);
  const Context& context = closure.context;
  // Checks that are there already spare the elements that do not take a branch.
  if (settings.checks_nans()) closure.graph = passes::add_nan_checks(closure.graph);

  // Each element draws numbers of its own, as in a loop.
  const std::size_t key = slices.size() + context.captures.size();
  Mask mapped(slices.size(), true);
  mapped.resize(closure.graph.parameters.size());
  if (context.draws) mapped[key] = true;
  const std::size_t count = closure.weak_outputs.size();
  const transforms::Batched batched = transforms::vmap(
      closure.graph, mapped, size, ir::join(Mask(count, true), Mask(context.writes.size())));
  if (std::ranges::count(ir::drop_front(batched.batched_outputs, count), true) > 0) {
    site.fail<trace_error>(
        "a variable that is created under it outlives it with a value for each element; create the "
        "variable beforehand");
  }

  const std::vector<Type> types =
      ir::join(whole, ir::drop_front(batched.graph.types(batched.graph.parameters), whole.size()));
  const ir::Graph graph =
      ir::build_graph(types, site.location, [&](ir::Builder& builder, Values x) {
        for (std::size_t i = 0; i < whole.size(); ++i)
          x[i] = conformed(ir::move_axis(x[i], axes[i], 0), ir::join({size}, slices[i].shape));
        Values outputs = builder.inline_graph(batched.graph, x);
        for (Value& rows : std::span(outputs).first(count)) {
          require_rank(rows.rank(), site);
          rows = ir::move_axis(rows, 0, checked_axis(output_axis, rows.shape(), site));
        }
        return outputs;
      });
  Context with_keys = context;
  if (std::exchange(with_keys.draws, false))
    with_keys.captures.push_back(random::split(next_hidden_key(site), users_dim(size)));
  return call_graph(graph, f.inputs, site, with_keys);
}

void throw_axis_count(std::size_t axes, std::size_t arguments, here where) {
  Site{"vmap", where}.fail<shape_error>(
      "there are {} input axes for {} arguments; give an axis, or jit::none, for each", axes,
      arguments);
}

}  // namespace jit::detail
