// Literals, progressions and grids. The expected values are NumPy's.
#include <complex>
#include <list>

#include "tests/support/behaviour.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using namespace std::complex_literals;
using jit::dtype_error;
using jit::none;
using jit::shape_error;
using X = const array&;
using Complexes = std::vector<std::complex<double>>;

TEST_CASE("literals hold complex numbers and 16-bit floats", "[creation]") {
  const array z = jit::asarray({{1, 2.5i}, {true, -1.0}});
  CHECK(z.dtype() == complex128);
  CHECK(z.to_vector<std::complex<double>>() == Complexes{1, 2.5i, 1, -1});
  CHECK(jit::asarray({1.0if, 2}).dtype() == complex64);
  CHECK(jit::asarray({1.0if, 2.0}).dtype() == complex128);
  CHECK(holds(jit::asarray({jit::float16_t(0.5), 2}), float16, {2}, {0.5, 2}));
  CHECK(holds(jit::asarray({jit::bfloat16_t(0.5), 2.F}), float32, {2}, {0.5, 2}));
  CHECK(holds(jit::full({1}, jit::bfloat16_t(3)), bfloat16, {1}, {3}));
  const jit::promotion_scope strict(jit::promotion::strict);
  CHECK(holds(jit::asarray({true, 2, 0.5}), float64, {3}, {1, 2, 0.5}));
}

TEST_CASE("nested ranges keep their element type", "[creation]") {
  using Rows = std::vector<std::vector<int>>;
  CHECK(holds(jit::asarray(Rows{{1, 2}, {3, 4}, {5, 6}}), int32, {3, 2}, {1, 2, 3, 4, 5, 6}));
  CHECK(holds(jit::asarray(std::vector<Rows>{{{1}, {2}}}, uint8), uint8, {1, 2, 1}, {1, 2}));
  CHECK(holds(jit::asarray(Rows(2)), int32, {2, 0}, {}));
  CHECK(holds(jit::asarray(Rows()), int32, {0, 0}, {}));
  CHECK(holds(jit::asarray(std::vector{true, false}), bool_, {2}, {1, 0}));
  CHECK(holds(jit::asarray(std::list<std::array<float, 2>>{{1, 2}}), float32, {1, 2}, {1, 2}));
  CHECK(holds(jit::asarray(Arrays{make(int8, {1}), make(int8, {2})}), int8, {2, 1}, {1, 2}));
  CHECK(throws_here<shape_error>([] { jit::asarray(Rows{{1, 2}, {3}}); }, {"asarray", "ragged"}));
}

TEST_CASE("creation obeys the default float", "[creation]") {
  const jit::default_float_scope single(float32);
  for (const array& x :
       {jit::asarray(1.0), jit::asarray({1.0, 2}), jit::asarray({}), jit::full({2}, 0.5),
        jit::arange(0.5), jit::zeros({2}), jit::ones({2}), jit::empty({2}), jit::zeros_like(0.5),
        jit::eye(2), jit::identity(2), jit::tri(2), jit::linspace(0, 1, 2), jit::logspace(0, 1, 2),
        jit::one_hot(1, 2), jit::atleast_1d(0.5), jit::tile(0.5, 2), jit::ravel(0.5),
        jit::broadcast_to(0.5, {2})}) {
    CHECK(x.dtype() == float32);
  }
  CHECK(jit::asarray(1.0i).dtype() == complex64);
  CHECK(holds(jit::asarray(std::vector{0.1}), float64, {1}, {0.1}));
  CHECK(holds(jit::asarray({0.1}, float64), float64, {1}, {0.1}));
  CHECK(holds(jit::full({1}, 0.1, float64), float64, {1}, {0.1}));
  CHECK(holds(jit::linspace(0, 0.1, 2, float64), float64, {2}, {0, 0.1}));
}

TEST_CASE("a number must fit the integer dtype that it is given", "[creation]") {
  CHECK(holds(jit::asarray({-0.5, 255.5}, uint8), uint8, {2}, {0, 255}));
  CHECK(holds(jit::full({1}, -0x1p63, int64), int64, {1}, {-0x1p63L}));
  const array x = make(uint8, {1});
  CHECK(throws_here<dtype_error>([] { jit::asarray({256.0}, uint8); }, {"asarray", "256"}));
  CHECK(throws_here<dtype_error>([] { jit::asarray(0x1p63, int64); }, {"fit in int64"}));
  CHECK(throws_here<dtype_error>([] { jit::asarray(nan, int32); }, {"nan", "int32"}));
  CHECK(throws_here<dtype_error>([] { jit::asarray(1.0i, float64); }, {"complex", "real part"}));
  CHECK(throws_here<dtype_error>([&] { jit::asarray({x[0], -1}); }, {"-1", "uint8"}));
  CHECK(throws_here<dtype_error>([&] { jit::full_like(x, -1); }, {"full_like", "-1", "uint8"}));
  CHECK(throws_here<dtype_error>([] { jit::arange(300, 310, uint8); }, {"arange", "300"}));
  CHECK(throws_here<dtype_error>([] { jit::arange(3, bool_); }, {"arange", "bool"}));
  CHECK(throws_here<dtype_error>([] { jit::arange(1.0i); }, {"arange", "complex"}));
}

