#include "compiler/codegen/arithmetic.h"

#include <algorithm>

namespace jit::codegen {
namespace {

/// The MLIR op for each kind of number.
struct Names {
  std::string_view floating;
  std::string_view is_signed;
  std::string_view is_unsigned = is_signed;

  [[nodiscard]] std::string_view of(dtype type) const {
    if (is_floating(type)) return floating;
    return is_signed_integer(type) ? is_signed : is_unsigned;
  }
};

Code binary(const Names& names, const CodeOperand& a, const CodeOperand& b) {
  const Code x = a.beside(b);
  const Code y = b.beside(a);
  runtime::ensure(x.type == y.type, "both operands have one type");
  return x.builder->op(names.of(x.element()), x.type, {x, y});
}

Code compare(Comparison comparison, const CodeOperand& a, const CodeOperand& b) {
  const Code x = a.beside(b);
  return x.builder->compare(comparison, x, b.beside(a));
}

int width_of(dtype type) { return type == bool_ ? 1 : 8 * itemsize(type); }

}  // namespace

Code CodeOperand::beside(const CodeOperand& other) const {
  if (!code_) return constant_like(other.code_, number_);
  return splat(code_, std::max(code_.lanes(), other.code_.lanes()));
}

Code splat(Code x, int lanes) {
  return x.lanes() == lanes ? x : x.builder->op("vector.broadcast", {x.element(), lanes}, {x});
}

Code constant_like(Code like, Scalar value) {
  return like.builder->constant(value.to(like.element()), like.lanes());
}

Code operator+(const CodeOperand& a, const CodeOperand& b) {
  return binary({"arith.addf", "arith.addi"}, a, b);
}
Code operator-(const CodeOperand& a, const CodeOperand& b) {
  return binary({"arith.subf", "arith.subi"}, a, b);
}
Code operator*(const CodeOperand& a, const CodeOperand& b) {
  return binary({"arith.mulf", "arith.muli"}, a, b);
}
Code operator/(const CodeOperand& a, const CodeOperand& b) {
  return binary({"arith.divf", "arith.divsi", "arith.divui"}, a, b);
}
Code operator&(const CodeOperand& a, const CodeOperand& b) {
  return binary({{}, "arith.andi"}, a, b);
}
Code operator|(const CodeOperand& a, const CodeOperand& b) {
  return binary({{}, "arith.ori"}, a, b);
}
Code operator^(const CodeOperand& a, const CodeOperand& b) {
  return binary({{}, "arith.xori"}, a, b);
}
Code operator<<(const CodeOperand& a, const CodeOperand& b) {
  return binary({{}, "arith.shli"}, a, b);
}
Code operator>>(const CodeOperand& a, const CodeOperand& b) {
  return binary({{}, "arith.shrsi", "arith.shrui"}, a, b);
}

Code operator-(Code x) {
  return is_floating(x.element()) ? x.builder->op("arith.negf", x.type, {x}) : 0 - x;
}

Code operator~(Code x) { return x ^ -1; }

Code operator<(const CodeOperand& a, const CodeOperand& b) {
  return compare(Comparison::less, a, b);
}
Code operator<=(const CodeOperand& a, const CodeOperand& b) {
  return compare(Comparison::less_equal, a, b);
}
Code operator>(const CodeOperand& a, const CodeOperand& b) { return b < a; }
Code operator>=(const CodeOperand& a, const CodeOperand& b) { return b <= a; }
Code equal(const CodeOperand& a, const CodeOperand& b) { return compare(Comparison::equal, a, b); }
Code not_equal(const CodeOperand& a, const CodeOperand& b) {
  return compare(Comparison::not_equal, a, b);
}

Code select(Code condition, const CodeOperand& if_true, const CodeOperand& if_false) {
  const Code a = if_true.beside(if_false);
  const Code b = if_false.beside(if_true);
  const int lanes = std::max(condition.lanes(), a.lanes());
  return a.builder->op("arith.select", {a.element(), lanes},
                       {condition, splat(a, lanes), splat(b, lanes)});
}

Code lesser(const CodeOperand& a, const CodeOperand& b) { return select(a < b, a, b); }
Code greater(const CodeOperand& a, const CodeOperand& b) { return select(a > b, a, b); }

Code multiply_add(Code a, const CodeOperand& b, const CodeOperand& c) {
  if (!is_floating(a.element()) || !a.builder->target().has_fma) return a * b + c;
  const Code y = b.beside(a);
  const Code z = c.beside(y);
  return a.builder->op("math.fma", z.type, {splat(a, z.lanes()), splat(y, z.lanes()), z});
}

Code absolute(Code x) {
  if (is_floating(x.element())) return x.builder->op("math.absf", x.type, {x});
  return is_signed_integer(x.element()) ? select(x < 0, -x, x) : x;
}

Code copy_sign(Code magnitude, Code sign) { return binary({"math.copysign", {}}, magnitude, sign); }

Code floor_quotient(Code a, Code b) {
  const Code quotient = a / b;
  if (!is_signed_integer(a.element())) return quotient;
  const Code rest = a - quotient * b;
  return select(not_equal(rest, 0) & ((rest ^ b) < 0), quotient - 1, quotient);
}

Code bit_cast(Code x, dtype to) {
  if (!is_half(x.element()) && !is_half(to) && is_floating(x.element()) != is_floating(to)) {
    return x.builder->op("arith.bitcast", {to, x.lanes()}, {x});
  }
  x.type.element = to;  // MLIR's integers have no sign
  return x;
}

Code cast(Code x, dtype to) {
  const dtype from = x.element();
  if (from == to) return x;
  if (to == bool_) return not_equal(x, 0);
  const auto by = [&](std::string_view name) { return x.builder->op(name, {to, x.lanes()}, {x}); };
  if (is_floating(from) != is_floating(to)) {
    return by(is_floating(to) ? Names{{}, "arith.sitofp", "arith.uitofp"}.of(from)
                              : Names{{}, "arith.fptosi", "arith.fptoui"}.of(to));
  }
  if (width_of(to) == width_of(from)) return bit_cast(x, to);
  return by(width_of(to) > width_of(from)
                ? Names{"arith.extf", "arith.extsi", "arith.extui"}.of(from)
                : Names{"arith.truncf", "arith.trunci"}.of(from));
}

}  // namespace jit::codegen
