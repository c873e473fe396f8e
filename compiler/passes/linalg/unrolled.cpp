#include "compiler/passes/linalg/unrolled.h"

#include <algorithm>
#include <ranges>

#include <limits>

namespace jit::passes {
namespace {

using namespace ir;

using Elements = std::vector<Values>;

Values rows_in(Value b) {
  const Shape shape = columns_of(b) == 1 ? batch_of(b) : join(batch_of(b), {columns_of(b)});
  Values rows;
  for (std::int64_t i = 0; i < rows_of(b).constant(); ++i)
    rows.push_back(reshape(slice_axis(b, b.rank() - 2, i, 1), shape));
  return rows;
}

/// Undoes `rows_in(like)`.
Value stacked(Values rows, Value like) {
  for (Value& row : rows) row = reshape(row, join(batch_of(like), {1, columns_of(like)}));
  return concatenate(rows, like.rank() - 2);
}

Elements elements_in(Value a) {
  Elements elements(rows_of(a).constant());
  for (std::int64_t j = 0; j < std::ssize(elements); ++j) {
    const Values column = rows_in(slice_axis(a, a.rank() - 1, j, 1));
    for (std::size_t i = 0; i < column.size(); ++i) elements[i].push_back(column[i]);
  }
  return elements;
}

/// Cheaper than the modulus, and what LAPACK compares.
Value size_of(Value z) {
  const Value part = apply(Op::abs, real(z));
  return is_complex(z.element()) ? part + apply(Op::abs, imag(z)) : part;
}

void swap_if(Value condition, Value& a, Value& b) {
  condition = throughout(condition, a.shape());
  const Value first = select(condition, b, a);
  b = select(condition, a, b);
  a = first;
}

/// Solves with one triangle of `a`, or of its transpose, in place.
void substitute(const Elements& a, Values& rows, Part part, bool is_transposed,
                bool has_unit_diagonal) {
  const std::size_t n = rows.size();
  const bool goes_down = (part == Part::lower) != is_transposed;
  const auto at = [&](std::size_t step) { return goes_down ? step : n - 1 - step; };
  for (std::size_t step = 0; step < n; ++step) {
    const std::size_t i = at(step);
    Value& row = rows[i];
    for (std::size_t earlier = 0; earlier < step; ++earlier) {
      const std::size_t j = at(earlier);
      row = row - throughout(is_transposed ? a[j][i] : a[i][j], row.shape()) * rows[j];
    }
    if (!has_unit_diagonal) row = row / throughout(a[i][i], row.shape());
  }
}

class UnrolledElimination final : public Elimination {
 public:
  explicit UnrolledElimination(Value a) : lu_(elements_in(a)) {
    for (std::size_t k = 0; k < lu_.size(); ++k) {
      raise_largest(k);
      eliminate_below(k);
    }
  }

  [[nodiscard]] Value solve(Value b, bool is_transposed) const override {
    Values rows = rows_in(b);
    const auto swap = [&](const Swap& made) {
      swap_if(made.is_made, rows[made.upper], rows[made.lower]);
    };
    if (is_transposed) {
      substitute(lu_, rows, Part::upper, true, false);
      substitute(lu_, rows, Part::lower, true, true);
      std::ranges::for_each(std::views::reverse(swaps_), swap);
    } else {
      std::ranges::for_each(swaps_, swap);
      substitute(lu_, rows, Part::lower, false, true);
      substitute(lu_, rows, Part::upper, false, false);
    }
    return stacked(rows, b);
  }

  [[nodiscard]] Value is_singular() const override {
    return over_pivots(Op::bitwise_or, [](Value pivot) { return equal(pivot, 0); });
  }

  [[nodiscard]] Value det() const override {
    const dtype type = lu_[0][0].element();
    const auto widened = [&](Value pivot) {
      return convert(pivot, is_complex(type) ? complex128 : float64);
    };
    // Adding 0 turns the -0 of a singular matrix into NumPy's 0.
    return with_parity(convert(over_pivots(Op::multiply, widened), type)) + 0;
  }

