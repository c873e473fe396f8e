#include "compiler/passes/algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace jit::passes {
namespace {

using namespace ir;

/// Whether `x` holds exactly `number`, sign of zero included.
bool holds(Value x, double number) { return filled_with(x) == Scalar(number).to(x.element()); }

std::optional<double> float_constant(Value x) {
  const std::optional<Scalar> value = filled_with(x);
  if (!value || !is_floating(x.element())) return std::nullopt;
  return value->as<double>();
}

/// Folds float arithmetic on fills. Rounding to double first changes no float32 result of these.
Value fold(Value y, const Values& x) {
  const std::optional<double> a = float_constant(x.front());
  const std::optional<double> b = float_constant(x.back());
  if (!a || !b) return {};
  switch (y.op()) {
    case Op::negate: return full_like(y, -*a);
    case Op::add: return full_like(y, *a + *b);
    case Op::subtract: return full_like(y, *a - *b);
    case Op::multiply: return full_like(y, *a * *b);
    case Op::divide: return full_like(y, *a / *b);
    case Op::scale: return full_like(y, *a == 0 || *b == 0 ? 0.0 : *a * *b);
    default: return {};
  }
}

/// The operand beside one that holds `neutral`.
Value other_than(const Values& x, double neutral) {
  if (holds(x[1], neutral)) return x[0];
  return holds(x[0], neutral) ? x[1] : Value();
}

/// Zero needs no protection from a factor that is finite and not zero.
Value plain_scale(Value y, const Values& x) {
  for (const Value& factor : x) {
    const std::optional<double> value = float_constant(factor);
    if (value == 0.0) return full_like(y, 0);
    if (value == 1.0) return other_than(x, 1);
    if (value && std::isfinite(*value)) return x[0] * x[1];
  }
  return {};
}

/// The reciprocal of a power of two is exact. One above 1 is left alone: in an fma, the product
/// would not overflow where the quotient does.
Value multiply_by_reciprocal(const Values& x) {
  const std::optional<double> divisor = float_constant(x[1]);
  int exponent = 0;
  if (!divisor || std::abs(std::frexp(*divisor, &exponent)) != 0.5 || exponent < 1 ||
      exponent > 100) {
    return {};
  }
  return *divisor == 1 ? x[0] : x[0] * (1 / *divisor);
}

Value whole_power(Value x, int exponent) {
  if (exponent <= 1) return exponent == 0 ? full_like(x, 1) : x;
  const Value half = whole_power(x, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * half * x;
}

Value power(Value x, Value y) {
  const std::optional<Scalar> constant = filled_with(y);
  if (!constant || !is_cheap_exponent(constant->as<double>())) return {};
  const auto exponent = constant->as<double>();
  if (exponent < 0 && !is_floating(x.element())) return {};
  const auto whole = static_cast<int>(std::abs(exponent));
  // Taking the reciprocal first keeps results that are subnormal from overflowing on the way.
  if (exponent == std::trunc(exponent)) return whole_power(exponent < 0 ? 1 / x : x, whole);

  // Unlike sqrt, pow gives +0 at -0 and +inf at -inf.
  const Value magnitude = apply(Op::abs, x);
  const Value lowest = equal(x, -std::numeric_limits<double>::infinity());
  const Value root = select(lowest, magnitude, apply(Op::abs, apply(Op::sqrt, x)));
  if (exponent < 0) return whole_power(whole == 0 ? x : 1 / magnitude, whole) / root;
  return whole == 0 ? root : whole_power(magnitude, whole) * root;
}

}  // namespace

std::optional<Scalar> filled_with(Value x) {
  if (x.op() != Op::fill) return std::nullopt;
  return x.node().get<Fill>().value;
}

// Longer chains of multiplies would pass 4 ulp.
bool is_cheap_exponent(double exponent) {
  return exponent >= -2 && exponent <= 4 && 2 * exponent == std::trunc(2 * exponent);
}

Value simplify_algebra(Value y, const Values& x) {
  if (const Value folded = fold(y, x)) return folded;
  const std::optional<Scalar> first = filled_with(x[0]);
  switch (y.op()) {
    case Op::stop_gradient: return x[0];
    case Op::convert: return first ? full_like(y, *first) : Value();
    case Op::select: return first ? x[first->as<bool>() ? 1 : 2] : Value();
    case Op::add: return other_than(x, -0.0);
    case Op::subtract: return holds(x[1], 0.0) ? x[0] : Value();
    case Op::multiply: return other_than(x, 1);
    case Op::divide: return multiply_by_reciprocal(x);
    case Op::scale: return plain_scale(y, x);
    case Op::negate: return x[0].op() == Op::negate ? x[0].operand(0) : Value();
    case Op::pow: return power(x[0], x[1]);
    default: return {};
  }
}

}  // namespace jit::passes
