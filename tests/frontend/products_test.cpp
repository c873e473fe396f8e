// Products and norms. The expected values are NumPy's.
#include <complex>

#include "tests/support/behaviour.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using namespace std::complex_literals;
using jit::keepdims;
using jit::shape_error;
using X = const array&;

TEST_CASE("products sum over the axes that NumPy's do", "[products]") {
  CHECK(gives([](X x) { return jit::dot(x, x); }, {3}, {}, {110}));
  CHECK(gives([](X x) { return jit::dot(3, x); }, {2}, {2}, {-27, -6}));
  CHECK(gives([](X x) { return jit::dot(x[0].T(), x); }, {2, 3, 2}, {2, 2, 2},
              {467, 21, 111, 71, 21, 157, 199, -100}));
  CHECK(gives([](X x) { return jit::dot(x, x[0]); }, {2, 3}, {2}, {110, -161}));
  CHECK(gives([](X x) { return jit::dot(x, x.T()); }, {2, 0}, {2, 2}, {0, 0, 0, 0}));
  CHECK(gives([](X x) { return jit::inner(x, x); }, {2, 3}, {2, 2}, {110, -161, -161, 514}));
  CHECK(gives([](X x) { return jit::vdot(x, x.T()); }, {2, 3}, {}, {379}));
  CHECK(gives([](X x) { return jit::vecdot(x, scattered({3, 2, 1}), 0); }, {3, 2}, {2, 2},
              {467, 21, 21, 157}));
  CHECK(gives([](X x) { return jit::tensordot(x, scattered({3, 2, 2})); }, {2, 3, 2}, {2, 2},
              {547, 5, 429, 114}));
  CHECK(gives([](X x) { return jit::tensordot(x, x, {1, 0}, {1, -1}); }, {2, 3, 2}, {2, 2},
              {666, 113, -79, 436}));
  CHECK(gives([](X x) { return jit::tensordot(x, x, 0, 0); }, {2, 3}, {3, 3},
              {225, 246, -81, 246, 365, -67, -81, -67, 34}));
  const array x = scattered({2, 3});
  CHECK(throws_here<shape_error>([&] { jit::dot(x, x); }, {"dot", "axis 1 of shape (2, 3)"}));
  CHECK(throws_here<shape_error>([&] { jit::vdot(x, x[0]); }, {"vdot", "number of elements"}));
  CHECK(throws_here<shape_error>([&] { jit::vecdot(x, jit::ones(1)); }, {"vecdot", "one size"}));
  CHECK(throws_here<shape_error>([&] { jit::tensordot(x, x, 3); }, {"tensordot", "0 to 2"}));
  CHECK(throws_here<shape_error>([&] { jit::tensordot(x, x, {0, 1}, 0); }, {"do not pair"}));
}

TEST_CASE("outer, Kronecker and cross products", "[products]") {
  CHECK(gives([](X x) { return jit::outer(x, x[0]); }, {2, 2}, {4, 2},
              {81, 18, 18, 4, -45, -10, -108, -24}));
  CHECK(gives([](X x) { return jit::kron(x, scattered({3})); }, {2, 2}, {2, 6},
              {81, 18, -45, 18, 4, -10, -45, -10, 25, -108, -24, 60}));
  CHECK(gives([](X x) { return jit::cross(x, jit::flip(x[0])); }, {2, 3}, {2, 3},
              {28, -56, 28, -177, 93, -119}));
  CHECK(gives([](X x) { return jit::cross(x, x * x, 0); }, {3, 2}, {3, 2},
              {1330, 540, 4788, 6, -630, -336}));
  const array x = make(bool_, {1, 0, 1});
  CHECK(throws_here<shape_error>([&] { jit::cross(x, jit::ones(2)); }, {"cross", "3-vectors"}));
  CHECK(throws_here<jit::dtype_error>([&] { jit::cross(x, x); }, {"cross", "bools"}));
}

TEST_CASE("products keep their operands' dtype", "[products]") {
  const auto products = [](X x) {
    return jit::hstack({jit::inner(x, x).ravel(), jit::vdot(x, x), jit::outer(x[0], x[1]).ravel()});
  };
  const array x = make(float64, {2, 2}, {1, 0, 2, 3});
  for (const dtype type : {bool_, uint8, bfloat16, complex64}) CHECK(works_on(type, products, x));
  const array bytes = make(int8, {100, 100});
  CHECK(holds(jit::dot(bytes, bytes), int8, {}, {32}));
  CHECK(holds(jit::dot(bytes, make(float32, {1, 2})), float32, {}, {300}));
  CHECK(holds(jit::dot(bytes, 2), int8, {2}, {-56, -56}));
  const array halves = jit::ones(4096, float16);
  CHECK(holds(jit::dot(halves, halves), float16, {}, {4096}));
}

