#include <jit/elementwise.h>

#include <array>
#include <limits>

#include "compiler/passes/algebra.h"
#include "frontend/map_op.h"
#include "frontend/promotion.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

/// From the operands' common dtype to the one that an op computes in.
using Rule = dtype (*)(dtype common, const Site& site);

dtype as_is(dtype type, const Site&) { return type; }
dtype in_floats(dtype type, const Site&) { return as_floating(type); }
dtype in_quotients(dtype type, const Site&) { return is_floating(type) ? type : float64; }
dtype in_numbers(dtype type, const Site&) { return type == bool_ ? int8 : type; }
dtype in_bools(dtype, const Site&) { return bool_; }

dtype without_bools(dtype type, const Site& site) {
  if (type == bool_)
    site.fail<dtype_error>("it is not defined on bools; use ^ or ~, or convert with astype");
  return type;
}

dtype without_floats(dtype type, const Site& site) {
  if (is_floating(type)) {
    site.fail<dtype_error>(
        "it needs integers or bools, but its operands promote to {}; convert with astype", type);
  }
  return type;
}

dtype in_integers(dtype type, const Site& site) {
  return in_numbers(without_floats(type, site), site);
}

/// The primitive that `option` names.
Value primitive(const BodyArguments& in) {
  ir::Values x;
  for (std::size_t i = 0; i < in.x.size(); ++i) x.push_back(spread(in, i));
  return in.builder.add(static_cast<Op>(in.option), x);
}

/// The same, except that it leaves alone the dtypes that the primitive would not change.
template <bool (*Changes)(dtype)>
Value primitive_or_same(const BodyArguments& in) {
  return Changes(in.x[0].element()) ? primitive(in) : spread(in, 0);
}

constexpr bool is_number(dtype type) { return type != bool_; }

array unary(std::string_view name, const operand& x, Rule rule, Op op, Body body = primitive) {
  const Site site = site_of(name, x);
  const Argument argument(x, site);
  return map_op(site, body, static_cast<std::int64_t>(op),
                {{argument, rule(argument.element(), site)}});
}

/// The operands of a binary op.
struct Pair {
  Pair(std::string_view name, const operand& a, const operand& b)
      : site(site_of(name, a)),
        both{Argument(a, site), Argument(b, site)},
        common(result_type(both, site)) {}

  [[nodiscard]] array apply(dtype type, Op op, Body body = primitive) const {
    return map_op(site, body, static_cast<std::int64_t>(op), {{both[0], type}, {both[1], type}});
  }

  Site site;
  std::array<Argument, 2> both;
  dtype common;
};

array binary(std::string_view name, const operand& a, const operand& b, Rule rule, Op op) {
  const Pair pair(name, a, b);
  return pair.apply(rule(pair.common, pair.site), op);
}

array arithmetic_or_logic(std::string_view name, const operand& a, const operand& b, Op on_numbers,
                          Op on_bools) {
  const Pair pair(name, a, b);
  return pair.apply(pair.common, pair.common == bool_ ? on_bools : on_numbers);
}

/// An int64 against a uint64. A negative value is below every unsigned one; any other converts.
Value compare_mixed_signs(const BodyArguments& in) {
  const Value a = spread(in, 0);
  const Value b = spread(in, 1);
  const auto op = static_cast<Op>(in.option);
  const bool left_is_signed = a.element() == int64;
  const Value if_negative =
      in.builder.fill(op == Op::not_equal || (op != Op::equal && left_is_signed), in.sizes);
  const Value negative = ir::less(left_is_signed ? a : b, 0);
  const Value left = ir::convert(a, uint64);
  return ir::select(negative, if_negative, ir::apply(op, left, ir::convert(b, uint64)));
}

/// Integers compare exactly, whatever their types: `uint8_array < 300` is true.
array compare(std::string_view name, const operand& a, const operand& b, Op op) {
  const Pair pair(name, a, b);
  const auto& [x, y] = pair.both;
  if (is_floating(x.element()) || is_floating(y.element())) return pair.apply(pair.common, op);
  const auto is_exact = [&](const Argument& side) {
    return side.number() ? fits(*side.number(), pair.common)
                         : promote(side.element(), pair.common) == pair.common;
  };
  if (!is_floating(pair.common) && is_exact(x) && is_exact(y)) return pair.apply(pair.common, op);
  const auto wide = [](const Argument& side) { return side.element() == uint64 ? uint64 : int64; };
  return map_op(pair.site, wide(x) == wide(y) ? primitive : compare_mixed_signs,
                static_cast<std::int64_t>(op), {{x, wide(x)}, {y, wide(y)}});
}

constexpr std::string_view negative_power =
    "an integer cannot be raised to the negative power {}; convert the base to a float";

