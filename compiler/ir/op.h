#pragma once

#include <cstdint>

namespace jit::ir {

/// The primitives. They are strict: none promotes or broadcasts. `builder.h` describes the
/// structural ones, and `compiler/primitives/` holds the rules of all.
enum class Op : std::uint8_t {
  // sources
  parameter,
  constant,
  fill,
  iota,
  dimension,
  // movement
  copy,
  broadcast,
  reshape,
  transpose,
  slice,
  pad,
  update,
  concatenate,
  // indexing, reduction and contraction
  gather,
  scatter,
  reduce,
  cumulative,
  sort,
  argsort,
  matmul,
  // see `convolution.h`
  convolve,
  filter_gradient,
  // see `matrices.h`
  solve,
  linalg,
  library,
  // ordered, and yet with a value; see `collective.h`
  collective,
  // ordered
  check,
  print,
  assign,
  deliver,
  // statements about sizes; see `sizes.h`
  measure,
  require,
  // regions, which hold graphs; see `region.h`
  scan,
  while_loop,
  cond,
  checkpoint,
  recompute,
  mapped,
  custom_jvp,
  custom_vjp,
  custom_linear,
  result,
  // elementwise, from here to the end
  convert,
  bitcast,
  complex,
  imag,
  stop_gradient,
  select,
  add,
  subtract,
  multiply,
  divide,
  fma,
  scale,  ///< a product that is zero, of either sign, when either factor is: 0 * inf is 0
  floor_divide,
  remainder,
  gcd,
  pow,
  maximum,
  minimum,
  negate,
  abs,
  sign,
  floor,
  ceil,
  trunc,
  rint,
  sqrt,
  cbrt,
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  atan2,
  hypot,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  erfinv,
  ndtri,
  lgamma,
  digamma,
  equal,
  not_equal,
  less,
  less_equal,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  bitwise_not,
  shift_left,
  shift_right,
};

inline constexpr int op_count = static_cast<int>(Op::shift_right) + 1;

constexpr bool is_elementwise(Op op) { return op >= Op::convert; }

constexpr bool convolves(Op op) { return op == Op::convolve || op == Op::filter_gradient; }

constexpr bool is_linear_algebra(Op op) { return op >= Op::solve && op <= Op::library; }

/// Whether each element of a result accumulates over axes that the result lacks.
constexpr bool accumulates(Op op) { return op == Op::reduce || op == Op::matmul || convolves(op); }

/// Whether a result starts as a copy of its first operand, which may then be written over.
constexpr bool overwrites(Op op) { return op == Op::copy || op == Op::update || op == Op::scatter; }

/// Whether a node only says where its one operand's elements go.
constexpr bool is_view(Op op) { return op >= Op::broadcast && op <= Op::slice; }

constexpr bool is_region(Op op) { return op >= Op::scan && op < Op::result; }
constexpr bool is_loop(Op op) { return op == Op::scan || op == Op::while_loop; }

/// Whether a region's bodies include rules for its derivative.
constexpr bool is_custom(Op op) { return op >= Op::custom_jvp && op <= Op::custom_linear; }

/// Whether a node is there only for its effect. No pass drops, repeats or reorders such nodes.
constexpr bool is_ordered(Op op) { return op >= Op::check && op <= Op::deliver; }

constexpr bool has_value(Op op) { return op < Op::check || op >= Op::result; }

}  // namespace jit::ir
