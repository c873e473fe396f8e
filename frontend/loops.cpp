#include <algorithm>

#include <jit/jit.h>

#include "compiler/ir/region.h"
#include "frontend/call_graph.h"
#include "frontend/callable.h"
#include "frontend/composite.h"
#include "frontend/hidden_key.h"
#include "frontend/map_op.h"
#include "frontend/sizes.h"

namespace jit::detail {
namespace {

using namespace frontend;
using ir::Role;

/// The types that a loop carries. A weak first value takes the dtype that a step gives it, and the
/// step is then traced again.
class Carries {
 public:
  Carries(Arrays values, const path_list& paths, const Site& site)
      : first(std::move(values)), paths_(paths), site_(site) {}

  /// Gives the first of `next` the carries' types. False if those have to change instead.
  bool conform(Arrays& next) {
    for (std::size_t i = 0; i < first.size(); ++i) {
      const Argument now(first[i], site_);
      const Argument then(next[i], site_);
      const int rise = kind_rank(then.element()) - kind_rank(now.element());
      if (now.is_weak() && then.rank() == 0 && rise >= (then.is_weak() ? 1 : 0))
        wanted_.push_back({i, then.element(), then.is_weak()});
    }
    if (!wanted_.empty()) return false;
    for (std::size_t i = 0; i < first.size(); ++i)
      next[i] = conformed(i, {first[i], site_}, {next[i], site_});
    return true;
  }

  /// Changes the first values as `conform` found that they must. False if there was no need.
  bool adapt() {
    for (const auto [i, type, is_weak] : wanted_)
      first[i] = Access::with_weakness(converted(site_, {first[i], site_}, type, {}), is_weak);
    return !std::exchange(wanted_, {}).empty();
  }

  /// Takes a step that has run on the host: the first of `next` become the carries.
  void advance(Arrays& next) {
    while (!conform(next)) adapt();
    first = ir::take_front(next, first.size());
  }

  Arrays first;

 private:
  struct Change {
    std::size_t carry;
    dtype type;
    bool is_weak;
  };

  [[nodiscard]] array conformed(std::size_t i, const Argument& now, const Argument& then) const {
    if (now.shape() != then.shape()) {
      require_sizes(
          site_, same(now.shape(), then.shape()),
          "{} has shape {} before a step and {} after it; a carry must keep its shape, so "
          "start it with the full one",
          paths_()[i], now.shape(), then.shape());
    }
    const bool fits = then.is_weak() ? kind_rank(then.element()) <= kind_rank(now.element())
                                     : then.element() == now.element();
    if (!fits) {
      site_.fail<dtype_error>(
          "{} holds {} before a step and {} after it; a carry must keep its dtype, so convert one "
          "with astype",
          paths_()[i], now.element(), then.element());
    }
    return Access::with_weakness(converted(site_, then, now.element(), now.shape()), now.is_weak());
  }

  const path_list& paths_;
  const Site& site_;
  std::vector<Change> wanted_;
};

/// A loop, as the front end puts one together.
struct Loop {
  ir::Op op;
  Carries carries;
  /// The types of the rows that a step takes after its carries.
  std::vector<ir::Type> rows{};
  ir::Mask weak_rows{};
  /// What a step gives before its carries, made from them: whether a while loop goes on.
  flat_body leading = nullptr;

  /// Traces a step. Like a variable that it writes, the hidden key is one more carry.
  Closure trace_step(const flat_body& body, const Site& site) {
    const auto step = [&](const Arrays& x) {
      Arrays next = body(leading ? ir::drop_front(x, 1) : x);
      if (!carries.conform(next)) return next;
      if (leading) next = ir::join(leading(next), next);
      if (Trace::current()->draws()) next.push_back(next_hidden_key(site));
      return next;
    };
    for (;;) {
      const std::vector<ir::Type> types = ir::join(
          std::vector<ir::Type>(leading ? 1 : 0, {bool_, {}}), types_of(carries.first, site));
      const ir::Mask weak = ir::join(ir::Mask(leading ? 1 : 0), weakness_of(carries.first));
      Closure closure = Trace::run(ir::join(types, rows), ir::join(weak, weak_rows),
                                   Trace::Kind::body, site, step);
      if (!carries.adapt()) return closure;
    }
  }

