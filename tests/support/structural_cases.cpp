#include <algorithm>

#include <fmt/ranges.h>

#include "compiler/ir/region.h"
#include "compiler/primitives/primitive.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using Cases = std::vector<PrimitiveCase>;
using jit::none;

/// One dtype of each width and kind.
const Dtypes movable = {bool_, uint8, int16, int64, float32, float64};
const Dtypes summable = {uint8, int32, int64, float32, float64};

Value operand(Sketch& sketch, dtype type, const Shape& shape) {
  return sketch.operands(type, shape, {{-100, 100}})[0];
}

std::int64_t length_of(const array& x) { return x.shape()[0]; }

/// Users meet `pad` and an adding `scatter` as the transposes of `f`, a slice or a gather.
array transposed(const std::function<array(const array&)>& f, const jit::shape& sizes,
                 const array& x) {
  const array wide = x.astype(is_floating(x.dtype()) ? x.dtype() : float64);
  return std::get<0>(jit::vjp(f, jit::zeros(sizes, wide.dtype())).second(wide));
}

Cases sources() {
  return {
      {Op::parameter, "", movable,
       [](Sketch& s, dtype type, const Dim& n) { return operand(s, type, {n}); },
       [](const Arrays& x) { return jit::asarray(x[0]); }},
      {Op::constant, "", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return broadcast(s.builder.constant(Data(type, {3}, {1, 0, 7}).tensor()), {n, 3}, {1});
       },
       nullptr},
      {Op::fill, "", all_dtypes,
       [](Sketch& s, dtype type, const Dim& n) { return full_like(s.input(type, {n, 2}), 7); },
       [](const Arrays& x) {
         return jit::full_like(x[0], x[0].dtype() == bool_ ? array(true) : array(7));
       }},
      {Op::iota,
       "of a vector",
       {int64},
       [](Sketch& s, dtype type, const Dim& n) {
         return s.builder.iota(s.input(type, {n}).shape(), 0);
       },
       [](const Arrays& x) { return jit::arange(length_of(x[0])); }},
      {Op::iota,
       "along a middle axis",
       {int64},
       [](Sketch& s, dtype, const Dim& n) { return s.builder.iota({2, n, 3}, 1); },
       nullptr},
      {Op::dimension,
       "",
       {int64},
       [](Sketch& s, dtype, const Dim& n) {
         return s.builder.add(Op::dimension, {}, floor_div(n * n - 9, 4) + min(n, 5) * max(n, 7));
       },
       nullptr},
  };
}

