// Each transform traces its function, builds one new graph around the compiler's transform of that
// trace, and applies it with `call_graph`. Nesting needs nothing more.
#include <jit/transforms.h>

#include <jit/random.h>

#include "compiler/primitives/primitive.h"
#include "compiler/transforms/jvp.h"
#include "compiler/transforms/vjp.h"
#include "compiler/transforms/vmap.h"
#include "frontend/call_graph.h"
#include "frontend/map_op.h"
#include "frontend/shapes.h"

namespace jit::detail {
namespace {

using namespace frontend;
using ir::Graph;
using ir::Mask;
using ir::Type;
using ir::Value;
using ir::Values;

/// Restores the weakness of the results from `first` on.
void set_weakness(arrays& results, std::size_t first, const Mask& weak) {
  for (std::size_t i = 0; i < weak.size(); ++i)
    results[first + i] = Access::with_weakness(results[first + i], weak[i]);
}

/// A value for each entry of `present`: the next of `values`, or zeros of that type.
Values with_zeros(ir::Builder& builder, const Value* values, const Mask& present,
                  const std::vector<Type>& types) {
  Values all;
  for (std::size_t i = 0; i < present.size(); ++i)
    all.push_back(present[i] ? *values++ : builder.zeros(types[i]));
  return all;
}

/// A function traced for differentiation in its inexact inputs.
struct Differentiated {
  Differentiated(const char* op, const flat_function& f, bool needs_floats)
      : site{op, f.where}, input_types(types_of(f.inputs, site)) {
    for (const Type& type : input_types) {
      if (needs_floats && !is_inexact(type.element)) {
        site.fail<dtype_error>(
            "{} holds {}, and only floats and complex numbers have derivatives; convert it with "
            "astype, or choose "
            "another argument",
            f.paths()[active_inputs.size()], type.element);
      }
      active_inputs.push_back(is_inexact(type.element));
    }
    closure =
        Trace::run(input_types, weakness_of(f.inputs), Trace::Constants::as_outer, site, f.body);
    arguments = ir::join(f.inputs, closure.hidden_arguments(site));
    active = ir::join(active_inputs, Mask(arguments.size() - f.inputs.size()));
    for (const ir::NodeId id : closure.graph.outputs)
      output_types.push_back(closure.graph[id].type);
  }

  Site site;
  std::vector<Type> input_types;
  std::vector<Type> output_types;
  Mask active_inputs;
  Mask active;  ///< the same, with the hidden arguments
  Closure closure;
  arrays arguments;
};

/// The given tangents or cotangents that `wanted` marks. A weak one takes its primal's dtype.
arrays checked_directions(const arrays& given, const std::vector<Type>& types, const Mask& wanted,
                          std::string_view what, const Site& site) {
  arrays directions;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Argument direction(given[i], site);
    if (direction.shape() != types[i].shape) {
      site.fail<shape_error>("{} {} has shape {}, but must have its value's, {}", what, i,
                             to_string(direction.shape()), to_string(types[i].shape));
    }
    if (is_inexact(types[i].element) && !direction.is_weak() &&
        direction.element() != types[i].element) {
      site.fail<dtype_error>(
          "{} {} holds {}, but must hold what its value does, {}; convert it with astype", what, i,
          direction.element(), types[i].element);
    }
    if (wanted[i])
      directions.push_back(converted(site, direction, types[i].element, types[i].shape));
  }
  return directions;
}

/// The rows of the identity, each shaped like an output.
Value basis_of(ir::Builder& builder, const Type& type) {
  const ir::Dim count = ir::element_count(type.shape);
  const Value row = builder.iota({count, count}, 0);
  const Value identity = ir::convert(ir::equal(row, builder.iota({count, count}, 1)), type.element);
  return ir::reshape(identity, ir::join({count}, type.shape));
}

/// The blocks of the Jacobian of output `which`: its pullback, mapped over a basis.
Values jacobian_row(ir::Builder& builder, const Differentiated& f, const transforms::Vjp& vjp,
                    Values arguments, std::size_t which) {
  const Type& output = f.output_types[which];
  const ir::Dim count = ir::element_count(output.shape);
  Mask mapped(arguments.size());
  for (std::size_t i = 0; i < f.output_types.size(); ++i) {
    if (!vjp.active_outputs[i]) continue;
    arguments.push_back(i == which ? basis_of(builder, output) : builder.zeros(f.output_types[i]));
    mapped.push_back(i == which);
  }
  const transforms::Batched pulled = transforms::vmap(vjp.backward, mapped, count);
  Values blocks = builder.inline_graph(pulled.graph, arguments);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Value rows =
        pulled.batched_outputs[i] ? blocks[i] : primitives::repeat_first(blocks[i], count);
    blocks[i] = ir::reshape(rows, ir::join(output.shape, f.input_types[i].shape));
  }
  return blocks;
}

