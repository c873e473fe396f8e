// C++'s operators on generated values, each one machine operation. Operands have one dtype; a
// scalar beside a vector is repeated, and a C++ number takes the type of the value beside it.
#pragma once

#include "compiler/codegen/code_builder.h"

namespace jit::codegen {

class CodeOperand {
 public:
  CodeOperand(Code code) : code_(code) {}
  template <element T>
  CodeOperand(T number) : number_(number) {}

  /// This operand, with the dtype of `other` if it has none, and at least as many lanes.
  [[nodiscard]] Code beside(const CodeOperand& other) const;

 private:
  Code code_;
  Scalar number_;
};

Code splat(Code x, int lanes);
Code constant_like(Code like, Scalar value);

Code operator+(const CodeOperand& a, const CodeOperand& b);
Code operator-(const CodeOperand& a, const CodeOperand& b);
Code operator*(const CodeOperand& a, const CodeOperand& b);
/// Integers round towards zero, and must not divide by zero or overflow.
Code operator/(const CodeOperand& a, const CodeOperand& b);
Code operator&(const CodeOperand& a, const CodeOperand& b);
Code operator|(const CodeOperand& a, const CodeOperand& b);
Code operator^(const CodeOperand& a, const CodeOperand& b);
/// The distance must be less than the width.
Code operator<<(const CodeOperand& a, const CodeOperand& b);
Code operator>>(const CodeOperand& a, const CodeOperand& b);
Code operator-(Code x);
Code operator~(Code x);

Code operator<(const CodeOperand& a, const CodeOperand& b);
Code operator<=(const CodeOperand& a, const CodeOperand& b);
Code operator>(const CodeOperand& a, const CodeOperand& b);
Code operator>=(const CodeOperand& a, const CodeOperand& b);
Code equal(const CodeOperand& a, const CodeOperand& b);
Code not_equal(const CodeOperand& a, const CodeOperand& b);

Code select(Code condition, const CodeOperand& if_true, const CodeOperand& if_false);
/// `a` if it is less, or greater, and otherwise `b`: so `b` when either is NaN.
Code lesser(const CodeOperand& a, const CodeOperand& b);
Code greater(const CodeOperand& a, const CodeOperand& b);
/// `a * b + c`, rounded once if the target can do that.
Code multiply_add(Code a, const CodeOperand& b, const CodeOperand& c);
Code absolute(Code x);
Code copy_sign(Code magnitude, Code sign);
/// The quotient of integers, rounded down.
Code floor_quotient(Code a, Code b);

Code bit_cast(Code x, dtype to);
/// As a C++ cast: a float must be in range of the integer that it becomes.
Code cast(Code x, dtype to);

}  // namespace jit::codegen
