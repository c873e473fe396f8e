// Logic, and operations on bits.
#include <jit/elementwise.h>

#include "frontend/ufunc.h"

namespace jit {
namespace {

using namespace frontend;
using ir::Op;

dtype in_bools(dtype, const Site&) { return bool_; }

dtype in_integers(dtype type, const Site& site) {
  return in_numbers(without_floats(type, site), site);
}

}  // namespace

array logical_not(const operand& x) { return unary("logical_not", x, in_bools, Op::bitwise_not); }
array logical_and(const operand& a, const operand& b) {
  return binary("logical_and", a, b, in_bools, Op::bitwise_and);
}
array logical_or(const operand& a, const operand& b) {
  return binary("logical_or", a, b, in_bools, Op::bitwise_or);
}
array logical_xor(const operand& a, const operand& b) {
  return binary("logical_xor", a, b, in_bools, Op::bitwise_xor);
}

array invert(const operand& x) { return unary("invert", x, without_floats, Op::bitwise_not); }
array bitwise_invert(const operand& x) {
  return unary("bitwise_invert", x, without_floats, Op::bitwise_not);
}
array bitwise_not(const operand& x) {
  return unary("bitwise_not", x, without_floats, Op::bitwise_not);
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
array bitwise_left_shift(const operand& a, const operand& b) {
  return binary("bitwise_left_shift", a, b, in_integers, Op::shift_left);
}
array right_shift(const operand& a, const operand& b) {
  return binary("right_shift", a, b, in_integers, Op::shift_right);
}
array bitwise_right_shift(const operand& a, const operand& b) {
  return binary("bitwise_right_shift", a, b, in_integers, Op::shift_right);
}

}  // namespace jit
