// Values, errors and plans. tests/numpy compares random calls with NumPy's and with PyTorch's.
#include <thread>

#include "tests/support/catch.h"
#include "tests/support/properties.h"

namespace tests {
namespace {

namespace linalg = jit::linalg;
using jit::linalg_error;
using jit::matmul;
using jit::shape_error;
using linalg::on_failure;
using linalg::triangle;

/// On both sides of the largest matrices that are unrolled.
const Sizes orders = {1, 2, 4, 5, 8, 9, 21};

array drawn(dtype type, const Sizes& sizes, std::uint64_t seed = 0) {
  const array real = sample(float64, sizes, seed);
  if (!is_complex(type)) return real.astype(type);
  return (real + sample(float64, sizes, seed + 50) * std::complex(0.0, 1.0)).astype(type);
}

array adjoint(X a) { return jit::conj(a).mT(); }

double tolerance_of(dtype type) { return 400 * jit::finfo(type).eps; }

/// Whether the largest difference is small beside `scale`.
Verdict agrees(X actual, X expected, X scale = 1) {
  const array miss = jit::max(jit::abs(actual - expected)) / scale;
  return near(miss.astype(float64), make(float64, {}, {0}), tolerance_of(actual.dtype()));
}

array hilbert(std::int64_t n) {
  return 1.0 / (jit::arange(n)(jit::slice(), jit::newaxis) + jit::arange(n) + 1);
}

std::string fused_text(const Unary& f, X x) {
  return jit::function(f).lower_for(jit::target::cpu(), x).text(jit::stage::fused);
}

int library_calls(const Unary& f, X x) {
  const std::string text = fused_text(f, x);
  int count = 0;
  for (std::size_t at = 0; (at = text.find(" library ", at + 1)) != std::string::npos;) ++count;
  return count;
}

TEST_CASE("small matrices have the values that they have by hand", "[linalg]") {
  const array a = make(float64, {3, 3}, {0, 2, 1, 1, 1, 0, 4, 0, 2});
  CHECK(always_gives([](X m, X b) { return linalg::solve(m, b); }, a, make(float64, {7, 3, 10}),
                     make(float64, {1, 2, 3}), 1e-15));
  CHECK(always_gives([](X m) { return linalg::det(m); }, a, make(float64, {}, {-8})));
  CHECK(always_gives([](X m) { return linalg::inv(m); }, a,
                     make(float64, {3, 3}, {-2, 4, 1, 2, 4, -1, 4, -8, 2}) / 8, 1e-15));
  CHECK(always_gives([](X m) { return linalg::cholesky(m); },
                     make(float64, {2, 2}, {4, nan, 2, 10}), make(float64, {2, 2}, {2, 0, 1, 3})));
  CHECK(holds(linalg::matrix_power(make(int32, {2, 2}, {1, 1, 1, 0}), 10), int32, {2, 2},
              {89, 55, 55, 34}));
  CHECK(holds(linalg::det(make(int8, {2, 2}, {1, 2, 2, 4})), float64, {}, {0}));
  CHECK(holds(linalg::det(jit::diag(make(float32, {0x1p100, 0x1p100, 0x1p-100, 0x1p-100}))),
              float32, {}, {1}));
  CHECK(holds(linalg::inv(make(float16, {1, 1}, {4})), float16, {1, 1}, {0.25}));
}

TEST_CASE("elimination and Cholesky leave small residuals at every size", "[linalg]") {
  const dtype type = GENERATE(float32, complex128);
  const jit::function all([](X a, X b) {
    const array definite = matmul(a, adjoint(a)) + jit::eye(a.dim(-1), a.dtype());
    const array factor = linalg::cholesky(definite);
    const auto [sign, logarithm] = linalg::slogdet(definite);
    return Arrays{linalg::solve(a, b),
                  linalg::solve(a.mT(), b),
                  definite,
                  factor,
                  linalg::solve_triangular(factor, b, triangle::lower),
                  linalg::solve_triangular(factor.mT(), b, triangle::upper),
                  sign,
                  logarithm};
  });
  for (const std::int64_t n : orders) {
    CAPTURE(type, n);
    const array a = drawn(type, {3, n, n});
    const array b = drawn(type, {3, n, 2}, 1);
    const Arrays y = all(a, b);
    const auto solves = [&](X matrix, X x) {
      return agrees(matmul(matrix, x), b, jit::max(jit::abs(x)));
    };
    CHECK(solves(a, y[0]));
    CHECK(solves(a.mT(), y[1]));
    CHECK(agrees(matmul(y[3], adjoint(y[3])), y[2], n));
    CHECK(solves(y[3], y[4]));
    CHECK(solves(y[3].mT(), y[5]));
    CHECK(agrees(y[6], 1));
    CHECK(agrees(y[7], 2 * jit::sum(jit::log(jit::real(linalg::diagonal(y[3]))), -1), n));
  }
}

TEST_CASE("an ill-conditioned system still has a small residual", "[linalg]") {
  for (const std::int64_t n : {8, 11}) {
    const array a = hilbert(n);
    const array b = jit::sum(a, 1);
    CHECK(agrees(matmul(a, linalg::solve(a, b)), b));
    CHECK(near(matmul(a, linalg::lstsq(a, b).x), b, 1e-5));
  }
  CHECK(near(linalg::slogdet(hilbert(8)).logabsdet, make(float64, {}, {-74.97842732916048}), 1e-8));
}

TEST_CASE("decompositions multiply back to their matrices", "[linalg]") {
  const dtype type = GENERATE(float32, float64, complex64, complex128);
  for (const auto& [m, n] : {std::pair(12, 12), {14, 9}, {9, 14}}) {
    CAPTURE(type, m, n);
    const array a = drawn(type, {2, m, n});
    const auto is_orthonormal = [](X q) {
      return agrees(matmul(adjoint(q), q), jit::eye(q.dim(-1)));
    };
    const auto [q, r] = linalg::qr(a, linalg::qr_mode::complete);
    CHECK((is_orthonormal(q) && agrees(matmul(q, r), a) && same(r, jit::triu(r))));
    const auto [u, s, vh] = linalg::svd(a, false);
    CHECK((is_orthonormal(u) && agrees(matmul(u * jit::expand_dims(s, 1), vh), a)));
    if (m != n) continue;
    const auto [values, vectors] = linalg::eig(a);
    CHECK(agrees(matmul(a, vectors), vectors * jit::expand_dims(values, 1)));
    const auto [w, v] = linalg::eigh(jit::triu(a + adjoint(a)), triangle::upper);
    CHECK((is_orthonormal(v) &&
           agrees(matmul(v * jit::expand_dims(w, 1), adjoint(v)), a + adjoint(a))));
  }
}

TEST_CASE("empty matrices have NumPy's results also with named sizes", "[linalg]") {
  const auto all = [](X a, X tall) {
    return Arrays{linalg::det(a),
                  linalg::slogdet(a).logabsdet,
                  linalg::inv(a),
                  linalg::cholesky(a),
                  linalg::eig(a).eigenvectors,
                  linalg::svd(tall).U,
                  linalg::qr(tall, linalg::qr_mode::complete).Q,
                  linalg::matrix_rank(tall),
                  linalg::lstsq(tall, jit::ones(2)).residuals};
  };
  const jit::function named(all, jit::signature({{float64, {"n", "n"}}, {float64, {2, "n"}}}));
  const array a = jit::zeros({0, 0});
  const array tall = jit::zeros({2, 0});
  const Arrays expected{make(float64, {}, {1}),
                        make(float64, {}, {0}),
                        a,
                        a,
                        a.astype(complex128),
                        jit::eye(2),
                        jit::eye(2),
                        make(int64, {}, {0}),
                        make(float64, {2})};
  for (const Arrays& results : {all(a, tall), named(a, tall)}) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      CAPTURE(i);
      CHECK((results[i].dtype() == expected[i].dtype() &&
             jit::array_equal(results[i], expected[i]).item<bool>()));
    }
  }
}

