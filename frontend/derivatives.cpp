#include "frontend/derivatives.h"

#include <algorithm>

#include "compiler/ir/region.h"
#include "compiler/ir/structure.h"
#include "compiler/passes/dead_code.h"
#include "compiler/transforms/vjp.h"
#include "compiler/transforms/vmap.h"
#include "frontend/call_graph.h"
#include "frontend/map_op.h"
#include "frontend/placement.h"
#include "frontend/sizes.h"

namespace jit::frontend {
namespace {

using ir::Builder;
using ir::Dim;
using ir::Graph;
using ir::Mask;
using ir::Shape;
using ir::Type;
using ir::Value;
using ir::Values;

Mask active_inputs(const Differentiable& f) {
  Mask active;
  for (const Type& type : f.input_types()) active.push_back(is_inexact(type.element));
  return active;
}

Mask active_parameters(const Differentiable& f) {
  Mask active = active_inputs(f);
  active.resize(f.closure.graph.parameters.size());
  return active;
}

/// Reverse mode for the first `count` outputs.
transforms::Vjp vjp_of(const Differentiable& f, std::size_t count) {
  Mask auxiliary(count);
  auxiliary.resize(f.closure.graph.outputs.size(), true);
  return transforms::vjp(f.closure.graph, active_parameters(f), auxiliary, f.saved);
}

/// Given `f`'s parameters, after any of its own, makes all of `f`'s outputs and then derivatives.
using Derivation = std::function<Values(Builder&, const Values&)>;

/// Its outputs are `f`'s if they are wanted and not known, the derivatives, and last `f`'s writes.
Graph derived_graph(const Differentiable& f, const Arrays& extra, bool with_outputs,
                    const Site& site, const Derivation& derive) {
  const Graph& graph = f.closure.graph;
  const std::size_t own = f.closure.weak_outputs.size();
  return ir::build_graph(
      ir::join(types_of(extra, site), graph.types(graph.parameters)), site.location,
      [&](Builder& builder, const Values& x) {
        const Values values = derive(builder, x);
        const Values outputs = ir::take_front(values, graph.outputs.size());
        return ir::join(ir::join(ir::take_front(outputs, with_outputs && !f.outputs ? own : 0),
                                 ir::drop_front(values, outputs.size())),
                        ir::drop_front(outputs, own));
      });
}

/// Runs a derivation. If it has a `name`, then for an eager tape it is made once for each structure
/// of `f`, since making it takes longer than running a small model does.
Arrays run(const Differentiable& f, const Arrays& extra, bool with_outputs, const Site& site,
           std::string_view name, const Derivation& derive) {
  const Arrays arguments = ir::join(extra, f.arguments);
  Arrays results;
  if (name.empty() || Trace::current() != nullptr) {
    results = call_graph(derived_graph(f, extra, with_outputs, site, derive), arguments, site,
                         f.closure.context);
  } else {
    struct Derived {
      Graph graph;
      PerDevice<runtime::Pin<runtime::Executable>> code{};
    };
    constexpr std::size_t most_structures = 256;
    static auto& cache = *new runtime::Cache<std::unique_ptr<Derived>>(most_structures);
    detail::key key;
    key.add_text(name);
    key.add((f.input_count << 1) | (settings.checks_nans() ? 1 : 0));
    ir::add_structure(key, f.closure.graph, true);
    for (const auto& [node, parameter] : f.saved) key.add((std::int64_t{node} << 32) | parameter);
    const auto entry = cache.get(key, [&] {
      return std::make_unique<Derived>(
          passes::remove_dead_code(derived_graph(f, extra, with_outputs, site, derive)));
    });
    const Derived& derived = **entry;
    results = call_graph(derived.graph, arguments, site, {}, [&]() -> const runtime::Executable& {
      return *derived.code.get([&] { return executable_for(derived.graph, {}, site); });
    });
  }
  if (!with_outputs) return results;
  if (f.outputs) return ir::join(*f.outputs, results);
  set_weakness(results, f.closure.weak_outputs);
  return results;
}

/// `run`, for derivatives that take the inputs in turn. Each goes to its input's device, since an
/// eager tape may have followed that to another.
Arrays run_by_input(const Differentiable& f, bool with_outputs, const Site& site,
                    std::string_view name, const Derivation& derive) {
  Arrays results = run(f, {}, with_outputs, site, name, derive);
  if (settings.device || !runtime::gpus_are_in_use) return results;
  const std::size_t first = with_outputs ? f.closure.weak_outputs.size() : 0;
  for (std::size_t i = first; i < results.size(); ++i) {
    if (const Tensor& input = Access::tensor_of(f.arguments[(i - first) % f.input_count]))
      results[i] = moved_to(results[i], input.place());
  }
  return results;
}

/// The forward half of reverse mode, and then what `pull` makes of the residuals.
Values both_ways(Builder& builder, const transforms::Vjp& vjp, const Values& x,
                 const std::function<Values(Values)>& pull) {
  const Values forward = builder.inline_graph(vjp.forward, x);
  const std::size_t count = vjp.active_outputs.size();
  return ir::join(ir::take_front(forward, count), pull(ir::drop_front(forward, count)));
}

/// `rows` rows of an identity matrix, from column `first` on, each shaped like `type`.
Value basis_of(Builder& builder, const Type& type, const Dim& rows, const Dim& first = 0) {
  const Shape matrix{rows, ir::element_count(type.shape)};
  const Value column =
      builder.iota(matrix, 1) + ir::broadcast(builder.dimension(first), matrix, {});
  const Value ones = ir::convert(ir::equal(builder.iota(matrix, 0), column), type.element);
  return ir::reshape(ones, ir::join({rows}, type.shape));
}

/// The blocks of the Jacobian of output `which`: its pullback, mapped over a basis. With `by_rows`,
/// one pass serves every row of the output at once.
Values jacobian_row(Builder& builder, const Differentiable& f, const transforms::Vjp& vjp,
                    Values arguments, std::size_t which, bool by_rows) {
  const std::vector<Type> outputs = f.output_types();
  const Type& output = outputs[which];
  const Type unit{output.element, ir::drop_front(output.shape, by_rows ? 1 : 0)};
  const Dim count = ir::element_count(unit.shape);
  Mask mapped(arguments.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!vjp.active_outputs[i]) continue;
    mapped.push_back(i == which);
    const ir::Axes axes = ir::other_axes(by_rows ? ir::Axes{1} : ir::Axes(), output.rank() + 1);
    arguments.push_back(i == which ? ir::broadcast(basis_of(builder, unit, count),
                                                   ir::join({count}, output.shape), axes)
                                   : builder.zeros(outputs[i]));
  }
  Values blocks = builder.inline_graph(
      transforms::vmap(vjp.backward, mapped, count, Mask(f.input_count, true)).graph, arguments);
  for (Value& block : blocks) {
    const Shape shape = ir::join(output.shape, ir::drop_front(block.shape(), by_rows ? 2 : 1));
    block = refitted(by_rows ? ir::move_axis(block, 0, 1) : block, shape);
  }
  return blocks;
}

/// The jvp, with a tangent for each inexact output of the function's own.
transforms::Jvp jvp_of(const Differentiable& f) {
  Mask forced;
  for (const Type& type : f.output_types()) forced.push_back(is_inexact(type.element));
  forced.resize(f.closure.graph.outputs.size());
  return transforms::jvp(f.closure.graph, active_parameters(f), forced, f.saved);
}

/// The jvp, mapped over a basis of all the inputs together.
Arrays forward_jacobian(const Differentiable& f, bool with_outputs, const Site& site) {
  const std::vector<Type> inputs = f.input_types();
  const std::vector<Type> outputs = f.output_types();
  Shape starts{0};
  for (const Type& input : inputs) starts.push_back(starts.back() + ir::element_count(input.shape));

  return run_by_input(f, with_outputs, site, "columns", [&](Builder& builder, Values x) {
    const transforms::Jvp jvp = jvp_of(f);
    const std::size_t count = jvp.active_outputs.size();
    const Mask mapped = ir::join(Mask(x.size()), Mask(inputs.size(), true));
    // Effects are to happen once, and not for each column.
    const bool runs_apart = std::ranges::any_of(f.closure.graph.nodes, ir::has_effects);
    Values results = runs_apart ? builder.inline_graph(f.closure.graph, x) : Values();
    for (std::size_t i = 0; i < inputs.size(); ++i)
      x.push_back(basis_of(builder, inputs[i], starts.back(), starts[i]));
    const Mask forced = ir::join(Mask(count), Mask(jvp.graph.outputs.size() - count, true));
    const Values both = builder.inline_graph(
        transforms::vmap(ir::without_effects(jvp.graph), mapped, starts.back(), forced).graph, x);
    const Values tangents = ir::spread_over(ir::drop_front(both, count), jvp.active_outputs);

    if (!runs_apart) results = ir::take_front(both, count);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const Shape shape = ir::join(outputs[k].shape, inputs[i].shape);
        if (!tangents[k]) {
          results.push_back(builder.zeros({inputs[i].element, shape}));
          continue;
        }
        const Value rows = ir::slice_axis(tangents[k], 0, starts[i], starts[i + 1] - starts[i]);
        results.push_back(ir::reshape(ir::move_axis(rows, 0, outputs[k].rank()), shape));
      }
    }
    return results;
  });
}

