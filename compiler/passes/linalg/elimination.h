#pragma once

#include <memory>

#include "compiler/ir/matrices.h"

namespace jit::passes {

/// Gaussian elimination with partial pivoting, of a stack of square matrices.
class Elimination {
 public:
  virtual ~Elimination() = default;

  [[nodiscard]] virtual ir::Value solve(ir::Value b, bool is_transposed) const = 0;
  [[nodiscard]] virtual ir::Value is_singular() const = 0;
  [[nodiscard]] virtual ir::Value det() const = 0;
  [[nodiscard]] virtual ir::Value det_sign() const = 0;
  [[nodiscard]] virtual ir::Value log_det() const = 0;
  /// Puts a number for each matrix in place of its pivots that are zero.
  virtual void replace_zero_pivots(ir::Value replacement) = 0;
};

/// |z|, of a real or complex `z`.
inline ir::Value modulus(ir::Value z) {
  if (!is_complex(z.element())) return apply(ir::Op::abs, z);
  const ir::Value part = ir::real(z);
  return apply(ir::Op::hypot, part, ir::imag(z));
}

/// z / |z|, or 0.
inline ir::Value phase(ir::Value z) {
  if (!is_complex(z.element())) return apply(ir::Op::sign, z);
  const ir::Value length = modulus(z);
  const ir::Value safe = length + convert(equal(length, 0), length.element());
  const ir::Value part = ir::real(z) / safe;
  return ir::complex(part, ir::imag(z) / safe);
}

inline ir::Value negated_if(ir::Value condition, ir::Value x) { return select(condition, -x, x); }

}  // namespace jit::passes