Value general_power(const BodyArguments& in) {
  if (const Value exponent = in.x[1]; is_signed_integer(exponent.element())) {
    ir::check(ir::less_equal(0, exponent), std::array{ir::convert(exponent, int64)},
              {ir::Failure::Kind::dtype, "pow", std::string(negative_power)});
  }
  return primitive(in);
}

/// `option` is twice the exponent. These few exponents get variants of their own, with no `pow`.
Value constant_power(const BodyArguments& in) {
  const Value base = spread(in, 0);
  return ir::apply(Op::pow, base, ir::full_like(base, static_cast<double>(in.option) / 2));
}

Value classify(const BodyArguments& in) {
  const Value magnitude = ir::apply(Op::abs, spread(in, 0));
  const auto op = static_cast<Op>(in.option);
  return ir::apply(op, magnitude,
                   op == Op::not_equal
                       ? magnitude
                       : ir::full_like(magnitude, std::numeric_limits<double>::infinity()));
}

}  // namespace

array negative(const operand& x) { return unary("negative", x, without_bools, Op::negate); }
array positive(const operand& x) { return Argument(x, site_of("positive", x)).to_array(); }
array abs(const operand& x) {
  return unary("abs", x, as_is, Op::abs, primitive_or_same<is_number>);
}
array sign(const operand& x) { return unary("sign", x, without_bools, Op::sign); }
array floor(const operand& x) {
  return unary("floor", x, as_is, Op::floor, primitive_or_same<is_floating>);
}
array ceil(const operand& x) {
  return unary("ceil", x, as_is, Op::ceil, primitive_or_same<is_floating>);
}
array trunc(const operand& x) {
  return unary("trunc", x, as_is, Op::trunc, primitive_or_same<is_floating>);
}
array round(const operand& x) {
  return unary("round", x, as_is, Op::rint, primitive_or_same<is_floating>);
}
array sqrt(const operand& x) { return unary("sqrt", x, in_floats, Op::sqrt); }
array cbrt(const operand& x) { return unary("cbrt", x, in_floats, Op::cbrt); }
array exp(const operand& x) { return unary("exp", x, in_floats, Op::exp); }
array exp2(const operand& x) { return unary("exp2", x, in_floats, Op::exp2); }
array expm1(const operand& x) { return unary("expm1", x, in_floats, Op::expm1); }
array log(const operand& x) { return unary("log", x, in_floats, Op::log); }
array log2(const operand& x) { return unary("log2", x, in_floats, Op::log2); }
array log10(const operand& x) { return unary("log10", x, in_floats, Op::log10); }
array log1p(const operand& x) { return unary("log1p", x, in_floats, Op::log1p); }
array sin(const operand& x) { return unary("sin", x, in_floats, Op::sin); }
array cos(const operand& x) { return unary("cos", x, in_floats, Op::cos); }
array tan(const operand& x) { return unary("tan", x, in_floats, Op::tan); }
array arcsin(const operand& x) { return unary("arcsin", x, in_floats, Op::asin); }
array arccos(const operand& x) { return unary("arccos", x, in_floats, Op::acos); }
array arctan(const operand& x) { return unary("arctan", x, in_floats, Op::atan); }
array sinh(const operand& x) { return unary("sinh", x, in_floats, Op::sinh); }
array cosh(const operand& x) { return unary("cosh", x, in_floats, Op::cosh); }
array tanh(const operand& x) { return unary("tanh", x, in_floats, Op::tanh); }
array arcsinh(const operand& x) { return unary("arcsinh", x, in_floats, Op::asinh); }
array arccosh(const operand& x) { return unary("arccosh", x, in_floats, Op::acosh); }
array arctanh(const operand& x) { return unary("arctanh", x, in_floats, Op::atanh); }
array erf(const operand& x) { return unary("erf", x, in_floats, Op::erf); }
array isnan(const operand& x) { return unary("isnan", x, in_floats, Op::not_equal, classify); }
array isinf(const operand& x) { return unary("isinf", x, in_floats, Op::equal, classify); }
array isfinite(const operand& x) { return unary("isfinite", x, in_floats, Op::less, classify); }
array logical_not(const operand& x) { return unary("logical_not", x, in_bools, Op::bitwise_not); }
array invert(const operand& x) { return unary("invert", x, without_floats, Op::bitwise_not); }
array stop_gradient(const operand& x) {
  return unary("stop_gradient", x, as_is, Op::stop_gradient);
}

array square(const operand& x) {
  return unary("square", x, in_numbers, Op::multiply, [](const BodyArguments& in) {
    const Value value = spread(in, 0);
    return value * value;
  });
}