Arrays checked_directions(Arrays given, const std::vector<Type>& types, std::string_view what,
                          const Site& site) {
  for (std::size_t i = 0; i < given.size(); ++i)
    given[i] = checked_direction(given[i], types[i], fmt::format("{} {}", what, i), site);
  return given;
}

}  // namespace

std::vector<Type> Differentiable::input_types() const {
  return closure.graph.types(ir::take_front(closure.graph.parameters, input_count));
}

std::vector<Type> Differentiable::output_types() const {
  return closure.graph.types(ir::take_front(closure.graph.outputs, closure.weak_outputs.size()));
}

void require_inexact(dtype type, const std::function<std::string()>& path, const Site& site) {
  if (is_inexact(type)) return;
  site.fail<dtype_error>(
      "{} holds {}, and only floats and complex numbers have derivatives; convert it with astype, "
      "or choose another argument",
      path(), type);
}

void require_scalar(const Type& type, const std::function<std::string()>& path, const Site& site) {
  if (type.rank() != 0)
    site.fail<shape_error>(
        "{} must be a scalar, but has shape {}; sum it, or take a Jacobian with jacrev", path(),
        to_string(type.shape));
  if (!is_floating(type.element))
    site.fail<dtype_error>("{} must be a float, but holds {}", path(), type.element);
}

