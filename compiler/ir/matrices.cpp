#include "compiler/ir/matrices.h"

#include <array>

#include "runtime/gpu.h"

namespace jit::ir {
namespace {

constexpr std::string_view position_prefix = "in batch element [";

Value compare_positions(Op op, Builder& builder, const Shape& shape, int first_from_end) {
  const int rank = static_cast<int>(shape.size());
  const Value first = builder.iota(shape, rank - first_from_end);
  return apply(op, first, builder.iota(shape, rank - 3 + first_from_end));
}

Value along(Value vectors, const Shape& shape, int from_end) {
  const int rank = static_cast<int>(shape.size());
  return broadcast(vectors, shape, join(axis_range(0, rank - 2), {rank - from_end}));
}

void name_one_more_position(std::string& problem, std::string_view position) {
  if (!problem.starts_with(position_prefix)) {
    problem = fmt::format("{}{}], {}", position_prefix, position, problem);
  } else {
    problem.insert(position_prefix.size(), fmt::format("{}, ", position));
  }
}

}  // namespace

Value solve(Value a, Value b, Part part) { return a.builder().add(Op::solve, {a, b}, part); }

Value solve_shared(Value a, Value b, Part part) {
  const int more = b.rank() - a.rank();
  if (more == 0) return solve(a, b, part);
  const Axes order =
      join(join(axis_range(more, b.rank() - 1), axis_range(0, more)), {b.rank() - 1});
  const Value moved = transpose(b, order);
  const Dim columns = element_count(drop_front(moved.shape(), a.rank() - 1));
  const Value x = solve(a, reshape(moved, join(drop_back(a.shape(), 1), {columns})), part);
  return transpose(reshape(x, moved.shape()), inverse_permutation(order));
}

Value inverse(Value a) { return solve(a, identity_like(a)); }

Value linalg(MatrixFunction function, Value a) {
  return a.builder().add(Op::linalg, {a}, function);
}

Value library(Routine routine, std::span<const Value> operands) {
  return operands.front().builder().add(Op::library, operands, routine);
}

runtime::RecordLayout<Dim> layout_of(Routine routine, const Shape& operand) {
  return {routine, operand[2], operand[1], static_cast<int>(operand[3].constant())};
}

Value adjoint(Value a) { return conj(swap_last_axes(a)); }

Value on_diagonal(Builder& builder, const Shape& shape) {
  return compare_positions(Op::equal, builder, shape, 1);
}

Value identity_like(Value a) { return convert(on_diagonal(a.builder(), a.shape()), a.element()); }

Value part_of(Value a, Part part) {
  if (part == Part::whole) return a;
  const Value is_inside =
      compare_positions(Op::less_equal, a.builder(), a.shape(), part == Part::lower ? 1 : 2);
  return select(is_inside, a, full_like(a, 0));
}

Value off_diagonal(Value a) {
  const Value zeros = full_like(a, 0);
  return select(on_diagonal(a.builder(), a.shape()), zeros, a);
}

Value hermitian(Value a) {
  const Value is_below = compare_positions(Op::less, a.builder(), a.shape(), 1);
  const Value mirrored = select(is_below, a, adjoint(a));
  if (!is_complex(a.element())) return mirrored;
  const Value real_parts = convert(real(a), a.element());
  return select(on_diagonal(a.builder(), a.shape()), real_parts, mirrored);
}

Value diagonal_of(Value a) {
  const Dim& n = rows_of(a);
  const Value flat = reshape(a, join(batch_of(a), {n * n}));
  Window window{drop_back(a.shape(), 1), Shape(flat.rank(), 0), Shape(flat.rank(), 1)};
  window.steps.back() = n + 1;
  return slice(flat, window);
}

Value first_columns(Value a, const Dim& count) { return slice_axis(a, a.rank() - 1, 0, count); }

Value in_every_row(Value vectors, const Shape& shape) { return along(vectors, shape, 1); }

Value in_every_column(Value vectors, const Shape& shape) { return along(vectors, shape, 2); }

Value throughout(Value numbers, const Shape& shape) {
  return broadcast(numbers, shape, axis_range(0, numbers.rank()));
}

Value check_elements(Value holds, Values details, Failure failure) {
  const std::size_t most_details = runtime::FailureRecord().details.size();
  const Scalar nowhere = Scalar::highest(int64);
  while (holds.rank() > 0) {
    const Axes last{holds.rank() - 1};
    const Value positions = holds.builder().iota(holds.shape(), last[0]);
    const Value beyond = full_like(positions, nowhere);
    const Value first = reduce(Op::minimum, select(holds, beyond, positions), last);
    const Value is_first = equal(positions, throughout(first, holds.shape()));
    for (Value& detail : details)
      detail = reduce(Op::minimum, select(is_first, detail, beyond), last);
    holds = equal(first, full_like(first, nowhere));
    const bool has_room = details.size() < most_details;
    name_one_more_position(failure.problem, has_room ? "{}" : "?");
    if (has_room) details = join({first}, details);
  }
  return check(holds, details, std::move(failure));
}

std::string_view name_of(Part part) {
  constexpr std::array names{"whole", "lower", "upper"};
  return names.at(static_cast<std::size_t>(part));
}

std::string_view name_of(MatrixFunction function) {
  constexpr std::array names{"cholesky",
                             "is_singular",
                             "det",
                             "det_sign",
                             "log_det",
                             "cofactors",
                             "eigh_values",
                             "eigh_vectors",
                             "eig_values",
                             "eig_vectors",
                             "q",
                             "complete_q",
                             "r",
                             "singular_values",
                             "u",
                             "vh",
                             "complete_u",
                             "complete_vh",
                             "pseudo_inverse"};
  static_assert(static_cast<std::size_t>(MatrixFunction::pseudo_inverse) + 1 == names.size());
  return names.at(static_cast<std::size_t>(function));
}

std::string_view name_of(Routine routine) {
  constexpr std::array names{"cholesky",     "lu",
                             "solve",        "solve_transposed",
                             "solve_upper",  "solve_upper_transposed",
                             "reflectors",   "orthogonal",
                             "eigvalsh",     "eigh",
                             "svdvals",      "svd",
                             "complete_svd", "eig"};
  static_assert(static_cast<std::size_t>(Routine::eig) + 1 == names.size());
  return names.at(static_cast<std::size_t>(routine));
}

}  // namespace jit::ir