TEST_CASE("a bad matrix is an error that names the op and the first such element", "[linalg]") {
  for (const std::int64_t n : {3, 10}) {
    array a = jit::broadcast_to(jit::eye(n), {2, 3, n, n});
    a(1, 0, 2, 2) = 0;
    a(0, 2, 1, 1) = 0;
    const array b = jit::ones(n);
    CHECK(always_throws<linalg_error>([&](X m) { return linalg::solve(m, b); }, a,
                                      {"solve", "element [0, 2]", "singular"}));
    CHECK(always_throws<linalg_error>([](X m) { return linalg::cholesky(m); }, a,
                                      {"cholesky", "element [0, 2]", "not positive definite"}));
    CHECK(always_throws<linalg_error>(
        [&](X m) { return linalg::solve_triangular(m, b, triangle::upper); }, a[1],
        {"solve_triangular", "element [0]"}));
    const auto invert = [](X m) { return linalg::inv(m); };
    CHECK(throws<linalg_error>([&] { invert(a[1][0]); }, {"inv: the matrix is singular"}));
    CHECK(
        throws<linalg_error>([&] { jit::vmap(invert)(a); }, {"inv: in batch element [0, 2], the"}));
    CHECK(
        throws<linalg_error>([&] { jit::function(jit::vmap(jit::vmap(invert)))(a); }, {"[0, 2]"}));

    const array bad = make(bool_, {2, 3, 1, 1}, {0, 0, 1, 1, 0, 0});
    const array expected = jit::where(bad, nan, jit::eye(n));
    for (const array& y : {linalg::inv(a, on_failure::nan), linalg::cholesky(a, on_failure::nan)})
      CHECK(same(y + 0, expected));
    CHECK(same(linalg::solve_triangular(a, b, triangle::lower, true) + 0, jit::ones({2, 3, n})));
  }
}

