// One row for each elementwise primitive: what it accepts, its derivative, and its cost.
//
// A tangent meets a slope only in `scale`, which keeps zero at zero. That is why the side of a
// `where` that was not chosen cannot poison a gradient with its infinities and NaNs.
#include <array>
#include <numbers>

#include "compiler/primitives/primitive.h"

namespace jit::primitives {
namespace {

// Types.

constexpr bool anything(dtype) { return true; }
constexpr bool number(dtype type) { return type != bool_; }
constexpr bool real_number(dtype type) { return number(type) && !is_complex(type); }
constexpr bool bits(dtype type) { return !is_inexact(type); }

template <bool (*Accepts)(dtype)>
Type same_type(const Node&, const OperandTypes& x) {
  require(Accepts(x[0]->element), "it is not defined on this dtype");
  for (const Type* operand : x) require(*operand == *x[0], "the operands have one type");
  return *x[0];
}

Type comparison_type(const Node& node, const OperandTypes& x) {
  return {bool_, same_type<anything>(node, x).shape};
}

Type convert_type(const Node& node, const OperandTypes& x) {
  return {node.get<dtype>(), x[0]->shape};
}

Type bitcast_type(const Node& node, const OperandTypes& x) {
  const dtype to = node.get<dtype>();
  require(real_number(to) && real_number(x[0]->element) && itemsize(to) == itemsize(x[0]->element),
          "both dtypes are numbers of one width");
  return {to, x[0]->shape};
}

Type complex_type(const Node& node, const OperandTypes& x) {
  require(!is_half(x[0]->element), "the parts are float32 or float64");
  return {complex_dtype(x[0]->element), same_type<is_floating>(node, x).shape};
}

Type imag_type(const Node& node, const OperandTypes& x) {
  return {real_dtype(x[0]->element), same_type<is_complex>(node, x).shape};
}

Type select_type(const Node&, const OperandTypes& x) {
  require(*x[0] == Type{bool_, x[1]->shape} && *x[1] == *x[2],
          "a bool array chooses between two arrays of one type and its shape");
  return *x[1];
}

// Derivatives.

/// Where a slope is taken: the operands, and the result.
struct At {
  Value x;
  Value y;
  Value result;
};

using Slope = Value (*)(const At&);

/// The chain rule, given the slope in each operand.
template <Slope... Slopes>
Value chain(const JvpCall& call) {
  const At at{call.x.front(), call.x.back(), call.y};
  Value sum;
  std::size_t i = 0;
  for (const Slope slope : {Slopes...}) {
    if (const Value tangent = call.tangents[i++]) {
      sum = add_tangents(sum, apply(Op::scale, tangent, slope(at)));
    }
  }
  return sum;
}

/// The derivative of a step function, and of anything that is to count as a constant.
Value flat(const JvpCall&) { return {}; }

Value add_jvp(const JvpCall& call) { return add_tangents(call.tangents[0], call.tangents[1]); }

Value subtract_jvp(const JvpCall& call) {
  const Values& t = call.tangents;
  if (t[0] && t[1]) return t[0] - t[1];
  return t[0] ? t[0] : -t[1];
}

Value left(const At& at) { return at.x; }
Value right(const At& at) { return at.y; }
Value one(const At& at) { return full_like(at.x, 1); }
Value sqrt(Value x) { return apply(Op::sqrt, x); }
Value square(Value x) { return x * x; }

Value fma_jvp(const JvpCall& call) {
  const Values factors = drop_back(call.x, 1);
  return add_tangents(chain<right, left>({call.node, factors, call.y, call.tangents}),
                      call.tangents[2]);
}

/// Ties share the tangent evenly. A NaN result passes none on.
template <bool Greatest, bool First>
Value extreme_slope(const At& at) {
  const Value wins = Greatest == First ? less(at.y, at.x) : less(at.x, at.y);
  const Value share = select(equal(at.x, at.y), full_like(at.x, 0.5), full_like(at.x, 0));
  return select(wins, one(at), share);
}

Value pow_base_slope(const At& at) {
  return apply(Op::scale, at.y, apply(Op::pow, at.x, at.y - 1));
}

Value pow_exponent_slope(const At& at) {
  return apply(Op::scale, at.result, apply(Op::log, select(equal(at.x, 0), one(at), at.x)));
}

/// `x / hypot(at.x, at.y)^2`, without the overflow of the square.
Value over_squared_norm(Value x, const At& at) {
  const Value norm = apply(Op::hypot, at.x, at.y);
  return x / norm / norm;
}

/// The derivative of digamma, by the recurrence and the asymptotic series, or by reflection. It is
/// made of other primitives, so the chain of derivatives needs no more of its own.
Value trigamma(Value x) {
  using std::numbers::pi;
  constexpr int steps = 12;
  constexpr std::array bernoulli = {7.0 / 6,  -691.0 / 2730, 5.0 / 66, -1.0 / 30,
                                    1.0 / 42, -1.0 / 30,     1.0 / 6};
  const Value is_negative = less(x, 0);
  const Value y = select(is_negative, 1 - x, x);
  const Value u = 1 / (y + steps);
  const Value v = square(u);
  Value sum = full_like(x, 0);
  for (const double number : bernoulli) sum = (sum + number) * v;
  sum = (sum + 0.5 * u + 1) * u;
  for (int k = steps - 1; k >= 0; --k) sum = sum + square(1 / (y + k));
  const Value poles = square(pi / apply(Op::sin, pi * (x - apply(Op::rint, x))));
  return select(is_negative, poles - sum, sum);
}

/// A leg's share of the hypotenuse. At the origin it is 0, as the slope of `abs` is.
Value over_norm(Value leg, const At& at) {
  const Value is_origin = equal(at.result, 0);
  return leg / select(is_origin, one(at), at.result);
}

namespace slope {

using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::sqrt2;

Value dividend(const At& at) { return 1 / at.y; }
Value divisor(const At& at) { return -(at.result / at.y); }
Value modulus(const At& at) { return -apply(Op::floor_divide, at.x, at.y); }
Value abs(const At& at) { return apply(Op::sign, at.x); }
Value root(const At& at) { return 0.5 / at.result; }
Value cbrt(const At& at) { return 1 / (3 * square(at.result)); }
Value exp(const At& at) { return at.result; }
Value exp2(const At& at) { return at.result * ln2; }
Value expm1(const At& at) { return apply(Op::exp, at.x); }
Value log(const At& at) { return 1 / at.x; }
Value log2(const At& at) { return (1 / ln2) / at.x; }
Value log10(const At& at) { return (1 / ln10) / at.x; }
Value log1p(const At& at) { return 1 / (1 + at.x); }
Value sin(const At& at) { return apply(Op::cos, at.x); }
Value cos(const At& at) { return -apply(Op::sin, at.x); }
Value tan(const At& at) { return 1 + square(at.result); }
Value atanh(const At& at) {
  const Value below = 1 - at.x;
  return 1 / (below * (1 + at.x));
}
Value asin(const At& at) { return sqrt(atanh(at)); }
Value acos(const At& at) { return -asin(at); }
Value atan(const At& at) { return 1 / (1 + square(at.x)); }
Value opposite(const At& at) { return over_squared_norm(at.y, at); }
Value adjacent(const At& at) { return over_squared_norm(-at.x, at); }
Value first_leg(const At& at) { return over_norm(at.x, at); }
Value second_leg(const At& at) { return over_norm(at.y, at); }
Value sinh(const At& at) { return apply(Op::cosh, at.x); }
Value cosh(const At& at) { return apply(Op::sinh, at.x); }
Value tanh(const At& at) { return 1 - square(at.result); }
Value asinh(const At& at) {
  if (is_complex(at.x.element())) return sqrt(atan(at));
  return 1 / apply(Op::hypot, at.x, one(at));
}
Value acosh(const At& at) {
  const Value below = sqrt(at.x - 1);
  return 1 / (below * sqrt(at.x + 1));
}
Value erf(const At& at) { return (2 * inv_sqrtpi) * apply(Op::exp, -square(at.x)); }
Value erfc(const At& at) { return -erf(at); }
Value erfinv(const At& at) { return (0.5 / inv_sqrtpi) * apply(Op::exp, square(at.result)); }
Value ndtri(const At& at) { return (sqrt2 / inv_sqrtpi) * apply(Op::exp, 0.5 * square(at.result)); }
Value lgamma(const At& at) { return apply(Op::digamma, at.x); }
Value digamma(const At& at) {
  const dtype type = at.x.element();
  return convert(trigamma(convert(at.x, is_half(type) ? float32 : type)), type);
}

}  // namespace slope

// Transposes of the primitives that the derivatives above, or a user's, apply to tangents.

Values add_transpose(const TransposeCall& call) { return {call.cotangent, call.cotangent}; }

Values subtract_transpose(const TransposeCall& call) { return {call.cotangent, -call.cotangent}; }

Values negate_transpose(const TransposeCall& call) { return {-call.cotangent}; }

Values product_transpose(const TransposeCall& call) {
  require_linear(call.x[1] || (call.x[0] && call.node.op != Op::divide), call.node);
  const Value term = apply(call.node.op, call.cotangent, call.x[call.x[1] ? 1 : 0]);
  return {term, term};
}

Values no_transpose(const TransposeCall&) { return {}; }

Values convert_transpose(const TransposeCall& call) {
  return {convert(call.cotangent, call.types[0]->element)};
}

// As in JAX, a complex cotangent pairs with a tangent as the real part of their plain product.
Values complex_transpose(const TransposeCall& call) {
  return {real(call.cotangent), -imag(call.cotangent)};
}

Values imag_transpose(const TransposeCall& call) {
  const Value zero = full_like(call.cotangent, 0);
  return {complex(zero, -call.cotangent)};
}

Values select_transpose(const TransposeCall& call) {
  const Value zero = full_like(call.cotangent, 0);
  return {Value(), select(call.x[0], call.cotangent, zero),
          select(call.x[0], zero, call.cotangent)};
}

// The table.

Value batch(const BatchCall& call) {
  return call.x[0].builder().replay(call.node, call.mapped_from(0));
}

constexpr Primitive row(Op op, std::string_view name, std::size_t arity,
                        decltype(Primitive::infer) infer, int cost,
                        decltype(Primitive::jvp) jvp = nullptr,
                        decltype(Primitive::transpose) transpose = nullptr) {
  return {op, name, {arity}, infer, jvp, transpose, batch, cost};
}

constexpr auto all = same_type<anything>;
constexpr auto numbers = same_type<number>;
constexpr auto reals = same_type<real_number>;
constexpr auto inexact = same_type<is_inexact>;
constexpr auto floats = same_type<is_floating>;
constexpr auto integers = same_type<is_integer>;
constexpr auto logical = same_type<bits>;
constexpr int library = 60;  // a call into the C library

constexpr std::array elementwise_rows = {
    row(Op::convert, "convert", 1, convert_type, 1, linear_jvp, convert_transpose),
    row(Op::bitcast, "bitcast", 1, bitcast_type, 0, flat),
    row(Op::complex, "complex", 2, complex_type, 0, linear_jvp, complex_transpose),
    row(Op::imag, "imag", 1, imag_type, 0, linear_jvp, imag_transpose),
    row(Op::stop_gradient, "stop_gradient", 1, all, 0, flat, no_transpose),
    row(Op::select, "select", 3, select_type, 1, linear_jvp, select_transpose),
    row(Op::add, "add", 2, numbers, 1, add_jvp, add_transpose),
    row(Op::subtract, "subtract", 2, numbers, 1, subtract_jvp, subtract_transpose),
    row(Op::multiply, "multiply", 2, numbers, 1, chain<right, left>, product_transpose),
    row(Op::divide, "divide", 2, inexact, 6, chain<slope::dividend, slope::divisor>,
        product_transpose),
    row(Op::fma, "fma", 3, floats, 1, fma_jvp),
    row(Op::scale, "scale", 2, inexact, 3, chain<right, left>, product_transpose),
    row(Op::floor_divide, "floor_divide", 2, reals, library, flat),
    row(Op::remainder, "remainder", 2, reals, library, chain<one, slope::modulus>),
    row(Op::gcd, "gcd", 2, integers, 8 * library),
    row(Op::pow, "pow", 2, numbers, library, chain<pow_base_slope, pow_exponent_slope>),
    row(Op::maximum, "maximum", 2, all, 1,
        chain<extreme_slope<true, true>, extreme_slope<true, false>>),
    row(Op::minimum, "minimum", 2, all, 1,
        chain<extreme_slope<false, true>, extreme_slope<false, false>>),
    row(Op::negate, "negate", 1, numbers, 1, linear_jvp, negate_transpose),
    row(Op::abs, "abs", 1, reals, 1, chain<slope::abs>),
    row(Op::sign, "sign", 1, reals, 3, flat),
    row(Op::floor, "floor", 1, floats, 1, flat),
    row(Op::ceil, "ceil", 1, floats, 1, flat),
    row(Op::trunc, "trunc", 1, floats, 1, flat),
    row(Op::rint, "rint", 1, floats, 1, flat),
    row(Op::sqrt, "sqrt", 1, inexact, 8, chain<slope::root>),
    row(Op::cbrt, "cbrt", 1, floats, library, chain<slope::cbrt>),
    row(Op::exp, "exp", 1, inexact, 16, chain<slope::exp>),
    row(Op::exp2, "exp2", 1, inexact, library, chain<slope::exp2>),
    row(Op::expm1, "expm1", 1, inexact, library, chain<slope::expm1>),
    row(Op::log, "log", 1, inexact, 28, chain<slope::log>),
    row(Op::log2, "log2", 1, inexact, library, chain<slope::log2>),
    row(Op::log10, "log10", 1, inexact, library, chain<slope::log10>),
    row(Op::log1p, "log1p", 1, inexact, 38, chain<slope::log1p>),
    row(Op::sin, "sin", 1, inexact, library, chain<slope::sin>),
    row(Op::cos, "cos", 1, inexact, library, chain<slope::cos>),
    row(Op::tan, "tan", 1, inexact, library, chain<slope::tan>),
    row(Op::asin, "asin", 1, inexact, library, chain<slope::asin>),
    row(Op::acos, "acos", 1, inexact, library, chain<slope::acos>),
    row(Op::atan, "atan", 1, inexact, library, chain<slope::atan>),
    row(Op::atan2, "atan2", 2, floats, library, chain<slope::opposite, slope::adjacent>),
    row(Op::hypot, "hypot", 2, floats, library, chain<slope::first_leg, slope::second_leg>),
    row(Op::sinh, "sinh", 1, inexact, library, chain<slope::sinh>),
    row(Op::cosh, "cosh", 1, inexact, library, chain<slope::cosh>),
    row(Op::tanh, "tanh", 1, inexact, 24, chain<slope::tanh>),
    row(Op::asinh, "asinh", 1, inexact, library, chain<slope::asinh>),
    row(Op::acosh, "acosh", 1, inexact, library, chain<slope::acosh>),
    row(Op::atanh, "atanh", 1, inexact, library, chain<slope::atanh>),
    row(Op::erf, "erf", 1, floats, library, chain<slope::erf>),
    row(Op::erfc, "erfc", 1, floats, library, chain<slope::erfc>),
    row(Op::erfinv, "erfinv", 1, floats, 3 * library, chain<slope::erfinv>),
    row(Op::ndtri, "ndtri", 1, floats, 3 * library, chain<slope::ndtri>),
    row(Op::lgamma, "lgamma", 1, floats, 8 * library, chain<slope::lgamma>),
    row(Op::digamma, "digamma", 1, floats, 5 * library, chain<slope::digamma>),
    row(Op::equal, "equal", 2, comparison_type, 1),
    row(Op::not_equal, "not_equal", 2, comparison_type, 1),
    row(Op::less, "less", 2, comparison_type, 1),
    row(Op::less_equal, "less_equal", 2, comparison_type, 1),
    row(Op::bitwise_and, "bitwise_and", 2, logical, 1),
    row(Op::bitwise_or, "bitwise_or", 2, logical, 1),
    row(Op::bitwise_xor, "bitwise_xor", 2, logical, 1),
    row(Op::bitwise_not, "bitwise_not", 1, logical, 1),
    row(Op::shift_left, "shift_left", 2, integers, 1),
    row(Op::shift_right, "shift_right", 2, integers, 1),
};

}  // namespace

std::span<const Primitive> elementwise_primitives() { return elementwise_rows; }

}  // namespace jit::primitives
