// Comparisons, and the functions that choose among values.
#include <jit/elementwise.h>
#include <jit/reductions.h>

#include "frontend/composite.h"
#include "frontend/movement.h"
#include "frontend/numpy/along_axes.h"
#include "frontend/numpy/any_size.h"
#include "frontend/ufunc.h"
#include "frontend/window.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;
using ir::Value;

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
  const auto has_fractions = [](const operand& x) {
    const array* held = Access::array_in(x);
    if (held == nullptr) return is_inexact(Access::number_in(x).type());
    return (Access::tensor_of(*held) || Access::traced(*held) != nullptr) &&
           is_inexact(held->dtype());
  };
  if (has_fractions(a) || has_fractions(b)) return binary(name, a, b, as_is, op);
  const Pair pair(name, a, b);
  const auto& [x, y] = pair.both;
  const auto is_exact = [&](const Argument& side) {
    return side.number() ? fits(*side.number(), pair.common)
                         : holds_exactly(pair.common, side.element());
  };
  if (!is_inexact(pair.common) && is_exact(x) && is_exact(y)) return pair.apply(pair.common, op);
  const auto wide = [](const Argument& side) { return side.element() == uint64 ? uint64 : int64; };
  return map_op(pair.site, wide(x) == wide(y) ? primitive : compare_mixed_signs,
                static_cast<std::int64_t>(op), {{x, wide(x)}, {y, wide(y)}});
}

Value is_plus_infinity(Value x) { return is_infinite(x) & ir::less(0, x); }
Value is_minus_infinity(Value x) { return is_infinite(x) & ir::less(x, 0); }

/// The inputs are a, b, rtol and atol, and `option` is whether NaNs are close to each other.
Value closeness(const BodyArguments& in) {
  const Value a = spread(in, 0);
  const Value b = spread(in, 1);
  const Value relative = magnitude(b) * spread(in, 2);
  const Value tolerance = relative + spread(in, 3);
  const Value is_within = ir::less_equal(magnitude(a - b), tolerance) & is_finite(b);
  const Value is_close = is_within | ir::equal(a, b);
  return in.option != 0 ? is_close | (is_nan(a) & is_nan(b)) : is_close;
}

array are_close(const Pair& pair, const operand& rtol, const operand& atol, bool equal_nan) {
  const dtype type = as_quotient(pair.common);
  const Argument relative(rtol, pair.site);
  const Argument absolute(atol, pair.site);
  without_complex(relative.element(), pair.site);
  without_complex(absolute.element(), pair.site);
  return map_op(pair.site, closeness, equal_nan,
                {{pair.both[0], type},
                 {pair.both[1], type},
                 {relative, real_dtype(type)},
                 {absolute, real_dtype(type)}});
}

template <Op Extreme>
Value ignoring_nan(Value a, Value b) {
  const Value both = ir::apply(Extreme, a, b);
  const Value unless_first = ir::select(is_nan(a), b, both);
  return ir::select(is_nan(b), a, unless_first);
}

Value step(Value x, Value at_zero) {
  const Value one_or_nan = ir::apply(Op::sign, x);
  return ir::select(ir::equal(x, 0), at_zero, ir::select(ir::less(x, 0), 0, one_or_nan));
}

Value clipped(const BodyArguments& in) {
  const Value value = spread(in, 0);
  const Value raised = ir::apply(Op::maximum, value, spread(in, 1));
  return ir::apply(Op::minimum, raised, spread(in, 2));
}

/// A number beyond the end of an integer type clips nothing, and so becomes that end.
array as_bound(const Site& site, const Argument& given, dtype type, bool is_lower) {
  if (!given.is_weak() || !is_integer(given.element()) || !is_integer(type))
    return given.to_array();
  const Scalar end = is_lower ? Scalar::lowest(type) : Scalar::highest(type);
  if (const std::optional<Scalar>& number = given.number()) {
    const bool is_beyond = !fits(*number, type) && (number->as<double>() < 0) == is_lower;
    return is_beyond ? Access::weak_scalar(end) : given.to_array();
  }
  if (!fits(end, given.element())) return given.held();
  const array within =
      map_op(site, primitive, static_cast<std::int64_t>(is_lower ? Op::maximum : Op::minimum),
             {{given, given.element()}, {Argument(end), given.element()}});
  return Access::with_weakness(within, true);
}

}  // namespace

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