Cases movements() {
  return {
      {Op::broadcast, "of a scalar", movable,
       [](Sketch& s, dtype type, const Dim& n) { return broadcast(s.input(type, {}), {n, 3}, {}); },
       nullptr},
      {Op::broadcast, "to rows", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return broadcast(operand(s, type, {n}), {3, n}, {1});
       },
       [](const Arrays& x) { return jit::broadcast_to(x[0], {3, length_of(x[0])}); }},
      {Op::broadcast, "along a middle axis", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return broadcast(operand(s, type, {n, 2}), {n, 3, 2}, {0, 2});
       },
       [](const Arrays& x) {
         return jit::broadcast_to(jit::expand_dims(x[0], 1), {length_of(x[0]), 3, 2});
       }},
      {Op::copy, "", movable,
       [](Sketch& s, dtype type, const Dim& n) { return copy(operand(s, type, {n})); },
       [](const Arrays& x) { return jit::copy(x[0]); }},
      {Op::reshape, "", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return reshape(operand(s, type, {n, 6}), {2, 3 * n});
       },
       [](const Arrays& x) { return x[0].reshape(2, 3 * length_of(x[0])); }},
      {Op::transpose, "of a matrix", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return transpose(operand(s, type, {n, 9}), {1, 0});
       },
       [](const Arrays& x) { return x[0].T(); }},
      {Op::transpose, "of three axes", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return transpose(operand(s, type, {2, 3, n}), {1, 2, 0});
       },
       [](const Arrays& x) { return jit::transpose(x[0], {1, 2, 0}); }},
      {Op::slice, "with steps", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return slice(operand(s, type, {3, 2 * n + 1}), {{2, n}, {0, 1}, {2, 2}});
       },
       [](const Arrays& x) { return x[0](jit::slice(0, none, 2), jit::slice(1, none, 2)); }},
      {Op::slice, "backwards", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return slice(operand(s, type, {4, n}), {{2, n}, {3, n - 1}, {-2, -1}});
       },
       [](const Arrays& x) {
         return x[0](jit::slice(none, none, -2), jit::slice(none, none, -1));
       }},
      {Op::pad, "around", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return pad(operand(s, type, {2, n}), {{4, n + 5}, {1, 2}, {1, 1}});
       },
       nullptr},
      {Op::pad,
       "between and backwards",
       {float32, float64},
       [](Sketch& s, dtype type, const Dim& n) {
         return pad(operand(s, type, {n, 2}), {{2 * n + 1, 4}, {1, 3}, {2, -3}});
       },
       [](const Arrays& x) {
         const auto window = [](const array& a) {
           return a(jit::slice(1, none, 2), jit::slice(none, none, -3));
         };
         return transposed(window, {(2 * length_of(x[0])) + 1, 4}, x[0]);
       }},
      {Op::update, "with steps and backwards", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = operand(s, type, {4, 2 * n + 1});
         return update(x, operand(s, type, {2, n}), {x.shape(), {3, 1}, {-2, 2}});
       },
       [](const Arrays& x) {
         return x[0].at(jit::slice(none, none, -2), jit::slice(1, none, 2)).set(x[1]);
       }},
      {Op::concatenate, "of rows", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return concatenate(Values{operand(s, type, {n, 3}), operand(s, type, {2, 3})}, 0);
       },
       [](const Arrays& x) { return jit::concatenate(x); }},
      {Op::concatenate, "of columns", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         return concatenate(Values{operand(s, type, {2, 3}), operand(s, type, {2, n}),
                                   operand(s, type, {2, n + 1})},
                            1);
       },
       [](const Arrays& x) { return jit::concatenate(x, -1); }},
  };
}

Value positions(Sketch& sketch, const Shape& shape, const Dim& bound) {
  return sketch.input(int64, shape, {0, static_cast<double>(sketch.value_of(bound) - 1)});
}

Value wild_positions(Sketch& sketch, const Shape& shape) {
  return sketch.operands(int64, shape, {{-4, 9}})[0];
}

Cases indexing() {
  return {
      {Op::gather, "of rows", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = operand(s, type, {7, 5});
         return gather(x, Values{positions(s, {n}, 7)});
       },
       [](const Arrays& x) { return x[0](x[1]); }},
      {Op::gather, "of elements", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = operand(s, type, {n + 1, 3});
         return gather(x, Values{positions(s, {2, n}, n + 1), positions(s, {2, n}, 3)});
       },
       [](const Arrays& x) { return x[0](x[1], x[2]); }},
      {Op::gather, "out of range", movable,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = operand(s, type, {6});
         return gather(x, Values{wild_positions(s, {n})});
       },
       nullptr},
      {Op::scatter,
       "of rows",
       {float32, float64},
       [](Sketch& s, dtype type, const Dim& n) {
         const Value updates = s.input(type, {n, 5});
         return scatter(Op::add, s.builder.zeros({type, {4, 5}}), updates,
                        Values{positions(s, {n}, 4)});
       },
       [](const Arrays& x) {
         return transposed([&](const array& a) { return a(x[1]); }, {4, 5}, x[0]);
       }},
      {Op::scatter, "of elements", summable,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = s.input(type, {n + 1, 3});
         const Value updates = s.input(type, {2, n});
         return scatter(Op::add, x, updates,
                        Values{positions(s, {2, n}, n + 1), positions(s, {2, n}, 3)});
       },
       nullptr},
      {Op::scatter, "out of range", summable,
       [](Sketch& s, dtype type, const Dim& n) {
         const Value x = s.input(type, {6});
         const Value updates = s.input(type, {n});
         return scatter(Op::add, x, updates, Values{wild_positions(s, {n})});
       },
       nullptr},
  };
}