array add(const operand& a, const operand& b) {
  return arithmetic_or_logic("add", a, b, Op::add, Op::bitwise_or);
}
array multiply(const operand& a, const operand& b) {
  return arithmetic_or_logic("multiply", a, b, Op::multiply, Op::bitwise_and);
}
array subtract(const operand& a, const operand& b) {
  return binary("subtract", a, b, without_bools, Op::subtract);
}
array divide(const operand& a, const operand& b) {
  return binary("divide", a, b, in_quotients, Op::divide);
}
array floor_divide(const operand& a, const operand& b) {
  return binary("floor_divide", a, b, in_numbers, Op::floor_divide);
}
array remainder(const operand& a, const operand& b) {
  return binary("remainder", a, b, in_numbers, Op::remainder);
}
array maximum(const operand& a, const operand& b) {
  return binary("maximum", a, b, as_is, Op::maximum);
}
array minimum(const operand& a, const operand& b) {
  return binary("minimum", a, b, as_is, Op::minimum);
}
array arctan2(const operand& a, const operand& b) {
  return binary("arctan2", a, b, in_floats, Op::atan2);
}
array hypot(const operand& a, const operand& b) {
  return binary("hypot", a, b, in_floats, Op::hypot);
}
array logical_and(const operand& a, const operand& b) {
  return binary("logical_and", a, b, in_bools, Op::bitwise_and);
}
array logical_or(const operand& a, const operand& b) {
  return binary("logical_or", a, b, in_bools, Op::bitwise_or);
}
array logical_xor(const operand& a, const operand& b) {
  return binary("logical_xor", a, b, in_bools, Op::bitwise_xor);
}
array bitwise_and(const operand& a, const operand& b) {
  return binary("bitwise_and", a, b, without_floats, Op::bitwise_and);
}
array bitwise_or(const operand& a, const operand& b) {
  return binary("bitwise_or", a, b, without_floats, Op::bitwise_or);
}
array bitwise_xor(const operand& a, const operand& b) {
  return binary("bitwise_xor", a, b, without_floats, Op::bitwise_xor);
}
array left_shift(const operand& a, const operand& b) {
  return binary("left_shift", a, b, in_integers, Op::shift_left);
}
array right_shift(const operand& a, const operand& b) {
  return binary("right_shift", a, b, in_integers, Op::shift_right);
}

array equal(const operand& a, const operand& b) { return compare("equal", a, b, Op::equal); }
array not_equal(const operand& a, const operand& b) {
  return compare("not_equal", a, b, Op::not_equal);
}
array less(const operand& a, const operand& b) { return compare("less", a, b, Op::less); }
array less_equal(const operand& a, const operand& b) {
  return compare("less_equal", a, b, Op::less_equal);
}
array greater(const operand& a, const operand& b) { return compare("greater", b, a, Op::less); }
array greater_equal(const operand& a, const operand& b) {
  return compare("greater_equal", b, a, Op::less_equal);
}

array pow(const operand& a, const operand& b) {
  const Pair pair("pow", a, b);
  const dtype type = in_numbers(pair.common, pair.site);
  if (const std::optional<Scalar>& number = pair.both[1].number()) {
    const auto exponent = number->as<double>();
    if (exponent < 0 && is_integer(type))
      pair.site.fail<dtype_error>(negative_power, number->text());
    if (passes::is_cheap_exponent(exponent)) {
      return map_op(pair.site, constant_power, static_cast<std::int64_t>(2 * exponent),
                    {{pair.both[0], type}});
    }
  }
  return pair.apply(type, Op::pow, general_power);
}

array power(const operand& a, const operand& b) { return pow(a, b); }

array where(const operand& condition, const operand& a, const operand& b) {
  const Pair pair("where", a, b);
  return map_op(pair.site, primitive, static_cast<std::int64_t>(Op::select),
                {{Argument(condition, pair.site), bool_},
                 {pair.both[0], pair.common},
                 {pair.both[1], pair.common}});
}

array clip(const operand& x, const operand& low, const operand& high) {
  const Site site = site_of("clip", x);
  const std::array all{Argument(x, site), Argument(low, site), Argument(high, site)};
  const dtype type = result_type(all, site);
  const auto body = [](const BodyArguments& in) {
    const Value value = spread(in, 0);
    const Value raised = ir::apply(Op::maximum, value, spread(in, 1));
    return ir::apply(Op::minimum, raised, spread(in, 2));
  };
  // A bound beyond the end of an integer type clips nothing.
  const auto bound = [&](const Argument& given, Scalar end) {
    const std::optional<Scalar>& number = given.number();
    const bool is_beyond = number && is_integer(type) && !fits(*number, type) &&
                           (number->as<double>() < 0) == (end.as<double>() <= 0);
    return is_beyond ? Argument(end) : given;
  };
  return map_op(site, body, 0,
                {{all[0], type},
                 {bound(all[1], Scalar::lowest(type)), type},
                 {bound(all[2], Scalar::highest(type)), type}});
}

}  // namespace jit
