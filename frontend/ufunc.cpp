#include "frontend/ufunc.h"

#include <algorithm>

#include <jit/constants.h>

#include "frontend/ufunc_shortcut.h"

namespace jit::frontend {

using ir::Op;
using ir::Value;

dtype as_is(dtype type, const Site&) { return type; }
dtype in_numbers(dtype type, const Site&) { return type == bool_ ? int8 : type; }
dtype in_floats(dtype type, const Site&) { return as_floating(type); }
dtype in_quotients(dtype type, const Site&) { return as_quotient(type); }

dtype without_bools(dtype type, const Site& site) {
  if (type == bool_)
    site.fail<dtype_error>("it is not defined on bools; use ^ or ~, or convert with astype");
  return type;
}

dtype without_complex(dtype type, const Site& site) {
  if (is_complex(type)) {
    site.fail<dtype_error>(
        "it needs real numbers, but its operands promote to {}; take real, imag or abs first",
        type);
  }
  return type;
}

dtype without_floats(dtype type, const Site& site) {
  if (is_inexact(type)) {
    site.fail<dtype_error>(
        "it needs integers or bools, but its operands promote to {}; convert with astype", type);
  }
  return type;
}

dtype in_real_numbers(dtype type, const Site& site) {
  return in_numbers(without_complex(type, site), site);
}

dtype in_real_floats(dtype type, const Site& site) {
  return as_floating(without_complex(type, site));
}

Value primitive(const BodyArguments& in) {
  ir::Values x;
  for (std::size_t i = 0; i < in.x.size(); ++i) x.push_back(spread(in, i));
  return in.builder.add(static_cast<Op>(in.option), x);
}

Pair::Pair(std::string_view name, const operand& a, const operand& b)
    : site(site_of(name, a)),
      both{Argument(a, site), Argument(b, site)},
      common(result_type(both, site)) {}

array Pair::apply(dtype type, Computation computation) const {
  // The result is weak too, and may yet meet an array wider than the default float.
  if (both[0].is_weak() && both[1].is_weak() && is_inexact(type)) type = promote(type, float64);
  return map_op(site, computation.body, computation.option, {{both[0], type}, {both[1], type}});
}

array unary(std::string_view name, const operand& x, Rule rule, Computation computation) {
  if (Tensor result = try_shortcut(name, std::array{&x}, rule, computation))
    return Access::make(std::move(result));
  const Site site = site_of(name, x);
  const Argument argument(x, site);
  return map_op(site, computation.body, computation.option,
                {{argument, rule(argument.element(), site)}});
}

array binary(std::string_view name, const operand& a, const operand& b, Rule rule,
             Computation computation) {
  if (Tensor result = try_shortcut(name, std::array{&a, &b}, rule, computation))
    return Access::make(std::move(result));
  const Pair pair(name, a, b);
  return pair.apply(rule(pair.common, pair.site), computation);
}

array binary_on_floats(std::string_view name, const operand& a, const operand& b,
                       Computation computation) {
  const Pair pair(name, a, b);
  const auto& [x, y] = pair.both;
  if (is_inexact(pair.common) || x.is_weak() || y.is_weak())
    return pair.apply(in_real_floats(pair.common, pair.site), computation);
  const auto width = [](dtype type) { return itemsize(type); };
  return pair.apply(std::ranges::max(as_floating(x.element()), as_floating(y.element()), {}, width),
                    computation);
}

Value is_infinite(Value x) {
  if (is_floating(x.element())) return ir::equal(magnitude(x), inf);
  if (!is_complex(x.element())) return x.builder().fill(false, x.shape());
  const Value first = is_infinite(ir::real(x));
  return first | is_infinite(ir::imag(x));
}

Value is_finite(Value x) {
  if (is_floating(x.element())) return ir::less(magnitude(x), inf);
  if (!is_complex(x.element())) return x.builder().fill(true, x.shape());
  const Value first = is_finite(ir::real(x));
  return first & is_finite(ir::imag(x));
}

Value magnitude(Value x) {
  if (!is_complex(x.element())) return x.element() == bool_ ? x : ir::apply(Op::abs, x);
  const Value first = ir::real(x);
  return ir::apply(Op::hypot, first, ir::imag(x));
}

}  // namespace jit::frontend
