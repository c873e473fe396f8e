// A primitive is its rules. Each family's file holds them side by side, and they are written with
// ordinary graph operations, so whatever they produce can be transformed again.
#pragma once

#include <limits>
#include <span>
#include <stdexcept>
#include <string_view>

#include "compiler/ir/builder.h"
#include "compiler/ir/verifier.h"

namespace jit::primitives {

using namespace ir;  // NOLINT(google-build-using-namespace): rules are written in the IR's words

/// A node, seen by its forward derivative. At least one tangent is not empty.
struct JvpCall {
  const Node& node;
  const Values& x;
  Value y;
  const Values& tangents;
};

/// A node of a linear map, seen by its transpose. Operands that the map is linear in are empty in
/// `x`; the rule returns their cotangents.
struct TransposeCall {
  const Node& node;
  const OperandTypes& types;
  const Values& x;
  Value cotangent;
};

/// A node under vmap. A batched operand has the new axis first, and so must the result. At least
/// one operand is batched.
struct BatchCall {
  const Node& node;
  const Values& x;
  const Mask& batched;
  Dim size;

  /// Operand `i` with the new axis, whether or not it varies along it.
  [[nodiscard]] Value mapped(std::size_t i) const;
  /// The same for the operands from `first` on.
  [[nodiscard]] Values mapped_from(std::size_t first) const;
};

struct Arity {
  std::size_t least;
  std::size_t most = least;

  [[nodiscard]] bool admits(std::size_t count) const { return count >= least && count <= most; }
};

constexpr Arity at_least(std::size_t count) {
  return {count, std::numeric_limits<std::size_t>::max()};
}

struct RegionRules;

struct Primitive {
  Op op;
  std::string_view name;
  Arity arity;
  Type (*infer)(const Node& node, const OperandTypes& x);
  /// Null for a primitive that never has both an inexact operand and an inexact result.
  Value (*jvp)(const JvpCall& call) = nullptr;
  /// Null for a primitive that no jvp rule applies to a tangent.
  Values (*transpose)(const TransposeCall& call) = nullptr;
  /// Null for a primitive without operands.
  Value (*batch)(const BatchCall& call) = nullptr;
  /// Roughly the vector instructions that one element takes; it steers fusion and threading.
  int cost = 0;
  /// A region has these in place of the three rules above.
  const RegionRules* region = nullptr;
};

const Primitive& primitive(Op op);

std::span<const Primitive> source_primitives();
std::span<const Primitive> movement_primitives();
std::span<const Primitive> indexing_primitives();
std::span<const Primitive> reduction_primitives();
std::span<const Primitive> sequence_primitives();
std::span<const Primitive> contraction_primitives();
std::span<const Primitive> convolution_primitives();
std::span<const Primitive> matrix_primitives();
std::span<const Primitive> collective_primitives();
std::span<const Primitive> ordered_primitives();
std::span<const Primitive> control_primitives();
std::span<const Primitive> marker_primitives();
std::span<const Primitive> elementwise_primitives();

/// How a type rule says no.
struct BrokenRule : std::logic_error {
  using std::logic_error::logic_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw BrokenRule(otherwise);
}

/// Throws `trace_error` unless a node is linear in the tangents that it takes. Only a user's own
/// derivative can make one that is not.
void require_linear(bool holds, const Node& node);

/// Whether `axes` ascend, and lie below `rank`.
bool are_ascending_axes(const Axes& axes, int rank);

/// `axes`, once a batch axis stands before them.
Axes behind_batch(const Axes& axes);

/// `x` repeated along a new first axis.
Value repeat_first(Value x, const Dim& size);

/// A sum in which an empty value is zero.
Value add_tangents(Value a, Value b);

/// The tangent of operand `i`, as an array even when it is zero.
Value dense_tangent(const JvpCall& call, std::size_t i);

/// The jvp of a primitive that is linear in all its inexact operands together.
Value linear_jvp(const JvpCall& call);

/// The jvp of a primitive that is linear in each of its two operands.
Value bilinear_jvp(const JvpCall& call);

}  // namespace jit::primitives
