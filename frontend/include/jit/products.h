// Products of vectors, matrices and tensors, and norms. Only `vdot` and `vecdot` conjugate.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <jit/array.h>
#include <jit/matmul.h>

namespace jit {

/// Sums products over the last axis of `a` and the last but one of `b`, or a vector's only axis.
array dot(const operand& a, const operand& b);
/// The sum of conj(a) * b over all elements, with both arrays flattened.
array vdot(const operand& a, const operand& b);
/// The sum of conj(a) * b along one axis, while the other axes broadcast.
array vecdot(const operand& a, const operand& b, int axis = -1);
/// Sums products over the last axis of each.
array inner(const operand& a, const operand& b);
/// The matrix of each element of `a` times each element of `b`.
array outer(const operand& a, const operand& b);
/// The Kronecker product: a block `a[i, j] * b` for each element of `a`.
array kron(const operand& a, const operand& b);
/// The cross product of the 3-vectors along an axis, while the other axes broadcast.
array cross(const operand& a, const operand& b, int axis = -1);

/// Sums products over the last `count` axes of `a` and the first `count` of `b`.
array tensordot(const operand& a, const operand& b, int count = 2);
/// Sums products over these axes of `a`, each paired with one of `b`.
array tensordot(const operand& a, const operand& b, const axes& of_a, const axes& of_b);

/// Sums products as subscripts such as "ij,kj->ik" say, two operands at a time in a cheap order.
array einsum(const detail::located<std::string_view>& subscripts,
             const std::vector<array>& operands);
template <std::convertible_to<array>... Operands>
array einsum(const detail::located<std::string_view>& subscripts, const Operands&... operands) {
  return einsum(subscripts, std::vector<array>{array(operands)...});
}

/// Which norm is meant: a number, which may be infinite, "fro", "nuc", or `none` for Euclid's.
struct norm_order {
  norm_order(std::nullopt_t) {}
  template <class T>
    requires std::is_arithmetic_v<T>
  norm_order(T number) : power(static_cast<double>(number)) {}
  norm_order(const char* text) : name(text) {}

  std::optional<double> power;
  std::optional<std::string> name;
};

/// The norm of the vectors along one axis, or of the matrices in two, with slope 0 at 0.
array norm(const operand& x, const norm_order& order = none, const axes& along = none,
           reduced_axes keep = reduced_axes::dropped);
inline array norm(const operand& x, keepdims_t keep) { return norm(x, none, none, keep); }

namespace linalg {

using jit::norm;

/// The norm of the elements along any number of axes, taken as one vector.
array vector_norm(const operand& x, const axes& along = none,
                  reduced_axes keep = reduced_axes::dropped, double order = 2);
/// The norm of the matrices in the last two axes.
array matrix_norm(const operand& x, reduced_axes keep = reduced_axes::dropped,
                  const norm_order& order = "fro");

}  // namespace linalg
}  // namespace jit