PrimitiveCase scattering(std::optional<Op> combiner) {
  const auto build = [=](Sketch& s, dtype type, const Dim& n) {
    const Value x = s.input(type, {n + 1, 3});
    const Value updates = s.input(type, {2 * n, 3});
    return scatter(combiner, x, updates, Values{positions(s, {2 * n}, n + 1)});
  };
  const auto eager = [=](const Arrays& x) {
    const jit::indexed rows = x[0].at(x[2]);
    if (!combiner || combiner == Op::multiply)
      return combiner ? rows.multiply(x[1]) : rows.set(x[1]);
    return combiner == Op::maximum ? rows.max(x[1]) : rows.min(x[1]);
  };
  return {Op::scatter, std::string(combiner ? jit::primitives::primitive(*combiner).name : "set"),
          combiner == Op::multiply ? summable : movable, build, eager};
}

PrimitiveCase running(Op combiner, int axis) {
  const auto build = [=](Sketch& s, dtype type, const Dim& n) {
    const bool near_one = combiner == Op::multiply && is_floating(type);
    return cumulative(
        combiner, s.input(type, {3, n, 2}, near_one ? Domain{0.98, 1.02} : Domain{-9, 9}), axis);
  };
  return {Op::cumulative,
          fmt::format("{} along {}", jit::primitives::primitive(combiner).name, axis), summable,
          build, nullptr};
}

PrimitiveCase sorting(const std::string& variant, Shape (*shape)(const Dim& n)) {
  const auto build = [=](Sketch& s, dtype type, const Dim& n) {
    // Few enough values for ties, spread over every byte.
    return argsort(s.input(type, shape(n), {0, 300}) * 0x9e3779b97f4a7c15);
  };
  return {Op::argsort, variant, {uint8, uint16, uint32, uint64}, build, nullptr};
}

PrimitiveCase sorting_values(const std::string& variant, Shape (*shape)(const Dim& n)) {
  const auto build = [=](Sketch& s, dtype type, const Dim& n) {
    return sort(s.input(type, shape(n), {is_unsigned_integer(type) ? 0.0 : -300.0, 300}));
  };
  return {Op::sort, variant, {int32, uint32, int64, uint64, float32, float64}, build, nullptr};
}

Cases sequences() {
  return {scattering(none),
          scattering(Op::multiply),
          scattering(Op::maximum),
          scattering(Op::minimum),
          running(Op::add, 0),
          running(Op::add, 1),
          running(Op::multiply, 1),
          running(Op::multiply, 2),
          sorting_values("of long rows", [](const Dim& n) { return Shape{2, n}; }),
          sorting_values("of many rows", [](const Dim& n) { return Shape{n, 5}; }),
          sorting("of long rows", [](const Dim& n) { return Shape{2, n}; }),
          sorting("of many rows", [](const Dim& n) { return Shape{n, 5}; })};
}

Cases complex_parts() {
  const auto build = [](Sketch& s, dtype type, const Dim& n) {
    const Values parts = s.operands(type, {n}, {{-9, 9}, {-9, 9}});
    const Value z = complex(parts[0], parts[1]);
    return concatenate(Values{imag(z), real(z)}, 0);
  };
  return {{Op::complex, "", {float32, float64}, build, nullptr},
          {Op::imag, "", {float32, float64}, build, nullptr}};
}

PrimitiveCase reduction(Op combiner, const ir::Axes& axes) {
  const bool is_extreme = combiner == Op::maximum || combiner == Op::minimum;
  const auto build = [=](Sketch& s, dtype type, const Dim& n) {
    // The public API refuses the extreme of nothing.
    if (is_extreme) return reduce(combiner, operand(s, type, {3, n + 1, 2}), axes);
    // A long product of floats stays in range only if they are near 1.
    const bool near_one = combiner == Op::multiply && is_floating(type);
    return reduce(combiner, s.input(type, {3, n, 2}, near_one ? Domain{0.98, 1.02} : Domain{-9, 9}),
                  axes);
  };
  const auto eager = [=](const Arrays& x) {
    if (is_extreme) return combiner == Op::maximum ? x[0].max(axes) : x[0].min(axes);
    return (combiner == Op::add ? x[0].sum(axes) : x[0].prod(axes)).astype(x[0].dtype());
  };
  return {
      Op::reduce,
      fmt::format("{} over {}", jit::primitives::primitive(combiner).name, fmt::join(axes, " ")),
      is_extreme ? movable : summable, build, eager};
}