TEST_CASE("a matrix that is not finite has NaNs for its spectrum and spares the others",
          "[linalg]") {
  array a = jit::broadcast_to(2 * jit::eye(3), {3, 3, 3});
  a(0, 2, 0) = nan;
  a(2, 1, 1) = inf;
  const array expected = jit::broadcast_to(make(float64, {3, 1}, {nan, 2, nan}), {3, 3});
  CHECK(same(linalg::eigvalsh(a), expected));
  CHECK(same(linalg::svdvals(a), expected));
  CHECK(same(jit::real(linalg::eigvals(a)), expected));
  CHECK(throws_here<linalg_error>([&] { linalg::matrix_rank(a); }, {"matrix_rank", "[0]", "NaN"}));
}

TEST_CASE("misshapen matrices are refused", "[linalg]") {
  const array wide = jit::ones({2, 3});
  CHECK(throws_here<shape_error>([&] { linalg::det(wide); }, {"det", "square", "(2, 3)"}));
  CHECK(throws_here<shape_error>([&] { linalg::qr(wide[0]); }, {"qr", "two axes", "(3,)"}));
  CHECK(throws_here<shape_error>([&] { linalg::solve(jit::eye(3), wide); },
                                 {"3 rows", "has 2", "last axis of size 1"}));
  CHECK(throws_here<shape_error>([&] { linalg::solve(jit::ones({2, 1, 1}), jit::ones({3, 1, 1})); },
                                 {"broadcast"}));
  const auto huge = [](X x) { return linalg::det(jit::broadcast_to(x, {20'000, 20'000})); };
  CHECK(throws<jit::limit_error>([&] { jit::function{huge}(jit::ones(1)); },
                                 {"det", "20000 by 20000"}));
}

TEST_CASE("one factorization serves a solution and its gradient and every side", "[linalg][cpu]") {
  const array a = sample(float64, {12, 12});
  const array sides = sample(float64, {5, 12});
  const Unary solved = [&](X m) {
    return jit::vmap([&](X b) { return linalg::solve(m, b); })(sides);
  };
  CHECK(library_calls(solved, a) == 2);
  CHECK(mentions(fused_text(solved, a),
                 {"library lu (1 of 12 by 12", "library solve (1 of 12 by 5"}));
  CHECK(library_calls(gradient_of(solved), a) == 3);
  CHECK(library_calls(gradient_of([](X m) { return linalg::eigvalsh(m); }), a) == 1);
  CHECK(library_calls(
            [](X m) { return linalg::lstsq(m, m[0]).singular_values + linalg::svd(m, false).U; },
            a) == 1);
  CHECK(library_calls([](X m) { return linalg::inv(m) + linalg::cholesky(m) * linalg::det(m); },
                      sample(float64, {8, 8})) == 0);
}

TEST_CASE("a library runs inside loops and branches", "[linalg]") {
  const array a = hilbert(9) + jit::eye(9);
  const auto step = [&](X, X x) {
    return jit::cond(
        x[0] > 0, [&] { return linalg::solve(a + jit::diag(x), x); },
        [&] { return linalg::eigvalsh(a) + x; });
  };
  const array start = -jit::ones(9) / 2;
  const Unary looped = [&](X x) { return jit::fori_loop(0, 3, step, x); };
  const auto solved = [&](X x) { return linalg::solve(a + jit::diag(x), x); };
  CHECK(near(looped(start), solved(solved(linalg::eigvalsh(a) + start))));
  CHECK(has_gradient(looped, start));
  CHECK(near(jit::vmap(looped)(jit::stack({start, -start})),
             jit::stack({looped(start), looped(-start)})));
}

TEST_CASE("large eager matrices share their code", "[linalg]") {
  CHECK(shares_its_code([](X a) { return linalg::inv(a); }, sample(float32, {3, 10, 10}),
                        sample(float32, {5, 17, 17})));
}

TEST_CASE("threads may call LAPACK at once", "[linalg][threads][cpu]") {
  const array a = sample(float64, {24, 70, 70});
  const jit::function both([](X m) { return linalg::inv(m) + linalg::svd(m).U; });
  Arrays each;
  for (int i = 0; i < 24; ++i) each.push_back(both(a[i]));
  Arrays results(4);
  {
    std::vector<std::jthread> threads;
    for (array& result : results) threads.emplace_back([&] { result = both(a); });
  }
  for (const array& result : results) CHECK(near(result, jit::stack(each), 1e-10));
}

TEST_CASE("only large matrices need LAPACK", "[.][no lapack]") {
  CHECK(same(linalg::det(jit::eye(8)), make(float64, {}, {1})));
  CHECK(throws<jit::device_error>([] { linalg::det(jit::eye(9)); },
                                  {"linalg", "libnone.so", "JIT_LAPACK"}));
}

}  // namespace
}  // namespace tests
