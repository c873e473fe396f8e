#include "compiler/ir/region.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using ir::Builder;
using ir::Role;
using Body = std::function<Values(const Values&)>;

Graph graph_on(const std::vector<ir::Type>& types, const Body& body) {
  return ir::build_graph(types, {}, [&](Builder&, const Values& x) { return body(x); });
}

Values add(Op op, const Values& x, ir::Region region, const std::vector<Body>& bodies) {
  region.operands.resize(x.size(), Role::whole);
  for (const Body& body : bodies)
    region.bodies.push_back(graph_on(ir::in_body(x, region.operands), body));
  return ir::add_region(x[0].builder(), op, x, std::move(region));
}

Value sin(Value x) { return apply(Op::sin, x); }
Value cos(Value x) { return apply(Op::cos, x); }

/// Has a carry, rows in and out, and an operand that every step reads.
Value scan(Sketch& s, dtype type, const Dim& steps, const Dim& width, bool is_reversed) {
  const Values x{s.input(type, {width}), s.input(type, {steps, width}, {-1, 1}),
                 s.input(type, {width}, {-1, 1})};
  const Values y = add(
      Op::scan, x,
      {{}, {Role::carried, Role::stacked}, {Role::carried, Role::stacked}, steps, is_reversed},
      {[](const Values& in) { return Values{sin(in[0]) * cos(in[2]) + in[1], in[0] * in[1]}; }});
  return y[1] + broadcast(y[0], y[1].shape(), {1});
}

Value counted_while(Sketch& s, dtype type, const Dim& n) {
  const Value count = s.input(int64, {}, {0, 4});
  const Values x{less(0, count), count, s.input(type, {n}), s.input(type, {n}, {-1, 1})};
  const ir::Roles carried(3, Role::carried);
  return add(Op::while_loop, x, {{}, carried, carried}, {[](const Values& in) {
               return Values{less(1, in[1]), in[1] - 1, sin(in[2]) * in[3]};
             }})[2];
}

Value branches(Sketch& s, dtype type, const Dim& n) {
  const Values x{s.input(int64, {}, {-1, 3}), s.input(type, {n}), s.input(type, {n})};
  return add(Op::cond, x, {},
             {[](const Values& in) { return Values{sin(in[1]) * in[2]}; },
              [](const Values& in) { return Values{in[2]}; },
              [](const Values& in) { return Values{cos(in[1])}; }})[0];
}

Value recomputed_steps(Sketch& s, dtype type, const Dim& n) {
  const auto repeat = [](const Values& in) {
    return add(Op::scan, {in[1]}, {{}, {Role::carried}, {Role::carried}, Dim::steps()},
               {[](const Values& x) { return Values{cos(x[0])}; }});
  };
  return add(Op::recompute, {s.input(int64, {}, {0, 4}), s.input(type, {n})}, {}, {repeat})[0];
}

/// The sine, with its true derivative as a rule.
Value custom_sine(Op op, Value x) {
  const ir::Type& type = x.type();
  ir::Region region{
      .bodies = {graph_on({type}, [](const Values& in) { return Values{sin(in[0])}; })},
      .arguments = 1};
  if (op == Op::custom_jvp) {
    region.bodies.push_back(graph_on(
        {type, type}, [](const Values& in) { return Values{sin(in[1]), cos(in[1]) * in[0]}; }));
  } else {
    region.bodies.push_back(
        graph_on({type}, [](const Values& in) { return Values{sin(in[0]), cos(in[0])}; }));
    region.bodies.push_back(
        graph_on({type, type, type}, [](const Values& in) { return Values{in[0] * in[1]}; }));
  }
  return ir::add_region(x.builder(), op, {x}, std::move(region))[0];
}

Value linear_map(Sketch& s, dtype type, const Dim& n) {
  const Values x{s.input(type, {n}), s.input(type, {n})};
  return add(Op::custom_linear, x, {.bodies = {}, .arguments = 1},
             {[](const Values& in) { return Values{in[0] * cos(in[1])}; }})[0];
}

}  // namespace

std::vector<PrimitiveCase> region_cases() {
  const auto row = [](Op op, std::string variant, decltype(PrimitiveCase::build) build) {
    return PrimitiveCase{op, std::move(variant), wide_floats, std::move(build), nullptr};
  };
  const auto custom = [&](Op op) {
    return row(op, "", [=](Sketch& s, dtype type, const Dim& n) {
      return custom_sine(op, s.input(type, {n}));
    });
  };
  return {
      row(Op::scan, "of wide rows",
          [](Sketch& s, dtype type, const Dim& n) { return scan(s, type, 3, n, false); }),
      row(Op::scan, "of many rows, reversed",
          [](Sketch& s, dtype type, const Dim& n) { return scan(s, type, n, 2, true); }),
      row(Op::while_loop, "", counted_while),
      row(Op::cond, "", branches),
      row(Op::result, "of a checkpoint that has two",
          [](Sketch& s, dtype type, const Dim& n) {
            return add(Op::checkpoint, {s.input(type, {n})}, {},
                       {[](const Values& in) { return Values{sin(in[0]), cos(in[0])}; }})[1];
          }),
      row(Op::checkpoint, "",
          [](Sketch& s, dtype type, const Dim& n) {
            return add(Op::checkpoint, {s.input(type, {n}), s.input(type, {n})}, {},
                       {[](const Values& in) { return Values{sin(in[0]) * in[1]}; }})[0];
          }),
      row(Op::recompute, "", recomputed_steps),
      row(Op::mapped, "",
          [](Sketch& s, dtype type, const Dim& n) {
            return add(Op::mapped, {s.input(type, {n})}, {},
                       {[](const Values& in) { return Values{in[0] + in[0]}; },
                        [](const Values& in) { return Values{in[0] * 2}; }})[0];
          }),
      custom(Op::custom_jvp),
      custom(Op::custom_vjp),
      row(Op::custom_linear, "", linear_map),
  };
}

}  // namespace tests