/// Reverse mode in one graph: the outputs if asked for, and then what `pull` makes of the
/// residuals.
arrays run_both_ways(
    const Differentiated& f, bool with_outputs,
    const std::function<Values(ir::Builder&, const transforms::Vjp&, const Values&)>& pull) {
  const transforms::Vjp vjp = transforms::vjp(f.closure.graph, f.active);
  ir::Builder builder;
  builder.location = f.site.location;
  Values outputs = builder.inline_graph(vjp.forward, builder.parameters_like(vjp.forward));
  const Values derivatives = pull(builder, vjp, ir::drop_front(outputs, f.output_types.size()));
  outputs.resize(with_outputs ? f.output_types.size() : 0);
  arrays results = call_graph(builder.finish(ir::join(outputs, derivatives)), f.arguments, f.site);
  if (with_outputs) set_weakness(results, 0, f.closure.weak_outputs);
  return results;
}

}  // namespace

arrays flat_value_and_grad(const char* op, const flat_function& f, bool with_value) {
  const Differentiated traced(op, f, true);
  const std::vector<Type>& outputs = traced.output_types;
  if (outputs.size() != 1 || outputs[0].rank() != 0) {
    traced.site.fail<shape_error>(
        "the function must return a scalar, but returns {}; sum it, or use jacrev or vjp",
        outputs.size() == 1 ? "shape " + to_string(outputs[0].shape)
                            : fmt::format("{} arrays", outputs.size()));
  }
  if (!is_floating(outputs[0].element)) {
    traced.site.fail<dtype_error>("the function must return a float, but returns {}",
                                  outputs[0].element);
  }
  arrays results = run_both_ways(
      traced, with_value, [&](ir::Builder& builder, const transforms::Vjp& vjp, Values arguments) {
        if (vjp.active_outputs[0])
          arguments.push_back(builder.fill(Scalar(1).to(outputs[0].element)));
        return builder.inline_graph(vjp.backward, arguments);
      });
  set_weakness(results, with_value ? 1 : 0, weakness_of(f.inputs));
  return results;
}

arrays flat_jacrev(const flat_function& f, bool with_outputs) {
  const Differentiated traced("jacrev", f, true);
  for (const Type& type : traced.output_types) {
    if (is_complex(type.element)) {
      traced.site.fail<dtype_error>(
          "the function returns {}, which one pullback does not cover; return its real and "
          "imaginary parts",
          type.element);
    }
  }
  return run_both_ways(
      traced, with_outputs,
      [&](ir::Builder& builder, const transforms::Vjp& vjp, const Values& residuals) {
        Values blocks;
        for (std::size_t i = 0; i < traced.output_types.size(); ++i) {
          blocks = ir::join(std::move(blocks), jacobian_row(builder, traced, vjp, residuals, i));
        }
        return blocks;
      });
}

