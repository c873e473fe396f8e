#include "compiler/passes/linalg/routines.h"

#include <limits>

#include "compiler/ir/order.h"
#include "compiler/passes/linalg/records.h"

namespace jit::passes {
namespace {

using namespace ir;

Value or_nans(Value are_good, Value x) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const Value nans =
      is_complex(x.element()) ? full_like(x, std::complex(nan, nan)) : full_like(x, nan);
  return select(throughout(are_good, x.shape()), x, nans);
}

/// Calls a routine that iterates, and which might never stop if it met a NaN.
class Iteration {
 public:
  Iteration(Routine routine, Value a) : Iteration(routine, a, are_finite(a)) {}

  [[nodiscard]] Value checked(Value part) const {
    return or_nans(are_finite_ & records.have_succeeded(), part);
  }

  const Records records;

 private:
  Iteration(Routine routine, Value a, Value finite)
      : records(routine, only_where(finite, a)), are_finite_(finite) {}

  static Value are_finite(Value a) {
    const Value difference = a - a;
    return reduce(Op::minimum, equal(difference, 0), {a.rank() - 2, a.rank() - 1});
  }

  static Value only_where(Value are_kept, Value a) {
    const Value zeros = full_like(a, 0);
    return select(throughout(are_kept, a.shape()), a, zeros);
  }

  Value are_finite_;
};

/// The pivots that swap no rows.
Value unmoved(Value a) {
  return convert(a.builder().iota({element_count(batch_of(a)), rows_of(a)}, 1) + 1, int32);
}

class LibraryElimination final : public Elimination {
 public:
  explicit LibraryElimination(Value a) {
    const Records records(Routine::lu, a);
    factors_ = records.matrices();
    swaps_ = records.pivots();
  }

  [[nodiscard]] Value solve(Value b, bool is_transposed) const override {
    return Records(is_transposed ? Routine::solve_transposed : Routine::solve, b,
                   {column_major(factors_), swaps_})
        .matrices();
  }

  [[nodiscard]] Value is_singular() const override {
    return total(Op::maximum, equal(pivots(), 0));
  }

  /// As in NumPy, logarithms keep a long product from overflowing on its way.
  [[nodiscard]] Value det() const override {
    const Value size = convert(apply(Op::exp, wide_log_det()), factors_.element());
    return det_sign() * size;
  }

  [[nodiscard]] Value det_sign() const override {
    const Value moves = convert(not_equal(swaps_, unmoved(factors_)), int64);
    const Value is_odd = reshape(equal(total(Op::add, moves) & 1, 1), batch_of(factors_));
    const Value z = pivots();
    if (!is_complex(z.element())) return negated_if(is_odd, total(Op::multiply, phase(z))) + 0;
    const Value wide = convert(z, complex128);
    const Value height = imag(wide);
    const Value angle = total(Op::add, apply(Op::atan2, height, real(wide)));
    const Value cosine = apply(Op::cos, angle);
    const Value sign =
        negated_if(is_odd, convert(complex(cosine, apply(Op::sin, angle)), z.element()));
    const Value zeros = full_like(sign, 0);
    return select(is_singular(), zeros, sign);
  }

  [[nodiscard]] Value log_det() const override {
    return convert(wide_log_det(), real_dtype(factors_.element()));
  }

  void replace_zero_pivots(Value replacement) override {
    const Value is_pivot = on_diagonal(factors_.builder(), factors_.shape());
    const Value is_replaced = is_pivot & equal(factors_, 0);
    factors_ = select(is_replaced, throughout(replacement, factors_.shape()), factors_);
  }

 private:
  static Value total(Op combiner, Value x) { return reduce(combiner, x, {x.rank() - 1}); }

  [[nodiscard]] Value pivots() const { return diagonal_of(factors_); }

  [[nodiscard]] Value wide_log_det() const {
    return total(Op::add, apply(Op::log, convert(modulus(pivots()), float64)));
  }

  Value factors_;
  Value swaps_;
};

/// A real matrix's conjugate eigenvalues are neighbours, the one with a positive imaginary part
/// first. They share two real columns: the real and the imaginary part of that one's vector.
Value paired_vectors(Value columns, Value imaginary_parts) {
  const Value side = apply(Op::sign, in_every_row(imaginary_parts, columns.shape()));
  const Value own = columns.builder().iota(columns.shape(), columns.rank() - 1);
  const Value first = own - convert(less(side, 0), int64);
  const Value real_part = take_along_last(columns, first);
  return complex(real_part, apply(Op::scale, side, take_along_last(columns, first + 1)) + 0);
}

}  // namespace

std::unique_ptr<Elimination> library_elimination(Value a) {
  return std::make_unique<LibraryElimination>(a);
}

Value library_cholesky(Value a) {
  const Records records(Routine::cholesky, a);
  const Value factor = part_of(records.matrices(), Part::lower);
  return or_nans(records.have_succeeded(), factor);
}

Value library_triangular_solve(Value a, Value b, Part part) {
  const bool is_upper = part == Part::upper;
  const Value upper = part_of(is_upper ? a : swap_last_axes(a), Part::upper);
  return Records(is_upper ? Routine::solve_upper : Routine::solve_upper_transposed, b,
                 {column_major(upper), unmoved(a)})
      .matrices();
}

Value library_r(Value a) {
  const Value both = Records(Routine::reflectors, a).matrices();
  return part_of(slice_axis(both, a.rank() - 2, 0, min(rows_of(a), columns_of(a))), Part::upper);
}

Value library_q(Value a, const Dim& columns) {
  const Records reflectors(Routine::reflectors, a);
  const Dim count = min(rows_of(a), columns_of(a));
  // A reflector with a scale of 0 changes nothing.
  const auto widened = [&](Value x) {
    return pad(x,
               {join(drop_back(x.shape(), 1), {columns}), Shape(x.rank(), 0), Shape(x.rank(), 1)});
  };
  const Value scales = in_parts(widened(reflectors.values(count)));
  return Records(Routine::orthogonal, widened(first_columns(reflectors.matrices(), count)),
                 {scales})
      .matrices();
}

Eigensystem library_eigh(Routine routine, Value a) {
  const Iteration call(routine, part_of(a, Part::lower));
  return {call.checked(call.records.real_values(rows_of(a))),
          call.checked(call.records.matrices())};
}

Eigensystem library_eig(Value a) {
  const Iteration call(Routine::eig, a);
  const Dim& n = rows_of(a);
  const Value vectors = call.records.right(n, n);
  if (is_complex(a.element())) return {call.checked(call.records.values(n)), call.checked(vectors)};
  const Value heights = call.records.real_values(n, n);
  return {call.checked(complex(call.records.real_values(n), heights)),
          call.checked(paired_vectors(vectors, heights))};
}

Svd library_svd(Routine routine, Value a, bool is_for_gpu) {
  const Iteration call(routine, a);
  const Dim& m = rows_of(a);
  const Dim& n = columns_of(a);
  const Dim k = min(m, n);
  const bool is_complete = routine == Routine::complete_svd;
  const auto factor = [&](Value vectors) {
    if (!is_complete) return call.checked(vectors);
    const Value is_empty = throughout(equal(a.builder().dimension(k), 0), vectors.shape());
    const Value identity = identity_like(vectors);
    return select(is_empty, identity, call.checked(vectors));
  };
  const Dim& count = is_complete ? n : k;
  return {
      factor(call.records.left(m, is_complete ? m : k)), call.checked(call.records.real_values(k)),
      factor(is_for_gpu ? adjoint(call.records.right(n, count)) : call.records.right(count, n))};
}

}  // namespace jit::passes