array checked_direction(const array& given, const Type& type, const std::string& name,
                        const Site& site) {
  const Argument direction(given, site);
  require_sizes(site, same(direction.shape(), type.shape),
                "{} has shape {}, but must have its value's, {}", name, direction.shape(),
                type.shape);
  if (!is_inexact(type.element))
    return converted(site, Argument(Scalar(0).to(type.element)), type.element, type.shape);
  if (!direction.is_weak() && direction.element() != type.element) {
    site.fail<dtype_error>(
        "{} holds {}, but must hold what its value does, {}; convert it with astype", name,
        direction.element(), type.element);
  }
  return converted(site, direction, type.element, type.shape);
}

Arrays gradient(const Differentiable& f, bool with_outputs, const Site& site) {
  return run_by_input(f, with_outputs, site, "gradient", [&](Builder& builder, const Values& x) {
    const transforms::Vjp vjp = vjp_of(f, 1);
    return both_ways(builder, vjp, x, [&](Values arguments) {
      if (vjp.active_outputs[0])
        arguments.push_back(builder.fill(Scalar(1).to(f.output_types()[0].element)));
      return builder.inline_graph(vjp.backward, arguments);
    });
  });
}

Arrays jacobian(const Differentiable& f, Mode mode, bool with_outputs, const Site& site) {
  for (const Type& type : mode == Mode::forward ? f.input_types() : f.output_types()) {
    if (!is_complex(type.element)) continue;
    site.fail<dtype_error>(
        fmt::runtime(mode == Mode::forward ? "the function takes {}, which one tangent does not "
                                             "cover; pass its real and imaginary parts"
                                           : "the function returns {}, which one pullback does not "
                                             "cover; return its real and imaginary parts"),
        type.element);
  }
  if (mode == Mode::forward) return forward_jacobian(f, with_outputs, site);
  const std::size_t count = f.output_types().size();
  const bool by_rows = mode == Mode::reverse_by_rows;
  return run_by_input(f, with_outputs, site, by_rows ? "rows of each row" : "rows",
                      [&](Builder& builder, const Values& x) {
                        const transforms::Vjp vjp = vjp_of(f, count);
                        return both_ways(builder, vjp, x, [&](const Values& residuals) {
                          Values blocks;
                          for (std::size_t i = 0; i < count; ++i)
                            blocks = ir::join(std::move(blocks),
                                              jacobian_row(builder, f, vjp, residuals, i, by_rows));
                          return blocks;
                        });
                      });
}

