#include "compiler/ir/matrices.h"

#include "compiler/primitives/matrix_derivatives.h"

namespace jit::primitives {
namespace {

using enum MatrixFunction;

void require_matrices(const Type& type, bool are_square) {
  require(type.element >= float32, "it takes real or complex floats of 32 or 64 bits");
  require(type.rank() >= 2, "it takes matrices");
  require(!are_square || type.shape.back() == type.shape[type.rank() - 2],
          "the matrices are square");
}

Type solve_type(const Node& node, const OperandTypes& x) {
  require(std::holds_alternative<Part>(node.attributes), "it says what part it reads");
  require_matrices(*x[0], true);
  require(x[1]->element == x[0]->element && x[1]->rank() == x[0]->rank() &&
              drop_back(x[1]->shape, 1) == drop_back(x[0]->shape, 1),
          "the right-hand sides differ from the matrices only in their columns");
  return *x[1];
}

Value solve_jvp(const JvpCall& call) {
  const Part part = call.node.get<Part>();
  const Values& t = call.tangents;
  const Value from_matrix = t[0] ? -matmul(part_of(t[0], part), call.y) : Value();
  return solve(call.x[0], add_tangents(t[1], from_matrix), part);
}

Values solve_transpose(const TransposeCall& call) {
  require_linear(static_cast<bool>(call.x[0]), call.node);
  Part part = call.node.get<Part>();
  if (part != Part::whole) part = part == Part::lower ? Part::upper : Part::lower;
  return {Value(), solve(swap_last_axes(call.x[0]), call.cotangent, part)};
}

Value solve_batch(const BatchCall& call) {
  return solve_shared(call.x[0], call.mapped(1), call.node.get<Part>());
}

Type linalg_type(const Node& node, const OperandTypes& x) {
  const auto function = node.get<MatrixFunction>();
  require_matrices(*x[0], function < q);
  const dtype type = x[0]->element;
  const Shape batch = drop_back(x[0]->shape, 2);
  require(function == pseudo_inverse ? x.size() == 2 && *x[1] == Type{real_dtype(type), batch}
                                     : x.size() == 1,
          "only a pseudo-inverse takes a cutoff, which is a real number for each matrix");
  const Dim& m = x[0]->shape[batch.size()];
  const Dim& n = x[0]->shape.back();
  const Dim k = min(m, n);
  switch (function) {
    case is_singular: return {bool_, batch};
    case det:
    case det_sign: return {type, batch};
    case log_det: return {real_dtype(type), batch};
    case eigh_values:
    case singular_values: return {real_dtype(type), join(batch, {k})};
    case eig_values: return {complex_dtype(type), join(batch, {n})};
    case eig_vectors: return {complex_dtype(type), x[0]->shape};
    case q:
    case u: return {type, join(batch, {m, k})};
    case r:
    case vh: return {type, join(batch, {k, n})};
    case complete_q:
    case complete_u: return {type, join(batch, {m, m})};
    case complete_vh: return {type, join(batch, {n, n})};
    case pseudo_inverse: return {type, join(batch, {n, m})};
    default: return *x[0];
  }
}

Value linalg_jvp(const JvpCall& call) {
  if (!call.tangents[0]) return {};
  return matrix_derivative(call.node.get<MatrixFunction>(), call.x[0], call.y, call.tangents[0]);
}

Value linalg_batch(const BatchCall& call) {
  return call.x[0].builder().replay(call.node, call.mapped_from(0));
}

Type library_type(const Node& node, const OperandTypes& x) {
  const auto routine = node.get<Routine>();
  const auto& [real, shape] = *x[0];
  require(
      (real == float32 || real == float64) && shape.size() == 4 && (shape[3] == 1 || shape[3] == 2),
      "it takes [batch, columns, rows, 1 or 2] real floats of 32 or 64 bits");
  const Dim& batches = shape[0];
  const Dim& rows = shape[2];
  if (solves(routine)) {
    require(x.size() == 3 && *x[1] == Type{real, {batches, rows, rows, shape[3]}} &&
                *x[2] == Type{int32, {batches, rows}},
            "it is given factors and pivots for these rows");
  } else if (routine == Routine::orthogonal) {
    require(x.size() == 2 && *x[1] == Type{real, {batches, shape[1], shape[3]}},
            "it is given a scale for each column");
  } else {
    require(x.size() == 1, "it is given nothing more");
    const bool takes_any = routine == Routine::reflectors ||
                           (routine >= Routine::svdvals && routine <= Routine::complete_svd);
    require(takes_any || shape[1] == rows, "the matrices are square");
  }
  return {real, {batches, layout_of(routine, shape).total}};
}

Value library_jvp(const JvpCall& call) {
  runtime::Site{"library", call.node.location}.fail<error>(
      "a routine has no derivative; differentiate the graph before it is optimized");
}

Value library_batch(const BatchCall& call) {
  Values operands = call.mapped_from(0);
  for (Value& x : operands)
    x = reshape(x, join({x.shape()[0] * x.shape()[1]}, drop_front(x.shape(), 2)));
  return reshape(library(call.node.get<Routine>(), operands),
                 join({call.size}, call.node.type.shape));
}

constexpr std::array matrices_rows = {
    Primitive{Op::solve, "solve", {2}, solve_type, solve_jvp, solve_transpose, solve_batch},
    Primitive{Op::linalg, "linalg", {1, 2}, linalg_type, linalg_jvp, nullptr, linalg_batch},
    Primitive{Op::library, "library", {1, 3}, library_type, library_jvp, nullptr, library_batch},
};

}  // namespace

std::span<const Primitive> matrix_primitives() { return matrices_rows; }

}  // namespace jit::primitives