  /// Appends the loop, and returns the last carries and the stacked outputs.
  Arrays add(Trace& trace, const flat_body& body, const Arrays& xs, ir::Region region,
             const Site& site) {
    const Closure step = trace_step(body, site);
    const Context& context = step.context;
    ir::Values operands;
    const auto pass = [&](const Arrays& values, Role role) {
      trace.builder().location = site.location;
      for (const array& x : values) operands.push_back(trace.value_of(x, site));
      region.operands.resize(operands.size(), role);
    };
    if (leading) pass(leading(carries.first), Role::carried);
    pass(carries.first, Role::carried);
    region.results = region.operands;
    pass(xs, Role::stacked);
    pass(context.captures, Role::whole);
    if (context.draws) pass({next_hidden_key(site)}, Role::carried);
    for (const Variable& variable : context.reads)
      pass({read_variable(variable, site)},
           std::ranges::count(context.writes, variable) > 0 ? Role::carried : Role::whole);

    const std::size_t own = step.weak_outputs.size() - (context.draws ? 1 : 0);
    region.results.resize(own, Role::stacked);
    region.results.resize(step.graph.outputs.size(), Role::carried);
    region.bodies = {with_opening_assignments(step.graph, context)};
    Arrays results = trace.take_outputs(
        context, ir::add_region(trace.builder(), op, operands, std::move(region)), site);
    results = ir::drop_front(ir::take_front(results, own), leading ? 1 : 0);
    set_weakness(results, weakness_of(carries.first));
    return results;
  }
};

ir::Dim scan_length(const flat_function& step, std::size_t carries, const std::optional<dim>& given,
                    const Site& site) {
  std::optional<ir::Dim> length;
  if (given) {
    length = to_dim(*given);
    require_sizes(site, at_most(0, *length), "the length cannot be {}", *length);
  }
  for (std::size_t i = carries; i < step.inputs.size(); ++i) {
    const ir::Shape shape = type_of(step.inputs[i], site).shape;
    if (shape.empty())
      site.fail<shape_error>("{} is a scalar, and so has no axis to loop over; capture it instead",
                             step.paths()[i]);
    if (length && shape[0] != *length) {
      require_sizes(
          site, same(shape[0], *length),
          "the arrays to loop over must have one length, but that of {} is {} and that of {} is {}",
          step.paths()[carries], *length, step.paths()[i], shape[0]);
    }
    if (!length) length = shape[0];
  }
  if (!length)
    site.fail<shape_error>("there is no array to loop over; pass one, or jit::none and a length");
  return *length;
}

Arrays scan_on_host(const flat_function& step, std::size_t count, std::int64_t length,
                    bool backwards, const Site& site) {
  Carries carries(ir::take_front(step.inputs, count), step.paths, site);
  std::vector<Arrays> rows;
  for (std::int64_t n = 0; n < length; ++n) {
    const std::int64_t i = backwards ? length - 1 - n : n;
    Arrays values = carries.first;
    for (const array& x : ir::drop_front(step.inputs, count)) values.push_back(x(i));
    values = step.body(values);
    carries.advance(values);
    rows.resize(values.size() - count, Arrays(n == 0 ? length : 0));
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k][i] = values[count + k];
  }
  Arrays results = carries.first;
  for (const Arrays& parts : rows) results.push_back(stack(parts));
  return results;
}

array as_predicate(const array& x, const Site& site) {
  const Composite call(site);
  if (type_of(x, site).shape != ir::Shape(x.ndim(), 1))
    site.fail<shape_error>(
        "the condition must be one number, not shape {}; reduce it with any or all", x.shape());
  return converted(site, {x.reshape({}), site}, bool_, {});
}

Arrays while_loop(const std::function<array(const Arrays&)>& keep_going, const flat_function& step,
                  const Site& site) {
  if (runs_on_host()) {
    Carries carries(step.inputs, step.paths, site);
    while (as_predicate(keep_going(carries.first), site).item<bool>()) {
      Arrays next = step.body(carries.first);
      carries.advance(next);
    }
    return carries.first;
  }
  return in_a_trace(site, [&](Trace& trace) {
    Loop loop{ir::Op::while_loop, {step.inputs, step.paths, site}};
    loop.leading = [&](const Arrays& carries) {
      return Arrays{as_predicate(keep_going(carries), site)};
    };
    return loop.add(trace, step.body, {}, {}, site);
  });
}

/// A bound of a `fori_loop`, as a weak int64.
array bound_of(const operand& given, const Site& site) {
  const Argument bound(given, site);
  if (bound.rank() != 0)
    site.fail<shape_error>("a bound must be one number, not shape {}", to_string(bound.shape()));
  if (!is_integer(bound.element()))
    site.fail<dtype_error>("a bound must be an integer, not {}; convert it with astype",
                           bound.element());
  const array held = bound.to_array();
  return Access::tensor_of(held) ? array(held.item<std::int64_t>())
                                 : Access::with_weakness(converted(site, bound, int64, {}), true);
}

}  // namespace

