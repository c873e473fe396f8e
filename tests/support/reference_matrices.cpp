#include "tests/support/reference_matrices.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "tests/support/interpreter.h"

namespace tests {
namespace {

using jit::ir::MatrixFunction;
using jit::ir::Op;
using jit::ir::Part;

Number largest_of(std::span<const Number> numbers) {
  Number largest = 0;
  for (const Number x : numbers) largest = std::isnan(x) ? inf : std::max(largest, std::abs(x));
  return largest;
}

/// One square matrix, with its inverse and its determinant.
struct Square {
  Square(const Data& stack, std::size_t batch, std::size_t size, Part part)
      : n(size),
        a(n * n),
        inverse(n * n),
        slack(largest_of(std::span(stack.slack).subspan(batch * n * n, n * n))) {
    for (std::size_t i = 0; i < n * n; ++i) {
      const bool is_read =
          part == Part::whole || (part == Part::lower ? i % n <= i / n : i % n >= i / n);
      a[i] = is_read ? stack.values[(batch * n * n) + i] : 0;
      inverse[i] = i % n == i / n ? 1 : 0;
    }
    Numbers rest = a;
    for (std::size_t k = 0; k < n; ++k) clear_column(rest, k);
  }

  /// A step of Gauss and Jordan's.
  void clear_column(Numbers& rest, std::size_t k) {
    std::size_t best = k;
    for (std::size_t i = k; i < n; ++i)
      best = std::abs(rest[(i * n) + k]) > std::abs(rest[(best * n) + k]) ? i : best;
    const Number pivot = rest[(best * n) + k];
    det *= best == k ? pivot : -pivot;
    for (std::size_t j = 0; j < n; ++j) {
      for (Numbers* side : {&rest, &inverse}) {
        std::swap((*side)[(k * n) + j], (*side)[(best * n) + j]);
        (*side)[(k * n) + j] /= pivot;
      }
    }
    for (std::size_t i = 0; i < n; ++i) {
      const Number factor = i == k ? 0 : rest[(i * n) + k];
      for (std::size_t j = 0; j < n; ++j) {
        for (Numbers* side : {&rest, &inverse})
          (*side)[(i * n) + j] -= factor * (*side)[(k * n) + j];
      }
    }
  }

  [[nodiscard]] Numbers cholesky(bool is_column_major) const {
    const auto at = [&](std::size_t i, std::size_t j) {
      return is_column_major ? (j * n) + i : (i * n) + j;
    };
    Numbers factor(n * n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        Number rest = a[at(i, j)];
        for (std::size_t k = 0; k < j; ++k) rest -= factor[at(i, k)] * factor[at(j, k)];
        factor[at(i, j)] = i == j ? std::sqrt(rest) : rest / factor[at(j, j)];
      }
    }
    return factor;
  }

  [[nodiscard]] Numbers solve(std::span<const Number> b) const {
    const std::size_t columns = b.size() / n;
    Numbers x(b.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      for (std::size_t k = 0; k < n; ++k)
        x[i] += inverse[(i / columns * n) + k] * b[(k * columns) + (i % columns)];
    }
    return x;
  }

  [[nodiscard]] Numbers function(MatrixFunction which) const {
    switch (which) {
      case MatrixFunction::cholesky: return cholesky(false);
      case MatrixFunction::det: return {det};
      case MatrixFunction::log_det: return {std::log(std::abs(det))};
      case MatrixFunction::cofactors: break;
      default: throw Undecided("the interpreter lacks this function of matrices");
    }
    Numbers cofactors(n * n);
    for (std::size_t i = 0; i < n * n; ++i) cofactors[i] = det * inverse[(i % n * n) + (i / n)];
    return cofactors;
  }

  std::size_t n;
  Numbers a;
  Numbers inverse;
  Number slack;
  Number det = 1;
};

}  // namespace

void reference_matrices(const jit::ir::Node& node, const std::vector<const Data*>& x, Data& y) {
  if (y.count() == 0) return;
  const std::size_t n = x[0]->sizes[x[0]->sizes.size() - 2];
  const std::size_t batches = x[0]->count() / (n * n);
  const std::size_t each = y.count() / batches;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    const Square square(*x[0], batch, n, node.op == Op::solve ? node.get<Part>() : Part::whole);
    const auto own = [&](const Numbers& all) { return std::span(all).subspan(batch * each, each); };
    const Numbers values = node.op == Op::solve    ? square.solve(own(x[1]->values))
                           : node.op == Op::linalg ? square.function(node.get<MatrixFunction>())
                                                   : square.cholesky(true);
    const Number growth = n * largest_of(square.inverse);
    const Number moved = n * (square.slack + (2 * ulp(y.type, 1) * largest_of(square.a)));
    const Number inherited = node.op == Op::solve ? largest_of(own(x[1]->slack)) : 0;
    std::ranges::copy(values, y.values.data() + (batch * each));
    const Number slack = growth * ((moved * largest_of(values)) + inherited);
    // The bound is of first order, and knows nothing of overflow.
    const bool holds =
        growth * moved < 0.1 &&
        std::isfinite(nearest(y.type, n * n * largest_of(square.a) * largest_of(values)));
    std::fill_n(y.slack.data() + (batch * each), each,
                holds ? slack + (n * ulp(y.type, 0)) : unbounded);
  }
}

}  // namespace tests