Cases reductions() {
  Cases cases;
  for (const Op combiner : {Op::add, Op::multiply, Op::maximum, Op::minimum}) {
    for (const ir::Axes& axes : {ir::Axes{1}, ir::Axes{0, 2}, ir::Axes{0, 1, 2}}) {
      cases.push_back(reduction(combiner, axes));
    }
  }
  return cases;
}

PrimitiveCase product(const std::string& variant, std::pair<Shape, Shape> (*shapes)(const Dim& n)) {
  const auto build = [=](Sketch& s, dtype type, const Dim& n) {
    const Value left = s.input(type, shapes(n).first, {-9, 9});
    return matmul(left, s.input(type, shapes(n).second, {-9, 9}));
  };
  return {Op::matmul, variant, summable, build,
          [](const Arrays& x) { return jit::matmul(x[0], x[1]); }};
}

Cases contractions() {
  using Pair = std::pair<Shape, Shape>;
  return {product("of many rows", [](const Dim& n) { return Pair({n, 3}, {3, 9}); }),
          product("of long rows", [](const Dim& n) { return Pair({2, n}, {n, 3}); }),
          product("of batches", [](const Dim& n) { return Pair({2, 3, 2}, {2, 2, n}); })};
}

Cases effects() {
  const auto build = [](Sketch& s, dtype type, const Dim& n) {
    const Value x = s.input(type, {n});
    const Value index = s.input(int64, {n}, {0, 9});
    check(less(index, 10), Values{index}, {ir::Failure::Kind::index, "test", "{} is too large"});
    return -x;
  };
  const auto assigning = [](Sketch& s, dtype type, const Dim& n) {
    const Value x = s.input(type, {n});
    assign(x, 0);
    return -x;
  };
  // These are in a branch that is never taken, since the tests have nobody to perform them.
  const auto untaken = [](const std::function<void(Value)>& effect) {
    return [effect](Sketch& s, dtype type, const Dim& n) {
      const Values x{s.input(int64, {}, {1, 3}), s.input(type, {n}), s.input(type, {})};
      const auto branch = [&](bool has_effect) {
        return ir::build_graph(types_of(x), {}, [&](ir::Builder&, const Values& in) {
          if (has_effect) effect(in[2]);
          return Values{-in[1]};
        });
      };
      return add_region(s.builder, Op::cond, x, {{branch(true), branch(false)}})[0];
    };
  };
  const auto printing = [](Value x) {
    x.builder().add(Op::print, {x}, ir::Message{{"", ""}, {{"", x.element(), {}}}});
  };
  const auto delivering = [](Value x) {
    ir::Builder& builder = x.builder();
    builder.add(Op::deliver, {builder.fill(0.0, {1}), builder.fill(std::int64_t{1}, {1})},
                ir::Delivery{0, float64, 1});
  };
  const auto measuring = [](Sketch& s, dtype type, const Dim& n) {
    const Value x = s.input(type, {n});
    const Dim half = Dim::measured(s.builder.size());
    s.builder.add(Op::measure, {s.builder.dimension(floor_div(n, 2))}, half);
    return pad(-slice_axis(x, 0, 0, half), {{n}, {0}, {1}});
  };
  const auto requiring = [](Sketch& s, dtype type, const Dim& n) {
    s.builder.add(Op::require, {},
                  ir::Requirement{1'000'000 - n, {n}, {ir::Failure::Kind::shape, "test", "{}"}});
    return -s.input(type, {n});
  };
  return {{Op::check, "that holds", {float64}, build, nullptr},
          {Op::assign, "", {float64}, assigning, nullptr},
          {Op::print, "", {float64}, untaken(printing), nullptr},
          {Op::deliver, "", {float64}, untaken(delivering), nullptr},
          {Op::measure, "", {float64}, measuring, nullptr},
          {Op::require, "that holds", {float64}, requiring, nullptr}};
}

}  // namespace

std::vector<PrimitiveCase> structural_cases() {
  Cases cases;
  for (const auto family : {sources, movements, indexing, sequences, complex_parts, reductions,
                            contractions, matrix_cases, effects, region_cases}) {
    std::ranges::move(family(), std::back_inserter(cases));
  }
  return cases;
}

}  // namespace tests
