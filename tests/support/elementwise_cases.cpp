#include <algorithm>
#include <iterator>

#include "compiler/primitives/primitive.h"
#include "tests/support/primitive_cases.h"

namespace tests {
namespace {

using jit::operand;

Dtypes dtypes_where(const std::function<bool(dtype)>& wanted) {
  Dtypes types;
  std::ranges::copy_if(all_dtypes, std::back_inserter(types), wanted);
  return types;
}

PrimitiveCase plain(Op op, const Dtypes& types, const std::vector<Domain>& domains,
                    const decltype(PrimitiveCase::eager)& eager) {
  const auto build = [=](Sketch& sketch, dtype type, const Dim& n) {
    return sketch.builder.add(op, sketch.operands(type, {n}, domains));
  };
  return {op, "", types, build, eager};
}

PrimitiveCase unary(Op op, const Dtypes& types, array (*f)(const operand&),
                    Domain domain = {-3, 3}) {
  return plain(op, types, {domain}, [f](const Arrays& x) { return f(x[0]); });
}

PrimitiveCase binary(Op op, const Dtypes& types, array (*f)(const operand&, const operand&),
                     Domain left = {-100, 100}, Domain right = {-9, 9}) {
  return plain(op, types, {left, right}, [f](const Arrays& x) { return f(x[0], x[1]); });
}

PrimitiveCase conversion(dtype to) {
  return {Op::convert, fmt::format("to {}", to),
          dtypes_where([&](dtype type) { return type != to; }),
          [to](Sketch& sketch, dtype type, const Dim& n) {
            return convert(sketch.operands(type, {n}, {{-300, 300}})[0], to);
          },
          [to](const Arrays& x) { return x[0].astype(to); }};
}

Value build_bitcast(Sketch& sketch, dtype type, const Dim& n) {
  const bool is_wide = itemsize(type) == 8;
  const Value x = sketch.operands(type, {n}, {{-1e9, 1e9}})[0];
  if (is_floating(type)) return bitcast(x, is_wide ? uint64 : int32);
  return bitcast(x, is_wide ? float64 : float32);
}

Value build_select(Sketch& sketch, dtype type, const Dim& n) {
  const Value condition = sketch.input(bool_, {n}, {0, 1});
  const Values sides = sketch.operands(type, {n}, {{-9, 9}, {-9, 9}});
  return select(condition, sides[0], sides[1]);
}

/// An integer has no negative powers.
Value build_integer_power(Sketch& sketch, dtype type, const Dim& n) {
  const Value base = sketch.operands(type, {n}, {{-9, 9}})[0];
  return apply(Op::pow, base, sketch.input(type, {n}, {0, 70}));
}

/// Users meet `scale` as the derivative of a product.
array eager_scale(const Arrays& x) {
  const auto times = [&](const array& a) { return a * x[1]; };
  return jit::jvp(times, std::tuple(x[0]), std::tuple(x[0])).second;
}

}  // namespace

std::string PrimitiveCase::name() const {
  return fmt::format("{} {}", jit::primitives::primitive(op).name, variant);
}

Example PrimitiveCase::example(dtype type, std::int64_t length, Shapes shapes,
                               std::uint64_t seed) const {
  Sketch sketch(shapes, seed);
  return sketch.finish({build(sketch, type, sketch.size(length))});
}

std::vector<PrimitiveCase> elementwise_cases() {
  const Dtypes floats = dtypes_where(jit::is_floating);
  const Dtypes integers = dtypes_where(jit::is_integer);
  const Dtypes numbers = dtypes_where([](dtype type) { return type != bool_; });
  const Dtypes logical = dtypes_where(std::not_fn(jit::is_floating));
  const Domain small{-3, 3};
  const Domain positive{0.1, 9};
  const Domain unit{-0.95, 0.95};
  const Domain distance{-2, 66};

  std::vector<PrimitiveCase> cases = {
      {Op::bitcast, "", {int32, int64, uint32, uint64, float32, float64}, build_bitcast, nullptr},
      unary(Op::stop_gradient, all_dtypes, jit::stop_gradient),
      {Op::select, "", all_dtypes, build_select,
       [](const Arrays& x) { return jit::where(x[0], x[1], x[2]); }},
      binary(Op::add, numbers, jit::add),
      binary(Op::subtract, numbers, jit::subtract),
      binary(Op::multiply, numbers, jit::multiply),
      binary(Op::divide, floats, jit::divide, small, positive),
      plain(Op::fma, floats, {small, small, small}, nullptr),
      plain(Op::scale, floats, {small, small}, eager_scale),
      binary(Op::floor_divide, numbers, jit::floor_divide),
      binary(Op::remainder, numbers, jit::remainder),
      binary(Op::gcd, integers, jit::gcd, {-1e4, 1e4}, {-1e4, 1e4}),
      binary(Op::pow, floats, jit::pow, positive, small),
      {Op::pow, "of integers", integers, build_integer_power,
       [](const Arrays& x) { return jit::pow(x[0], x[1]); }},
      binary(Op::maximum, all_dtypes, jit::maximum, small, small),
      binary(Op::minimum, all_dtypes, jit::minimum, small, small),
      unary(Op::negate, numbers, jit::negative),
      unary(Op::abs, numbers, jit::abs),
      unary(Op::sign, numbers, jit::sign),
      unary(Op::floor, floats, jit::floor),
      unary(Op::ceil, floats, jit::ceil),
      unary(Op::trunc, floats, jit::trunc),
      unary(Op::rint, floats, jit::round),
      unary(Op::sqrt, floats, jit::sqrt, positive),
      unary(Op::cbrt, floats, jit::cbrt),
      unary(Op::exp, floats, jit::exp),
      unary(Op::exp2, floats, jit::exp2),
      unary(Op::expm1, floats, jit::expm1),
      unary(Op::log, floats, jit::log, positive),
      unary(Op::log2, floats, jit::log2, positive),
      unary(Op::log10, floats, jit::log10, positive),
      unary(Op::log1p, floats, jit::log1p, {-0.9, 3}),
      unary(Op::sin, floats, jit::sin),
      unary(Op::cos, floats, jit::cos),
      unary(Op::tan, floats, jit::tan, {-1.4, 1.4}),
      unary(Op::asin, floats, jit::arcsin, unit),
      unary(Op::acos, floats, jit::arccos, unit),
      unary(Op::atan, floats, jit::arctan),
      binary(Op::atan2, floats, jit::arctan2, small, small),
      binary(Op::hypot, floats, jit::hypot, small, small),
      unary(Op::sinh, floats, jit::sinh),
      unary(Op::cosh, floats, jit::cosh),
      unary(Op::tanh, floats, jit::tanh),
      unary(Op::asinh, floats, jit::arcsinh),
      unary(Op::acosh, floats, jit::arccosh, {1.1, 9}),
      unary(Op::atanh, floats, jit::arctanh, unit),
      unary(Op::erf, floats, jit::erf),
      unary(Op::erfc, floats, jit::erfc),
      unary(Op::erfinv, floats, jit::erfinv, unit),
      unary(Op::ndtri, floats, jit::ndtri, {0.03, 0.97}),
      unary(Op::lgamma, floats, jit::lgamma, {0.2, 30}),
      unary(Op::digamma, floats, jit::digamma, {0.2, 30}),
      binary(Op::equal, all_dtypes, jit::equal, small, small),
      binary(Op::not_equal, all_dtypes, jit::not_equal, small, small),
      binary(Op::less, all_dtypes, jit::less, small, small),
      binary(Op::less_equal, all_dtypes, jit::less_equal, small, small),
      binary(Op::bitwise_and, logical, jit::bitwise_and),
      binary(Op::bitwise_or, logical, jit::bitwise_or),
      binary(Op::bitwise_xor, logical, jit::bitwise_xor),
      unary(Op::bitwise_not, logical, jit::invert),
      binary(Op::shift_left, integers, jit::left_shift, {-1e9, 1e9}, distance),
      binary(Op::shift_right, integers, jit::right_shift, {-1e9, 1e9}, distance),
  };
  std::ranges::transform(all_dtypes, std::back_inserter(cases), conversion);
  return cases;
}

std::vector<PrimitiveCase> primitive_cases() {
  std::vector<PrimitiveCase> cases = structural_cases();
  std::ranges::move(elementwise_cases(), std::back_inserter(cases));
  return cases;
}

}  // namespace tests
