#include "frontend/compound_assignment.h"

#include <jit/elementwise.h>

#include "frontend/numpy/any_size.h"
#include "frontend/promotion.h"

namespace jit {

array& frontend::compound_assign(std::string_view name, array& target, BinaryFunction op,
                                 const operand& other) {
  const Site site = site_of(name, other);
  array result = op({target, Access::where(other)}, other);
  if (Access::is_weak(target)) return target = std::move(result);
  if (const ir::Shape own = type_of(target, site).shape, made = type_of(result, site).shape;
      made != own) {
    require_sizes(
        site, same(made, own),
        "a result of shape {} does not fit in an array of shape {}; assign it with =", made, own);
    result = with_shape(site, result, own);
  }
  if (!is_same_kind(result.dtype(), target.dtype())) {
    site.fail<dtype_error>(
        "a {} result does not fit in an array of {}; assign it with =, or convert it with astype",
        result.dtype(), target.dtype());
  }
  return target = result.astype(target.dtype(), Access::where(other));
}

#define JIT_COMPOUND_OPERATOR(op, function)                        \
  array& array::operator op(const operand& other) & {              \
    return frontend::compound_assign(#op, *this, function, other); \
  }                                                                \
  void selection::operator op(assigned value) && { combine(#op, function, value); }
JIT_COMPOUND_OPERATOR(+=, add)
JIT_COMPOUND_OPERATOR(-=, subtract)
JIT_COMPOUND_OPERATOR(*=, multiply)
JIT_COMPOUND_OPERATOR(/=, divide)
JIT_COMPOUND_OPERATOR(%=, remainder)
JIT_COMPOUND_OPERATOR(&=, bitwise_and)
JIT_COMPOUND_OPERATOR(|=, bitwise_or)
JIT_COMPOUND_OPERATOR(^=, bitwise_xor)
JIT_COMPOUND_OPERATOR(<<=, left_shift)
JIT_COMPOUND_OPERATOR(>>=, right_shift)
#undef JIT_COMPOUND_OPERATOR

}  // namespace jit
