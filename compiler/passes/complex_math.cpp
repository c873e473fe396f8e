#include "compiler/passes/complex_math.h"

namespace jit::passes {
namespace {

using namespace ir;

Parts product(const Parts& a, const Parts& b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

Parts scale(const Parts& a, const Parts& b) {
  const auto is_zero = [](const Parts& z) { return equal(z.real, 0) & equal(z.imag, 0); };
  const Value vanishes = is_zero(a) | is_zero(b);
  const Value zero = full_like(a.real, 0);
  const auto [real, imag] = product(a, b);
  return {select(vanishes, zero, real), select(vanishes, zero, imag)};
}

}  // namespace

Parts complex_elementwise(Op op, std::span<const Parts> x) {
  switch (op) {
    case Op::add: return {x[0].real + x[1].real, x[0].imag + x[1].imag};
    case Op::subtract: return {x[0].real - x[1].real, x[0].imag - x[1].imag};
    case Op::negate: return {-x[0].real, -x[0].imag};
    case Op::multiply: return product(x[0], x[1]);
    case Op::scale: return scale(x[0], x[1]);
    default: runtime::unreachable("a complex primitive with no formula");
  }
}

}  // namespace jit::passes