arrays flat_scan(const char* op, const flat_function& step, std::size_t carries,
                 const std::optional<dim>& length, bool backwards) {
  const Site site{op, step.where};
  const ir::Dim steps = scan_length(step, carries, length, site);
  if (runs_on_host() && steps != 0)
    return scan_on_host(step, carries, steps.constant(), backwards, site);
  return in_a_trace(site, [&](Trace& trace) {
    Arrays xs = ir::drop_front(step.inputs, carries);
    for (array& x : xs) x = with_size(site, x, 0, steps);
    Loop loop{ir::Op::scan,
              {ir::take_front(step.inputs, carries), step.paths, site},
              {},
              ir::Mask(xs.size())};
    for (const ir::Type& type : types_of(xs, site))
      loop.rows.push_back(ir::in_body(type, Role::stacked));
    Arrays results = loop.add(trace, step.body, xs,
                              {.bodies = {}, .length = steps, .is_reversed = backwards}, site);
    for (const array& result : results) require_rank(result.ndim(), site);
    return results;
  });
}

arrays flat_while(const std::function<array(const arrays&)>& keep_going,
                  const flat_function& step) {
  return while_loop(keep_going, step, {"while_loop", step.where});
}

arrays flat_fori(const operand& lower, const operand& upper, const flat_function& step) {
  const Site site{"fori_loop", step.where};
  const array first = bound_of(lower, site);
  const array end = bound_of(upper, site);
  const std::optional<ir::Dim> start = as_size(first, site);
  const std::optional<ir::Dim> stop = as_size(end, site);
  if (!start || !stop || runs_on_host()) {
    flat_function counting = step;
    counting.inputs.push_back(first);
    counting.body = [&](const Arrays& x) {
      return ir::join(step.body(x), {add({x.back(), step.where}, 1)});
    };
    return ir::drop_back(
        while_loop([&](const Arrays& x) { return less({x.back(), step.where}, end); }, counting,
                   site),
        1);
  }
  const ir::Dim steps = ir::max(*stop - *start, 0);
  return in_a_trace(site, [&](Trace& trace) {
    Loop loop{ir::Op::scan, {step.inputs, step.paths, site}, {{int64, {}}}, {true}};
    const auto body = [&](Arrays x) {
      if (start != 0) x.back() = add({x.back(), step.where}, users_dim(*start));
      return step.body(x);
    };
    return loop.add(trace, body, {trace.wrap(trace.builder().iota({steps}, 0))},
                    {.bodies = {}, .length = steps}, site);
  });
}

}  // namespace jit::detail
