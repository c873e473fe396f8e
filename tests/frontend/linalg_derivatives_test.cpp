// Each function's derivatives to second order, and its batching, on real and on complex matrices.
#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

namespace linalg = jit::linalg;
using jit::matmul;

array adjoint(X a) { return jit::conj(a).mT(); }

/// All the parts of some results, as one real vector.
array flat(const Arrays& results) {
  Arrays parts;
  for (const array& y : results) {
    parts.push_back(jit::real(y).ravel());
    if (is_complex(y.dtype())) parts.push_back(jit::imag(y).ravel());
  }
  return jit::concatenate(parts);
}

void check_transforms(const std::function<Arrays(X)>& f, std::int64_t rows, std::int64_t columns,
                      bool is_paired) {
  CAPTURE(rows, columns, is_paired);
  const array spread = jit::eye(rows, columns) * (4 + 2 * jit::arange(columns));
  const Unary of_parts = [&](X x) {
    return flat(f(spread + (is_paired ? x[0] + x[1] * std::complex(0.0, 1.0) : x[0])));
  };
  const array x = sample(float64, {2, rows, columns}, 0, -0.7, 0.7);
  CHECK(differentiates_twice(of_parts, x));
  const jit::function one(of_parts);
  CHECK(
      near(jit::function(jit::vmap(of_parts))(jit::stack({x, -x})), jit::stack({one(x), one(-x)})));
}

/// Columns without their phases, which a decomposition is free to choose.
array aligned(X vectors) { return vectors * jit::conj(vectors[0]); }

TEST_CASE("what elimination gives has second derivatives", "[linalg][derivatives]") {
  const auto all = [](X a) {
    const auto [sign, logarithm] = linalg::slogdet(a);
    return Arrays{linalg::solve(a, a[0]),
                  linalg::det(a / 8),
                  sign,
                  logarithm,
                  linalg::cholesky(a, linalg::triangle::upper),
                  linalg::solve_triangular(a, a[1], linalg::triangle::upper, true) / 8};
  };
  check_transforms(all, 3, 3, false);
  check_transforms(all, 2, 2, true);
  check_transforms(all, 5, 5, true);
  check_transforms([](X a) { return Arrays{linalg::inv(jit::flip(a, 0)), linalg::det(a / 8)}; }, 9,
                   9, false);
}

TEST_CASE("a determinant's gradient may be in range where it is not", "[linalg][derivatives]") {
  const Unary slope = jit::grad([](X a) { return linalg::det(a); });
  for (const double size : {0x1p44, 0x1p-54}) {
    const array unit = jit::eye(3, float32);
    CHECK(same(jit::abs(slope(unit * size)), unit * (size * size)));
  }
  const array uneven = jit::diag(make(float32, {1e4, 0, 1e-4}));
  CHECK(near(slope(uneven), jit::diag(make(float32, {0, 1, 0})), 1e-6));
}

TEST_CASE("a singular matrix's determinant has a gradient", "[linalg][derivatives]") {
  const Unary slope = jit::grad([](X a) { return linalg::det(a); });
  CHECK(near(slope(make(float64, {2, 2}, {1, 2, 3, 6})), make(float64, {2, 2}, {6, -3, -2, 1})));
  for (const std::int64_t n : {3, 10}) {
    const array last = jit::diag(jit::arange(n) == n - 1).astype(float64);
    CHECK(near(slope(jit::eye(n) - last), last));
    CHECK(near(slope(jit::zeros({n, n})), jit::zeros({n, n})));
  }
}

TEST_CASE("QR has second derivatives", "[linalg][derivatives]") {
  const auto reduced = [](X a) { return jit::leaves(linalg::qr(a)); };
  check_transforms(reduced, 4, 3, true);
  check_transforms(reduced, 2, 4, false);
  const auto complete = [](X a) {
    const auto [q, r] = linalg::qr(a, linalg::qr_mode::complete);
    const array rest = q(jit::slice(), jit::slice(2, jit::none));
    return Arrays{q(jit::slice(), jit::slice(2)), r, matmul(rest, adjoint(rest))};
  };
  check_transforms(complete, 4, 2, false);
}

TEST_CASE("eigenvalues and their vectors have second derivatives", "[linalg][derivatives]") {
  const bool is_paired = GENERATE(false, true);
  const auto hermitian = [](X a) {
    const auto [values, vectors] = linalg::eigh(a);
    return Arrays{values, aligned(vectors), linalg::eigvalsh(a, linalg::triangle::upper)};
  };
  check_transforms(hermitian, 3, 3, is_paired);
  // The turn gives a real matrix a complex pair. A largest element is real, but of either sign.
  const array turn = make(float64, {3, 3}, {0, 5, 0, -2, 0, 0, 0, 0, 0});
  const auto general = [&](X a) {
    const auto [values, vectors] = linalg::eig(a + turn);
    return Arrays{values, vectors * vectors};
  };
  check_transforms(general, 3, 3, is_paired);
}

TEST_CASE("singular values and their vectors have second derivatives", "[linalg][derivatives]") {
  const auto thin = [](X a) {
    const auto [u, s, vh] = linalg::svd(a, false);
    return Arrays{s, aligned(u), matmul(u, vh)};
  };
  check_transforms(thin, 4, 2, true);
  check_transforms(thin, 2, 3, false);
  const auto complete = [](X a) {
    const auto [u, s, vh] = linalg::svd(a);
    const array rest = vh(jit::slice(2, jit::none));
    return Arrays{s, matmul(u, vh(jit::slice(2))), matmul(adjoint(rest), rest)};
  };
  check_transforms(complete, 2, 4, true);
}

TEST_CASE("least squares has second derivatives", "[linalg][derivatives]") {
  const auto fit = [](X a) {
    const linalg::lstsq_result best = linalg::lstsq(a, jit::square(a(jit::slice(), 0)));
    return Arrays{best.x, best.residuals, linalg::pinv(a), jit::norm(a, "nuc")};
  };
  check_transforms(fit, 4, 2, true);
  check_transforms(fit, 2, 3, false);
  // The rank stays 2, and equal singular values do no harm.
  check_transforms([](X a) { return Arrays{linalg::pinv(matmul(a, a.mT()), 1e-9)}; }, 3, 2, false);
  CHECK(has_gradient([](X a) { return linalg::pinv(a); }, jit::eye(3)));
}

TEST_CASE("derivatives hold with named sizes", "[linalg][derivatives]") {
  const Unary slope = gradient_of([](X a) {
    const auto [u, s, vh] = linalg::svd(a, false);
    const array gram = matmul(a, a.mT()) + jit::eye(a.dim(0));
    return jit::sum(matmul(u, vh) * a) + jit::sum(linalg::qr(a).R) +
           jit::sum(linalg::cholesky(gram)) + linalg::det(gram);
  });
  const jit::function named(slope, jit::signature({{float64, {"m", "n"}}}));
  for (const Sizes& sizes : {Sizes{4, 2}, Sizes{2, 4}})
    CHECK(near(named(sample(float64, sizes)), slope(sample(float64, sizes)), 1e-10));
}

}  // namespace
}  // namespace tests