arrays flat_jvp(const flat_function& f, const arrays& tangents) {
  const Differentiated traced("jvp", f, false);
  const arrays directions = checked_directions(tangents, traced.input_types, traced.active_inputs,
                                               "tangent", traced.site);
  const transforms::Jvp jvp = transforms::jvp(traced.closure.graph, traced.active);
  ir::Builder builder;
  const Values all = builder.inline_graph(jvp.graph, builder.parameters_like(jvp.graph));
  const std::size_t count = traced.output_types.size();
  const Values outputs =
      ir::join(ir::drop_back(all, all.size() - count),
               with_zeros(builder, all.data() + count, jvp.active_outputs, traced.output_types));
  arrays results =
      call_graph(builder.finish(outputs), ir::join(traced.arguments, directions), traced.site);
  set_weakness(results, 0, ir::join(traced.closure.weak_outputs, traced.closure.weak_outputs));
  return results;
}

std::pair<arrays, flat_pullback> flat_vjp(const flat_function& f) {
  const Differentiated traced("vjp", f, false);
  const transforms::Vjp vjp = transforms::vjp(traced.closure.graph, traced.active);
  arrays outputs = call_graph(vjp.forward, traced.arguments, traced.site);
  const arrays residuals = ir::drop_front(outputs, traced.output_types.size());
  outputs.resize(traced.output_types.size());
  set_weakness(outputs, 0, traced.closure.weak_outputs);

  ir::Builder builder;
  const Values cotangents =
      builder.inline_graph(vjp.backward, builder.parameters_like(vjp.backward));
  const auto backward = std::make_shared<const Graph>(builder.finish(
      with_zeros(builder, cotangents.data(), traced.active_inputs, traced.input_types)));
  return {std::move(outputs), [backward, residuals, types = traced.output_types,
                               wanted = vjp.active_outputs](const arrays& given, here where) {
            const Site site{"vjp", where};
            return call_graph(
                *backward,
                ir::join(residuals, checked_directions(given, types, wanted, "cotangent", site)),
                site);
          }};
}

arrays flat_vmap(const flat_function& f, const std::vector<int>& input_axes, int output_axis) {
  const Site site{"vmap", f.where};
  if (f.inputs.empty())
    site.fail<shape_error>(
        "no array is mapped, so there is no size to map over; give some array argument an axis");
  const std::vector<Type> whole = types_of(f.inputs, site);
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
      site.fail<shape_error>(
          "the mapped axes must have one size, but that of {} is {} and that of {} is {}",
          f.paths()[0], whole[0].shape[axes[0]], f.paths()[i], shape[axes[i]]);
    }
    slices.push_back({element, ir::pick(shape, ir::other_axes({axes[i]}, whole[i].rank()))});
  }
  const ir::Dim size = whole[0].shape[axes[0]];
  const Closure closure =
      Trace::run(slices, Mask(slices.size()), Trace::Constants::as_outer, site, f.body);
  arrays hidden = closure.hidden_arguments(site);
  Mask mapped = ir::join(Mask(slices.size(), true), Mask(hidden.size()));
  if (closure.draws) {  // each element draws numbers of its own, as in a loop
    hidden.back() = random::split(hidden.back(), size.constant());
    mapped.back() = true;
  }
  const transforms::Batched batched = transforms::vmap(closure.graph, mapped, size);

  ir::Builder builder;
  builder.location = site.location;
  Values arguments;
  for (std::size_t i = 0; i < whole.size(); ++i)
    arguments.push_back(ir::move_axis(builder.parameter(whole[i]), axes[i], 0));
  for (const Type& type : types_of(hidden, site)) arguments.push_back(builder.parameter(type));
  Values outputs = builder.inline_graph(batched.graph, arguments);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Value rows =
        batched.batched_outputs[i] ? outputs[i] : primitives::repeat_first(outputs[i], size);
    require_rank(rows.rank(), site);
    outputs[i] = ir::move_axis(rows, 0, checked_axis(output_axis, rows.shape(), site));
  }
  return call_graph(builder.finish(outputs), ir::join(f.inputs, hidden), site);
}

void throw_axis_count(std::size_t axes, std::size_t arguments, here where) {
  Site{"vmap", where}.fail<shape_error>(
      "there are {} input axes for {} arguments; give an axis, or jit::none, for each", axes,
      arguments);
}

}  // namespace jit::detail
