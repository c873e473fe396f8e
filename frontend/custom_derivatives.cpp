#include <jit/custom_derivatives.h>

#include "frontend/call_graph.h"
#include "frontend/derivatives.h"
#include "frontend/map_op.h"
#include "frontend/numpy/any_size.h"
#include "frontend/recording.h"
#include "frontend/region_operands.h"

namespace jit::detail {
namespace {

using namespace frontend;
using ir::Type;
using ir::Values;

/// A rule that calls its own function would be traced for ever, so rules stop at this depth.
constexpr int highest_order = 4;
constinit thread_local int rules_being_traced = 0;

bool can_be_differentiated() {
  return Trace::current() != nullptr || Recording::current() != nullptr;
}

/// Puts together a region of a function and its rules.
class CustomRegion {
 public:
  CustomRegion(Trace& trace, const flat_function& f, const Site& site)
      : inputs(types_of(f.inputs, site)),
        trace_(trace),
        f_(f),
        site_(site),
        operands_(trace, f.inputs, site) {
    outputs = add_body(true, {}, f.body);
  }

  /// Traces a rule, unless it is of too high an order. It takes the inputs if `takes_inputs`, and
  /// then values of the `extra` types. Returns the types of what it gives.
  std::vector<Type> add_rule(bool takes_inputs, const std::vector<Type>& extra,
                             const flat_body& rule) {
    if (rules_being_traced == highest_order) return {};
    const std::unique_ptr<int, decltype([](int* depth) { --*depth; })> deeper(
        &++rules_being_traced);
    return add_body(takes_inputs, extra, rule);
  }

  /// Checks that `values` start with what the function gives.
  void require_outputs(Arrays& values, std::string_view whose) const {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Argument given(values[i], site_);
      if (given.is_weak() && outputs[i].rank() == 0) {
        values[i] = converted(site_, given, outputs[i].element, {});
        continue;
      }
      if (given.shape() != outputs[i].shape) {
        require_sizes(site_, same(given.shape(), outputs[i].shape),
                      "{} {} has shape {}, and the function's {}", whose, f_.result_paths()[i],
                      given.shape(), outputs[i].shape);
      }
      if (given.element() != outputs[i].element) {
        site_.fail<dtype_error>("{} {} holds {}, and the function's {}", whose,
                                f_.result_paths()[i], given.element(), outputs[i].element);
      }
      values[i] = with_shape(site_, values[i], outputs[i].shape);
    }
  }

  Arrays finish(ir::Op op) {
    ir::Region region{.bodies = {}, .arguments = inputs.size()};
    for (const Body& body : bodies_) {
      const auto build = [&](ir::Builder& builder, const Values& x) {
        const Values own = ir::take_front(ir::drop_front(x, body.extra.size()),
                                          body.takes_inputs ? inputs.size() : 0);
        return builder.inline_graph(body.closure.graph,
                                    ir::join(ir::join(own, ir::take_front(x, body.extra.size())),
                                             operands_.arguments_for(body.closure.context, x)));
      };
      region.bodies.push_back(ir::build_graph(
          ir::join(body.extra, ir::types_of(operands_.values())), site_.location, build));
    }
    trace_.builder().location = site_.location;
    Arrays results = trace_.take_outputs(
        {}, ir::add_region(trace_.builder(), op, operands_.values(), std::move(region)), site_);
    set_weakness(results, bodies_.front().closure.weak_outputs);
    return results;
  }

  const std::vector<Type> inputs;
  std::vector<Type> outputs;

 private:
  struct Body {
    Closure closure;
    bool takes_inputs;
    std::vector<Type> extra;
  };

