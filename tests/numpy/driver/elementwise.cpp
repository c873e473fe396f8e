#include "table.h"

#define UNARY(name) FUNCTION(name, operand)
#define BINARY(name) FUNCTION(name, operand, operand)
#define PREFIX(symbol) row<array>("unary" #symbol, [](const array& x) { return symbol x; })
#define INFIX(symbol)                    \
  row<operand, operand>("a" #symbol "b", \
                        [](const operand& a, const operand& b) { return a symbol b; })

namespace driver {

Table elementwise_table() {
  using Bound = std::optional<operand>;
  using Replacement = std::optional<double>;
  return {
      // clang-format off
      UNARY(negative), UNARY(positive), UNARY(abs), UNARY(absolute), UNARY(fabs), UNARY(sign),
      UNARY(square), UNARY(reciprocal), UNARY(real), UNARY(imag), UNARY(conj), UNARY(conjugate),
      UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(rint), UNARY(signbit), UNARY(sqrt),
      UNARY(cbrt), UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10),
      UNARY(log1p), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(arcsin), UNARY(asin), UNARY(arccos),
      UNARY(acos), UNARY(arctan), UNARY(atan), UNARY(sinh), UNARY(cosh), UNARY(tanh),
      UNARY(arcsinh), UNARY(asinh), UNARY(arccosh), UNARY(acosh), UNARY(arctanh), UNARY(atanh),
      UNARY(sinc), UNARY(deg2rad), UNARY(radians), UNARY(rad2deg), UNARY(degrees), UNARY(isnan),
      UNARY(isinf), UNARY(isfinite), UNARY(isposinf), UNARY(isneginf), UNARY(logical_not),
      UNARY(invert), UNARY(bitwise_invert), UNARY(bitwise_not), UNARY(erf), UNARY(erfc),
      UNARY(erfinv), UNARY(ndtr), UNARY(ndtri), UNARY(lgamma), UNARY(gammaln), UNARY(digamma),
      UNARY(sigmoid), UNARY(expit), UNARY(logit), UNARY(softplus),
      BINARY(add), BINARY(subtract), BINARY(multiply), BINARY(divide), BINARY(true_divide),
      BINARY(floor_divide), BINARY(remainder), BINARY(mod), BINARY(fmod), BINARY(divmod),
      BINARY(pow), BINARY(power), BINARY(float_power), BINARY(gcd), BINARY(lcm), BINARY(copysign),
      BINARY(nextafter), BINARY(hypot), BINARY(logaddexp), BINARY(logaddexp2), BINARY(arctan2),
      BINARY(atan2), BINARY(equal), BINARY(not_equal), BINARY(less), BINARY(less_equal),
      BINARY(greater), BINARY(greater_equal), BINARY(maximum), BINARY(minimum), BINARY(fmax),
      BINARY(fmin), BINARY(heaviside), BINARY(logical_and), BINARY(logical_or), BINARY(logical_xor),
      BINARY(bitwise_and), BINARY(bitwise_or), BINARY(bitwise_xor), BINARY(left_shift),
      BINARY(bitwise_left_shift), BINARY(right_shift), BINARY(bitwise_right_shift),
      PREFIX(-), PREFIX(+), PREFIX(~), PREFIX(!),
      INFIX(+), INFIX(-), INFIX(*), INFIX(/), INFIX(%), INFIX(&), INFIX(|), INFIX(^), INFIX(<<),
      INFIX(>>), INFIX(==), INFIX(!=), INFIX(<), INFIX(<=), INFIX(>), INFIX(>=),
      // clang-format on
      FUNCTION(round, operand, int),
      FUNCTION(angle, operand, bool),
      FUNCTION(nan_to_num, operand, double, Replacement, Replacement),
      FUNCTION(isclose, operand, operand, operand, operand, bool),
      FUNCTION(allclose, operand, operand, operand, operand, bool),
      FUNCTION(array_equal, operand, operand, bool),
      FUNCTION(where, operand, operand, operand),
      FUNCTION(clip, operand, Bound, Bound),
  };
}

}  // namespace driver