Arrays push_forward(const Differentiable& f, const Arrays& tangents, const Site& site) {
  const Arrays directions =
      ir::filter(checked_directions(tangents, f.input_types(), "tangent", site), active_inputs(f));
  const std::vector<Type> outputs = f.output_types();
  Arrays results =
      run(f, directions, true, site, "tangents", [&](Builder& builder, const Values& x) {
        const transforms::Jvp jvp = jvp_of(f);
        const Values both = builder.inline_graph(
            jvp.graph,
            ir::join(ir::drop_front(x, directions.size()), ir::take_front(x, directions.size())));
        const std::size_t count = jvp.active_outputs.size();
        const Values pushed = ir::spread_over(ir::drop_front(both, count), jvp.active_outputs);
        return ir::join(ir::take_front(both, count),
                        ir::or_zeros(builder, ir::take_front(pushed, outputs.size()), outputs));
      });
  set_weakness(std::span(results).last(outputs.size()), f.closure.weak_outputs);
  return results;
}

std::pair<Arrays, detail::flat_pullback> pull_back(const Differentiable& f, const Site& site) {
  const std::vector<Type> types = f.output_types();
  const transforms::Vjp vjp = vjp_of(f, types.size());
  const Arrays forward = run(f, {}, true, site, {}, [&](Builder& builder, const Values& x) {
    return builder.inline_graph(vjp.forward, x);
  });
  const auto backward = std::make_shared<const Graph>(ir::build_graph(
      vjp.backward.types(vjp.backward.parameters), {}, [&](Builder& builder, const Values& x) {
        return ir::or_zeros(
            builder, ir::spread_over(builder.inline_graph(vjp.backward, x), active_inputs(f)),
            f.input_types());
      }));
  return {ir::take_front(forward, types.size()),
          [backward, types, residuals = ir::drop_front(forward, types.size()),
           wanted = ir::take_front(vjp.active_outputs, types.size())](const Arrays& given,
                                                                      detail::here where) {
            const Site caller{"vjp", where};
            const Arrays cotangents = checked_directions(given, types, "cotangent", caller);
            return call_graph(*backward, ir::join(residuals, ir::filter(cotangents, wanted)),
                              caller);
          }};
}

}  // namespace jit::frontend