  std::vector<Type> add_body(bool takes_inputs, const std::vector<Type>& extra,
                             const flat_body& body) {
    const std::size_t count = takes_inputs ? inputs.size() : 0;
    Closure closure =
        Trace::run(ir::join(ir::take_front(inputs, count), extra),
                   ir::join(ir::take_front(weakness_of(f_.inputs), count), ir::Mask(extra.size())),
                   Trace::Kind::body, site_, body);
    if (!closure.context.writes.empty())
      site_.fail<trace_error>(
          "it or its rule writes to a variable, which would happen or not as it is differentiated; "
          "write outside it");
    operands_.add(closure.context);
    const ir::Graph& graph =
        bodies_.emplace_back(Body{std::move(closure), takes_inputs, extra}).closure.graph;
    return graph.types(graph.outputs);
  }

  Trace& trace_;
  const flat_function& f_;
  const Site& site_;
  RegionOperands operands_;
  std::vector<Body> bodies_;
};

void require_count(const Arrays& given, std::size_t wanted, std::string_view whose,
                   const Site& site) {
  if (given.size() != wanted)
    site.fail<shape_error>("{} gives {} arrays, where {} are needed", whose, given.size(), wanted);
}

/// A rule may give a plain number for a whole derivative, such as 0.
array derivative_of(const array& given, const Type& type, const std::string& name,
                    const Site& site) {
  const bool is_number = Access::is_weak(given) || !is_inexact(type.element);
  if (!is_number) return checked_direction(given, type, name, site);
  return converted(site, is_inexact(type.element) ? Argument(given, site) : Argument(Scalar(0)),
                   type.element, type.shape);
}

}  // namespace

arrays flat_checkpoint(const flat_function& f) {
  if (!can_be_differentiated()) return f.body(f.inputs);
  const Site site{"checkpoint", f.where};
  return in_a_trace(site, [&](Trace& trace) {
    const Closure closure = Trace::run({}, {}, Trace::Kind::body, site,
                                       [&](const Arrays&) { return f.body(f.inputs); });
    Arrays results = add_alternatives(trace, ir::Op::checkpoint, {}, {closure}, site);
    set_weakness(results, closure.weak_outputs);
    return results;
  });
}

arrays flat_custom_jvp(const flat_function& f, const flat_body& rule) {
  if (!can_be_differentiated()) return f.body(f.inputs);
  const Site site{"custom_jvp", f.where};
  return in_a_trace(site, [&](Trace& trace) {
    CustomRegion region(trace, f, site);
    region.add_rule(true, region.inputs, [&](const Arrays& x) {
      Arrays both = rule(x);
      const std::size_t count = region.outputs.size();
      require_count(both, 2 * count, "the rule", site);
      region.require_outputs(both, "the rule's");
      const auto paths = f.result_paths();
      for (std::size_t i = 0; i < count; ++i)
        both[count + i] =
            derivative_of(both[count + i], region.outputs[i], "the tangent of " + paths[i], site);
      return both;
    });
    return region.finish(ir::Op::custom_jvp);
  });
}

arrays flat_custom_vjp(const flat_function& f, const flat_body& forward,
                       const flat_body& backward) {
  if (!can_be_differentiated()) return f.body(f.inputs);
  const Site site{"custom_vjp", f.where};
  return in_a_trace(site, [&](Trace& trace) {
    CustomRegion region(trace, f, site);
    ir::Mask weak_saved;
    const std::vector<Type> given = region.add_rule(true, {}, [&](const Arrays& x) {
      Arrays both = forward(x);
      if (both.size() < region.outputs.size())
        require_count(both, region.outputs.size(), "forward", site);
      region.require_outputs(both, "forward's");
      weak_saved = weakness_of(both);
      return both;
    });
    region.add_rule(false, given, [&](Arrays x) {
      set_weakness(x, weak_saved);
      Arrays cotangents = backward(x);
      require_count(cotangents, region.inputs.size(), "backward", site);
      const auto paths = f.paths();
      for (std::size_t i = 0; i < cotangents.size(); ++i)
        cotangents[i] =
            derivative_of(cotangents[i], region.inputs[i], "the cotangent of " + paths[i], site);
      return cotangents;
    });
    return region.finish(ir::Op::custom_vjp);
  });
}

}  // namespace jit::detail