array isnan(const operand& x) { return unary("isnan", x, as_is, formula<is_nan>); }
array isinf(const operand& x) { return unary("isinf", x, as_is, formula<is_infinite>); }
array isfinite(const operand& x) { return unary("isfinite", x, as_is, formula<is_finite>); }
array isposinf(const operand& x) {
  return unary("isposinf", x, without_complex, formula<is_plus_infinity>);
}
array isneginf(const operand& x) {
  return unary("isneginf", x, without_complex, formula<is_minus_infinity>);
}

array isclose(const operand& a, const operand& b, const operand& rtol, const operand& atol,
              bool equal_nan) {
  return are_close(Pair("isclose", a, b), rtol, atol, equal_nan);
}

array allclose(const operand& a, const operand& b, const operand& rtol, const operand& atol,
               bool equal_nan) {
  const array each = are_close(Pair("allclose", a, b), rtol, atol, equal_nan);
  const Composite call("allclose", a);
  return all(each);
}

array array_equal(const operand& a, const operand& b, bool equal_nan) {
  const Pair pair("array_equal", a, b);
  const Composite call("array_equal", a);
  const auto all_equal = [&](const operand& x, const operand& y) {
    return all(equal_nan ? equal(x, y) | (isnan(x) & isnan(y)) : equal(x, y));
  };
  const auto& [x, y] = pair.both;
  if (x.shape() == y.shape()) return all_equal(a, b);
  const Condition alike = same(x.shape(), y.shape());
  if (!alike.is_possible())
    return filled_beside(pair.site, x.number() ? y : x, Scalar(false), bool_, {});
  ir::Window shared = ir::whole_window(x.shape());
  for (int axis = 0; axis < x.rank(); ++axis)
    shared.shape[axis] = ir::min(x.shape()[axis], y.shape()[axis]);
  const array left = sliced(pair.site, x, shared, shared.shape);
  return truth_of(pair.site, alike) & all_equal(left, sliced(pair.site, y, shared, shared.shape));
}

array where(const operand& condition, const operand& a, const operand& b) {
  const Pair pair("where", a, b);
  return map_op(pair.site, primitive, static_cast<std::int64_t>(Op::select),
                {{Argument(condition, pair.site), bool_},
                 {pair.both[0], pair.common},
                 {pair.both[1], pair.common}});
}

array maximum(const operand& a, const operand& b) {
  return binary("maximum", a, b, as_is, Op::maximum);
}
array minimum(const operand& a, const operand& b) {
  return binary("minimum", a, b, as_is, Op::minimum);
}
array fmax(const operand& a, const operand& b) {
  return binary("fmax", a, b, as_is, formula<ignoring_nan<Op::maximum>>);
}
array fmin(const operand& a, const operand& b) {
  return binary("fmin", a, b, as_is, formula<ignoring_nan<Op::minimum>>);
}
array heaviside(const operand& x, const operand& at_zero) {
  return binary_on_floats("heaviside", x, at_zero, formula<step>);
}

array clip(const operand& x, const std::optional<operand>& low,
           const std::optional<operand>& high) {
  const Site site = site_of("clip", x);
  if (!low && !high) return Argument(x, site).to_array();
  if (!low || !high) {
    const Pair pair("clip", x, low ? *low : *high);
    const array bound = as_bound(site, pair.both[1], pair.common, low.has_value());
    return map_op(site, primitive, static_cast<std::int64_t>(low ? Op::maximum : Op::minimum),
                  {{pair.both[0], pair.common}, {{bound, site}, pair.common}});
  }
  const std::array given{Argument(x, site), Argument(*low, site), Argument(*high, site)};
  const dtype type = result_type(given, site);
  const array lower = as_bound(site, given[1], type, true);
  const array upper = as_bound(site, given[2], type, false);
  return map_op(site, clipped, 0, {{given[0], type}, {{lower, site}, type}, {{upper, site}, type}});
}

}  // namespace jit
