#include <algorithm>

#include "compiler/ir/verifier.h"
#include "compiler/primitives/primitive.h"
#include "tests/hunt/grower.h"

namespace tests::hunt {
namespace {

/// Moves the first operand to where the primitive is finite, so that NaNs do not drown a program.
Value in_domain(Op op, Value x) {
  if (!is_floating(x.element())) return x;
  switch (op) {
    case Op::pow:
    case Op::sqrt:
    case Op::log:
    case Op::log2:
    case Op::log10:
    case Op::log1p:
    case Op::lgamma:
    case Op::digamma: return apply(Op::abs, x) + 0.25;
    case Op::acosh: return x * x + 1.25;
    case Op::asin:
    case Op::acos:
    case Op::atanh:
    case Op::erfinv: return apply(Op::tanh, x) * 0.875;
    case Op::ndtri: return apply(Op::tanh, x) * 0.375 + 0.5;
    case Op::exp:
    case Op::exp2:
    case Op::expm1:
    case Op::sinh:
    case Op::cosh: return apply(Op::minimum, apply(Op::abs, x), full_like(x, 5));
    default: return x;
  }
}

Value converted(Grower& g, Value x) { return convert(x, g.random.pick(g.stock.dtypes)); }

Value through_another_dtype(Grower& g, Value x) {
  return convert(arithmetic(g, converted(g, x)), x.element());
}

Value reinterpreted(Grower& g, Value x) {
  const Dtypes numbers = ir::join(ir::drop_front(all_dtypes, 1), {float16, bfloat16});
  Dtypes as_wide;
  std::ranges::copy_if(numbers, std::back_inserter(as_wide),
                       [&](dtype type) { return itemsize(type) == itemsize(x.element()); });
  return as_wide.empty() ? x : bitcast(x, g.random.pick(as_wide));
}

Value chosen(Grower& g, Value x) {
  Value condition = g.partner({bool_, x.shape()});
  if (g.random.one_in(3)) condition = less(g.builder.iota(x.shape(), g.axis_of(x)), 2);
  if (g.random.one_in(2))
    condition =
        apply(g.random.pick<Op>({Op::less, Op::less_equal, Op::not_equal}), x, g.partner(x));
  return select(condition, x, g.partner(x));
}

Value through_complex(Grower& g, Value x) {
  const Value z = arithmetic(g, is_complex(x.element()) ? conj(x) : complex(x, g.partner(x)));
  return g.random.one_in(2) ? real(z) : imag(z);
}

/// Exponents that `simplify` has rules for.
Value to_a_power(Grower& g, Value x) {
  if (!is_floating(x.element())) return apply(Op::pow, x, full_like(x, g.random.below(5)));
  return apply(Op::pow, x, full_like(x, g.random.pick<double>({0, 1, 2, 3, 4, -1, -2, 0.5})));
}

Value stopped(Grower& g, Value x) { return arithmetic(g, apply(Op::stop_gradient, x)); }

Value with_a_size(Grower& g, Value x) {
  const Dim size = g.size();
  const Dim other = g.size();
  return x + Grower::fitted(g.builder.dimension(floor_div(size * 3 + 1, 2) - min(size, other)),
                            x.type());
}

}  // namespace

Value arithmetic(Grower& g, Value x) {
  const Op op = g.random.pick<Op>(
      {Op::add, Op::add, Op::subtract, Op::multiply, Op::multiply, Op::maximum, Op::minimum});
  const Value y = g.partner(x);
  return g.random.one_in(2) ? apply(op, x, y) : apply(op, y, x);
}

Value any_elementwise(Grower& g, Value x) {
  constexpr auto first = static_cast<int>(Op::add);
  // Only so many tries, as some dtypes have few primitives.
  for (int tries = 0; tries < 40; ++tries) {
    const auto op = static_cast<Op>(first + g.random.below(ir::op_count - first));
    const jit::primitives::Primitive& primitive = jit::primitives::primitive(op);
    try {
      ir::infer_type({op, ir::NodeIds(primitive.arity.least, 0), {}, {}, {}},
                     ir::OperandTypes(primitive.arity.least, &x.type()));
    } catch (const ir::IllTyped&) {
      continue;
    }
    Values operands = {g.random.one_in(10) ? x : in_domain(op, x)};
    while (operands.size() < primitive.arity.least) operands.push_back(g.partner(x));
    // An integer has no negative powers.
    if (op == Op::pow && is_integer(x.element())) operands[1] = operands[1] & 15;
    const Value y = g.builder.add(op, operands);
    return y.element() == x.element() || g.random.one_in(4) ? y : select(y, x, g.partner(x));
  }
  return x;
}

Moves elementwise_moves() {
  return {any_elementwise, any_elementwise,       arithmetic,    arithmetic,
          converted,       through_another_dtype, reinterpreted, chosen,
          chosen,          through_complex,       to_a_power,    stopped,
          with_a_size};
}

}  // namespace tests::hunt
