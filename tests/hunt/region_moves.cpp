// Loops, branches and custom derivatives. The other regions come from transforming these.
#include "tests/hunt/grower.h"

namespace tests::hunt {
namespace {

using ir::Role;

constexpr int deepest = 2;

/// `x`, and perhaps more.
Values some_values(Grower& g, Value x) {
  Values values = {x};
  while (values.size() < 3 && g.random.one_in(2)) values.push_back(g.any_value());
  return values;
}

/// Grows a body, and gives values of the types of `like`. Some are passed on, or change places.
Values next_values(Grower& g, const Values& like) {
  Values next;
  for (const Value& value : like) {
    if (g.random.one_in(6)) {
      next.push_back(Grower::fitted(g.random.pick(like), value.type()));
      continue;
    }
    g.offer(value);
    g.grow(1 + g.random.below(3));
    next.push_back(Grower::fitted(g.last(), value.type()));
  }
  return next;
}

/// Over the rows of `x`, or over the numbers of its own steps.
Value scanned(Grower& g, Value x) {
  if (g.depth() == deepest) return x;
  const bool is_counted = g.random.one_in(2);
  const Dim steps = is_counted ? Dim(g.random.pick<int>({0, 1, 2, 3, 3, 5})) : x.shape()[0];
  const Shape row = ir::drop_front(x.shape(), 1);
  const Values carries = is_counted           ? some_values(g, x)
                         : g.random.one_in(4) ? Values{}
                                              : Values{g.partner({x.element(), row})};
  const Values operands = ir::join(carries, {is_counted ? g.builder.iota({steps}, 0) : x});
  const ir::Roles roles = ir::join(ir::Roles(carries.size(), Role::carried), {Role::stacked});
  const Body body =
      g.body(ir::in_body(operands, roles), g.value_of(steps), [](Grower& inner, const Values& in) {
        const Values next = next_values(inner, ir::drop_back(in, 1));
        inner.offer(in.back());
        inner.grow(inner.random.below(3));
        return ir::join(next, {inner.random.one_in(2) ? inner.any_value() : inner.last()});
      });
  const Values results =
      g.add_region(Op::scan, operands, {{}, roles, roles, steps, g.random.one_in(3)}, {body});
  return g.random.one_in(2) ? results.front() : results.back();
}

/// A count ends it, if its own data does not do so sooner.
Value repeated(Grower& g, Value x) {
  if (g.depth() == deepest) return x;
  const Value count = g.input({int64, {}}) & 3;
  const Values operands = ir::join({less(0, count), count}, some_values(g, x));
  const ir::Roles roles(operands.size(), Role::carried);
  const Body body = g.body(types_of(operands), 3, [](Grower& inner, const Values& in) {
    const Values next = next_values(inner, ir::drop_front(in, 2));
    Value goes_on = less(1, in[1]);
    if (inner.random.one_in(3)) goes_on = goes_on & any(less(next[0], inner.partner(next[0])));
    return ir::join({goes_on, in[1] - 1}, next);
  });
  return g.add_region(Op::while_loop, operands, {{}, roles, roles}, {body})[2];
}

Value branched(Grower& g, Value x) {
  if (g.depth() == deepest) return x;
  const Value which =
      g.random.one_in(2) ? g.partner({int64, {}}) : convert(g.partner({bool_, {}}), int64);
  const Values operands = ir::join({which}, some_values(g, x));
  std::vector<Body> bodies(2 + g.random.below(2));
  for (Body& body : bodies) {
    body = g.body(types_of(operands), 1, [](Grower& inner, const Values& in) {
      return next_values(inner, ir::drop_front(in, 1));
    });
  }
  return g.add_region(Op::cond, operands, {}, bodies)[0];
}

/// No pass can know that the branch which prints is never taken.
Value printed(Grower& g, Value x) {
  const Value number = g.input({int64, {}});
  const Values operands = {(number * number + number + 1) & 1, x};
  const auto branch = [&](bool prints) {
    return g.body(types_of(operands), 1, [&](Grower& inner, const Values& in) {
      if (prints) inner.builder.add(Op::print, {in[0]}, ir::Message{{"", ""}, {{"", int64, {}}}});
      return Values{arithmetic(inner, in[1])};
    });
  };
  return g.add_region(Op::cond, operands, {}, {branch(true), branch(false)})[0];
}

Value checkpointed(Grower& g, Value x) {
  if (g.depth() == deepest) return x;
  const Values operands = some_values(g, x);
  return g.add_region(Op::checkpoint, operands, {},
                      {g.body(types_of(operands), 1, next_values)})[0];
}

/// The sine, with its true derivative as a rule.
Value with_a_custom_rule(Grower& g, Value x) {
  if (!is_floating(x.element())) return x;
  const auto graph = [&](std::size_t parameters, Values (*body)(const Values&)) {
    return ir::build_graph(std::vector(parameters, x.type()), {},
                           [&](ir::Builder&, const Values& in) { return body(in); });
  };
  ir::Region region{
      .bodies = {graph(1, [](const Values& in) { return Values{apply(Op::sin, in[0])}; })},
      .arguments = 1};
  const bool is_forward = g.random.one_in(2);
  if (is_forward) {
    region.bodies.push_back(graph(2, [](const Values& in) {
      return Values{apply(Op::sin, in[1]), apply(Op::cos, in[1]) * in[0]};
    }));
  } else {
    region.bodies.push_back(graph(
        1, [](const Values& in) { return Values{apply(Op::sin, in[0]), apply(Op::cos, in[0])}; }));
    region.bodies.push_back(graph(3, [](const Values& in) { return Values{in[0] * in[1]}; }));
  }
  return ir::add_region(g.builder, is_forward ? Op::custom_jvp : Op::custom_vjp, {x},
                        std::move(region))[0];
}

}  // namespace

Moves region_moves() {
  return {scanned, scanned, repeated, branched, printed, checkpointed, with_a_custom_rule};
}

}  // namespace tests::hunt
