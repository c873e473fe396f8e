// What the elementwise functions share. Each is a name, a rule that picks the dtype to compute in,
// and a body, which is most often a primitive or a formula.
#pragma once

#include <array>
#include <concepts>
#include <string_view>

#include "frontend/map_op.h"
#include "frontend/promotion.h"

namespace jit::frontend {

/// From the operands' common dtype to the one that an op computes in.
using Rule = dtype (*)(dtype common, const Site& site);

dtype as_is(dtype type, const Site& site);
/// Bools count as int8.
dtype in_numbers(dtype type, const Site& site);
/// Bools and integers count as the float that holds them.
dtype in_floats(dtype type, const Site& site);
/// Bools and integers count as the float that dividing them gives.
dtype in_quotients(dtype type, const Site& site);
dtype without_bools(dtype type, const Site& site);
dtype without_complex(dtype type, const Site& site);
dtype without_floats(dtype type, const Site& site);
dtype in_real_numbers(dtype type, const Site& site);
dtype in_real_floats(dtype type, const Site& site);

/// The body that applies the primitive which its option names.
ir::Value primitive(const BodyArguments& in);

/// A body, and the option that it is to be called with.
struct Computation {
  Computation(Body function, std::int64_t choice = 0) : body(function), option(choice) {}
  Computation(Body function, ir::Op op) : body(function), option(static_cast<std::int64_t>(op)) {}
  /// Just this primitive.
  Computation(ir::Op op) : Computation(primitive, op) {}

  Body body;
  std::int64_t option;
};

constexpr dtype own_precision(dtype type) { return type; }

/// The body that applies a function of one or two values. If `Precision` widens their dtype, the
/// function works in the wider one, and only its result is rounded.
template <auto Function, dtype (*Precision)(dtype) = own_precision>
ir::Value formula(const BodyArguments& in) {
  const dtype given = in.x[0].element();
  const dtype working = Precision(given);
  ir::Value result = ir::convert(spread(in, 0), working);
  if constexpr (std::invocable<decltype(Function), ir::Value>) {
    result = Function(result);
  } else {
    result = Function(result, ir::convert(spread(in, 1), working));
  }
  return working == given ? result : ir::convert(result, given);
}

/// The operands of a binary op.
struct Pair {
  Pair(std::string_view name, const operand& a, const operand& b);

  [[nodiscard]] array apply(dtype type, Computation computation) const;

  Site site;
  std::array<Argument, 2> both;
  dtype common;
};

array unary(std::string_view name, const operand& x, Rule rule, Computation computation);
array binary(std::string_view name, const operand& a, const operand& b, Rule rule,
             Computation computation);
/// A function of two real floats. As in NumPy, integers compute in the smallest float that holds
/// each of them, which may be too small for their common dtype.
array binary_on_floats(std::string_view name, const operand& a, const operand& b,
                       Computation computation);

// Pieces of formulas.

ir::Value is_infinite(ir::Value x);
ir::Value is_finite(ir::Value x);
/// The absolute value, of any dtype.
ir::Value magnitude(ir::Value x);

}  // namespace jit::frontend
