#include "table.h"

namespace driver {

READS(jit::norm_order) {
  if (const auto* name = argument.as<std::string>()) return jit::norm_order(name->c_str());
  const auto power = Reader<double>::read(argument);
  return power ? jit::norm_order(*power) : jit::norm_order(jit::none);
}

Table products_table() {
  return {
      FUNCTION(matmul, operand, operand),
      FUNCTION(dot, operand, operand),
      FUNCTION(vdot, operand, operand),
      FUNCTION(vecdot, operand, operand, int),
      FUNCTION(inner, operand, operand),
      FUNCTION(outer, operand, operand),
      FUNCTION(kron, operand, operand),
      FUNCTION(cross, operand, operand, int),
      FUNCTION(tensordot, operand, operand, int),
      FUNCTION(tensordot, operand, operand, axes, axes),
      row<std::string, Arrays>("einsum", [](const std::string& text,
                                            const Arrays& xs) { return jit::einsum(text, xs); }),
      FUNCTION(norm, operand, jit::norm_order, axes, reduced_axes),
      FUNCTION(linalg::vector_norm, operand, axes, reduced_axes, double),
      FUNCTION(linalg::matrix_norm, operand, reduced_axes, jit::norm_order),
      FUNCTION(tril, operand, dim),
      FUNCTION(triu, operand, dim),
      FUNCTION(diag, operand, int),
      FUNCTION(diagonal, operand, int, int, int),
      FUNCTION(trace, operand, int, int, int, MaybeDtype),
  };
}

}  // namespace driver