  [[nodiscard]] Value det_sign() const override {
    return with_parity(over_pivots(Op::multiply, phase)) + 0;
  }

  [[nodiscard]] Value log_det() const override {
    return over_pivots(Op::add, [](Value pivot) { return apply(Op::log, modulus(pivot)); });
  }

  void replace_zero_pivots(Value replacement) override {
    for (std::size_t k = 0; k < lu_.size(); ++k)
      lu_[k][k] = select(equal(lu_[k][k], 0), replacement, lu_[k][k]);
  }

 private:
  struct Swap {
    std::size_t upper;
    std::size_t lower;
    Value is_made;
  };

  /// Each row in turn changes places with row `k` if it has the larger element in that column.
  void raise_largest(std::size_t k) {
    for (std::size_t i = k + 1; i < lu_.size(); ++i) {
      const Value so_far = size_of(lu_[k][k]);
      swaps_.push_back({k, i, less(so_far, size_of(lu_[i][k]))});
      for (std::size_t j = 0; j < lu_.size(); ++j)
        swap_if(swaps_.back().is_made, lu_[k][j], lu_[i][j]);
    }
  }

  void eliminate_below(std::size_t k) {
    const Value one = full_like(lu_[k][k], 1);
    const Value pivot = select(equal(lu_[k][k], 0), one, lu_[k][k]);
    for (std::size_t i = k + 1; i < lu_.size(); ++i) {
      lu_[i][k] = lu_[i][k] / pivot;
      // The negation keeps the product rounded, so that proportional rows leave an exact zero.
      for (std::size_t j = k + 1; j < lu_.size(); ++j)
        lu_[i][j] = lu_[i][j] + -(lu_[i][k] * lu_[k][j]);
    }
  }

  Value over_pivots(Op combiner, const std::function<Value(Value)>& term) const {
    Value total = term(lu_[0][0]);
    for (std::size_t k = 1; k < lu_.size(); ++k) total = apply(combiner, total, term(lu_[k][k]));
    return total;
  }

  [[nodiscard]] Value with_parity(Value x) const {
    Value is_odd;
    for (const Swap& swap : swaps_) is_odd = is_odd ? is_odd ^ swap.is_made : swap.is_made;
    return is_odd ? negated_if(is_odd, x) : x;
  }

  Elements lu_;
  std::vector<Swap> swaps_;
};

}  // namespace

bool suits_unrolling(const Type& matrices) {
  const Dim& n = matrices.shape.back();
  return n.is_constant() && n.constant() > 0 &&
         n.constant() <= largest_unrolled_matrix / (is_complex(matrices.element) ? 2 : 1);
}

std::unique_ptr<Elimination> unrolled_elimination(Value a) {
  return std::make_unique<UnrolledElimination>(a);
}

Value unrolled_cholesky(Value a) {
  Elements factor = elements_in(a);
  const Value zero = full_like(factor[0][0], 0);
  for (std::size_t j = 0; j < factor.size(); ++j) {
    Value root;
    for (std::size_t i = j; i < factor.size(); ++i) {
      Value rest = factor[i][j];
      for (std::size_t k = 0; k < j; ++k) rest = rest - factor[i][k] * conj(factor[j][k]);
      if (i == j) {
        const Value square = real(rest);
        const Value none = full_like(square, std::numeric_limits<double>::quiet_NaN());
        root = convert(apply(Op::sqrt, select(less(0, square), square, none)), a.element());
      }
      factor[j][i] = zero;
      factor[i][j] = i == j ? root : rest / root;
    }
  }
  Values columns;
  for (const Values& row : factor) {
    for (const Value& element : row) columns.push_back(reshape(element, join(batch_of(a), {1})));
  }
  return reshape(concatenate(columns, a.rank() - 2), a.shape());
}

Value unrolled_triangular_solve(Value a, Value b, Part part) {
  Values rows = rows_in(b);
  substitute(elements_in(a), rows, part, false, false);
  return stacked(rows, b);
}

}  // namespace jit::passes