TEST_CASE("empty arrays hold zeros, and a copy has memory of its own", "[creation]") {
  CHECK(holds(jit::empty({2}, int8), int8, {2}, {0, 0}));
  const array x = make(float32, {1, 2});
  CHECK(holds(jit::empty_like(x), float32, {2}, {0, 0}));
  const array y = jit::copy(x);
  CHECK(address_of(y) != address_of(x));
  CHECK(always_gives([](X a) { return jit::copy(a); }, x, y));
  CHECK(holds(jit::copy(jit::zeros({0})), float64, {0}, {}));
}

TEST_CASE("linspace and logspace", "[creation]") {
  CHECK(holds(jit::linspace(0, 1, 4, false), float64, {4}, {0, 0.25, 0.5, 0.75}));
  CHECK(holds(jit::linspace(-2, 1, 5, int8), int8, {5}, {-2, -2, -1, 0, 1}));
  CHECK(holds(jit::linspace(0, 1, 0), float64, {0}, {}));
  CHECK(holds(jit::linspace(0, 1e-323, 6), float64, {6}, {0, 0, 5e-324, 5e-324, 1e-323, 1e-323}));
  CHECK(holds(jit::linspace(make(int8, {}, {0}), 300, 3), float64, {3}, {0, 150, 300}));
  CHECK(holds(jit::linspace(make(float16, {}, {1}), 2, 3), float16, {3}, {1, 1.5, 2}));
  CHECK(jit::linspace(1, 2.0i, 3).to_vector<std::complex<double>>() == Complexes{1, 0.5 + 1i, 2i});
  CHECK(near(jit::logspace(0, 2, 3), make(float64, {1, 10, 100})));
  CHECK(holds(jit::logspace(0, 3, 3, false, 2, int32), int32, {3}, {1, 2, 4}));
  CHECK(gives([](X x) { return jit::linspace(x, 3, 3); }, {2}, {3, 2}, {-9, -2, -3, 0.5, 3, 3}));
  CHECK(gives([](X x) { return jit::linspace(x, x.ravel(), 2, false, none, -1); }, {2, 1},
              {2, 2, 2}, {-9, -9, -9, -5.5, -2, -5.5, -2, -2}));
  CHECK(gives([](X x) { return jit::logspace(x, 1, 3, true, 2); }, {}, {3},
              {0.001953125, 0.0625, 2}, 1e-15));
  CHECK(compiles_once([](std::int64_t n) { jit::linspace(0, n, n); }));
  CHECK(throws_here<shape_error>([] { jit::linspace(0, 1, -1); }, {"linspace", "-1 values"}));
  CHECK(throws_here<dtype_error>([] { jit::linspace(0, 1i, 2, int32); }, {"complex", "int32"}));
}

TEST_CASE("grids", "[creation]") {
  const auto [across, down] = jit::meshgrid(make(int8, {1, 2, 3}), make(float32, {4, 5}));
  CHECK(holds(across, int8, {2, 3}, {1, 2, 3, 1, 2, 3}));
  CHECK(holds(down, float32, {2, 3}, {4, 4, 4, 5, 5, 5}));
  CHECK(gives([](X x) { return jit::meshgrid(x, scattered({3}), 1, jit::grid_indexing::ij)[0]; },
              {2}, {2, 3, 1}, {-9, -9, -9, -2, -2, -2}));
  CHECK(gives([](X x) { return jit::meshgrid({x, 1, scattered({2})})[0]; }, {2, 2}, {1, 4, 2},
              {-9, -9, -2, -2, 5, 5, 12, 12}));
  CHECK(jit::meshgrid({}).empty());
  CHECK(holds(jit::indices({2, 3}), int64, {2, 2, 3}, {0, 0, 0, 1, 1, 1, 0, 1, 2, 0, 1, 2}));
  CHECK(holds(jit::indices({}, int8), int8, {0}, {}));
  CHECK(holds(jit::identity(2, int8), int8, {2, 2}, {1, 0, 0, 1}));
  CHECK(throws_here<shape_error>([] { jit::indices({2, -1}); }, {"indices", "negative"}));
}

}  // namespace
}  // namespace tests