TEST_CASE("only vdot and vecdot conjugate", "[products]") {
  const array a = jit::asarray({1.0 + 2i, 3i});
  const array b = jit::asarray({2.0 - 1i, 4});
  CHECK(jit::dot(a, b).item<std::complex<double>>() == 4.0 + 15i);
  CHECK(jit::vdot(a, b).item<std::complex<double>>() == -17i);
  CHECK(jit::vecdot(a, b).item<std::complex<double>>() == -17i);
}

TEST_CASE("norms of vectors", "[norms]") {
  CHECK(gives([](X x) { return jit::norm(x, keepdims); }, {2, 2, 2}, {1, 1, 1},
              {27.586228448267445}, 1e-15));
  CHECK(gives([](X x) { return jit::norm(x, 1, 0); }, {2, 3}, {3}, {21, 21, 8}));
  CHECK(gives([](X x) { return jit::norm(x, inf, -1, keepdims); }, {2, 3}, {2, 1}, {9, 19}));
  CHECK(gives([](X x) { return jit::norm(x, -inf); }, {3}, {}, {2}));
  CHECK(gives([](X x) { return jit::norm(x, -1.5); }, {3}, {}, {1.6311197592863222}, 1e-15));
  CHECK(gives([](X x) { return jit::linalg::vector_norm(x, {2, 0}, keepdims, 3); }, {2, 2, 2},
              {1, 2, 1}, {19.680764891944577, 14.809441261044284}, 1e-15));
  CHECK(holds(jit::norm(make(float32, {nan, 0, 2}), 0), float32, {}, {2}));
  CHECK(holds(jit::norm(make(int8, {-128, 0})), float64, {}, {128}));
  CHECK(holds(jit::norm(make(float16, {300, 400})), float16, {}, {500}));
  CHECK(holds(jit::norm(jit::asarray({3.0if, 4})), float32, {}, {5}));
  CHECK(holds(jit::norm(jit::asarray({3.0 + 4i, 1}), 1), float64, {}, {6}));
  const array nothing = scattered({0});
  CHECK(holds(jit::norm(nothing, inf), float64, {}, {0}));
  CHECK(throws_here<shape_error>([&] { jit::norm(nothing, -inf); }, {"norm", "empty"}));
  CHECK(throws_here<jit::error>([&] { jit::norm(nothing, "fro"); }, {"norm", "a vector"}));
}

TEST_CASE("norms of matrices", "[norms]") {
  CHECK(gives([](X x) { return jit::linalg::norm(x, 1); }, {2, 3}, {}, {21}));
  CHECK(gives([](X x) { return jit::norm(x, -inf, {2, 0}); }, {2, 2, 3}, {2}, {13, 13}));
  CHECK(gives([](X x) { return jit::linalg::matrix_norm(x); }, {2, 2, 3}, {2},
              {24.979991993593593, 24.20743687382041}, 1e-15));
  const array x = scattered({2, 3});
  const array stretch = make(float64, {2, 3}, {0, -3, 0, 4, 0, 0});
  CHECK(always_gives(
      [](X a) { return jit::stack({jit::norm(a, 2), jit::norm(a, -2), jit::norm(a, "nuc")}); },
      stretch, make(float64, {4, 3, 7}), 1e-15));
  CHECK(throws_here<jit::error>([&] { jit::norm(x, 3); }, {"norm", "does not exist"}));
  CHECK(throws_here<shape_error>([] { jit::norm(1, 2); }, {"norm", "one axis or two"}));
}

TEST_CASE("a norm has slope 0 at 0", "[norms]") {
  for (const double order : {2.0, 1.0, 3.0, 0.5, inf}) {
    const auto slope = jit::grad([order](X x) { return jit::norm(x, order); });
    CHECK(slope(jit::zeros(2)).to_vector<double>() == std::vector{0.0, 0.0});
    CHECK(slope(jit::zeros(1, complex128)).item<std::complex<double>>() == 0.0);
  }
}

TEST_CASE("eager products compile nothing for a new size", "[products]") {
  CHECK(compiles_once([](std::int64_t n) {
    const array x = scattered({n, n + 1});
    jit::inner(x, x);
    jit::vecdot(x, x);
    jit::kron(x, x);
    jit::cross(scattered({n, 3}), scattered({3}));
    jit::norm(x, n, 0);
  }));
}

}  // namespace
}  // namespace tests
