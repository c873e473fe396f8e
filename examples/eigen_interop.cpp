// Passes matrices from Eigen to arrayjit and back, with no copy either way.
#include <cstdlib>
#include <span>

#include <jit/jit.h>
#include <Eigen/Core>

using jit::array;
using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace {

/// An array over a matrix's memory. A column-major matrix is its transpose in row-major order.
template <class Matrix>
array borrow_storage(const Matrix& matrix) {
  return jit::borrow(std::span(matrix.data(), matrix.size()),
                     {matrix.outerSize(), matrix.innerSize()});
}

/// A matrix over an array's memory, valid while the array keeps its value.
Eigen::Map<const RowMajorMatrix> as_matrix(const array& x) {
  return {x.span<double>().data(), x.shape()[0], x.shape()[1]};
}

bool report(const char* claim, bool holds) {
  fmt::print("{}: {}\n", claim, holds ? "yes" : "NO");
  return holds;
}

}  // namespace

int main() {
  const RowMajorMatrix inputs = RowMajorMatrix::Random(64, 32);
  const Eigen::MatrixXd weights = Eigen::MatrixXd::Random(32, 16);  // column-major

  // Inside a function the transposition costs no copy either: it becomes the matmul's indexing.
  jit::function layer([](const array& x, const array& w_transposed) {
    return jit::tanh(jit::matmul(x, w_transposed.T()));
  });
  const array x = borrow_storage(inputs);
  const array w_transposed = borrow_storage(weights);
  const array y = layer(x, w_transposed);
  const auto outputs = as_matrix(y);

  // Strides describe any other layout. This block is not dense, so it alone is copied.
  const array corner = jit::borrow(std::span(weights.data(), weights.size()), {4, 3},
                                   {weights.rowStride(), weights.colStride()});

  bool ok =
      report("arrayjit reads Eigen's memory", as_matrix(x).data() == inputs.data() &&
                                                  as_matrix(w_transposed).data() == weights.data());
  ok &= report("Eigen reads arrayjit's memory", jit::shares_memory(borrow_storage(outputs), y));
  ok &= report("the results agree", outputs.isApprox((inputs * weights).array().tanh().matrix()));
  ok &= report("the block is the same", as_matrix(corner) == weights.topLeftCorner(4, 3));
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
