// Creating arrays, reading them back and printing them.
#include <sstream>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

// Writes that would be lost, reads that would dangle, and operators that would mislead.
template <class T>
concept can_assign_to_temporary = requires(T x) { x.T() = x; } || requires(T x) { x.T() += x; };
template <class T>
concept can_span_temporary = requires(T x) { x.T().template span<float>(); };
template <class T>
concept can_short_circuit = requires(T x) { x && x; } || requires(T x) { x || x; };
template <class T>
concept can_call_max_of_two = requires(T x) { max(x, x); } || requires(T x) { min(x, x); };

static_assert(!can_assign_to_temporary<array> && !can_span_temporary<array>);
static_assert(!can_short_circuit<array> && !can_call_max_of_two<array>);
static_assert(!std::convertible_to<array, bool> && !std::convertible_to<array, double>);

TEST_CASE("literals take their dtype and shape from what they hold", "[array]") {
  CHECK(holds(jit::asarray({{2, 1, 4}, {1, 2, 3}}), int64, {2, 3}, {2, 1, 4, 1, 2, 3}));
  CHECK(holds(jit::asarray({1.0, 2, 4}), float64, {3}, {1, 2, 4}));
  CHECK(holds(jit::asarray({1.F, 2.F}), float32, {2}, {1, 2}));
  CHECK(holds(jit::asarray({true, false}), bool_, {2}, {1, 0}));
  CHECK(holds(jit::asarray(-0.0), float64, {}, {-0.0}));
  CHECK(holds(jit::asarray({7}), int64, {1}, {7}));
  CHECK(holds(jit::asarray({{1}, {2}}), int64, {2, 1}, {1, 2}));
  CHECK(holds(jit::asarray({1, 200}, uint8), uint8, {2}, {1, 200}));
}

TEST_CASE("literals may hold arrays", "[array]") {
  const auto rotation = [](const array& s) { return jit::asarray({{s, -s}, {0, s}}); };
  CHECK(always_gives(rotation, make(float32, {}, {2}), make(float32, {2, 2}, {2, -2, 0, 2})));
}

TEST_CASE("a range is copied and keeps its element type", "[array]") {
  std::vector<std::int16_t> source = {1, -2, 3};
  const array x = jit::asarray(source);
  source[0] = 9;
  CHECK(holds(x, int16, {3}, {1, -2, 3}));
  CHECK(holds(jit::asarray(source, float32), float32, {3}, {9, -2, 3}));
  CHECK(holds(jit::asarray(std::vector<float>()), float32, {0}, {}));
}

TEST_CASE("filled arrays", "[array]") {
  CHECK(holds(jit::zeros({2}), float64, {2}, {0, 0}));
  CHECK(holds(jit::ones({1, 2}, int32), int32, {1, 2}, {1, 1}));
  CHECK(holds(jit::ones({}, bool_), bool_, {}, {1}));
  CHECK(holds(jit::zeros({3, 0}), float64, {3, 0}, {}));
  CHECK(holds(jit::full({2}, 7), int64, {2}, {7, 7}));
  CHECK(holds(jit::full({2, 2}, make(uint8, {1, 2}), float32), float32, {2, 2}, {1, 2, 1, 2}));
  const array x = make(int8, {5, 6});
  CHECK(holds(jit::zeros_like(x), int8, {2}, {0, 0}));
  CHECK(holds(jit::ones_like(x, float32), float32, {2}, {1, 1}));
  CHECK(holds(jit::full_like(x, 2.7), int8, {2}, {2, 2}));
}

TEST_CASE("progressions and identity matrices", "[array]") {
  CHECK(holds(jit::arange(3), int64, {3}, {0, 1, 2}));
  CHECK(holds(jit::arange(2, 4, float32), float32, {2}, {2, 3}));
  CHECK(holds(jit::arange(5, -2, -3), int64, {3}, {5, 2, -1}));
  CHECK(holds(jit::arange(0, 1, 0.25), float64, {4}, {0, 0.25, 0.5, 0.75}));
  CHECK(holds(jit::arange(3, 1), int64, {0}, {}));
  CHECK(holds(jit::linspace(1, 2, 3, float32), float32, {3}, {1, 1.5, 2}));
  CHECK(holds(jit::linspace(4, 9, 1), float64, {1}, {4}));
  CHECK(jit::linspace(0, 0.3, 38)[-1].item<double>() == 0.3);
  CHECK(holds(jit::eye(2), float64, {2, 2}, {1, 0, 0, 1}));
  CHECK(holds(jit::eye(2, 3, 1, int32), int32, {2, 3}, {0, 1, 0, 0, 0, 1}));
  CHECK(holds(jit::eye(3, 2, -2, bool_), bool_, {3, 2}, {0, 0, 0, 0, 1, 0}));
}

TEST_CASE("creation works under tracing", "[array]") {
  const auto create = [](const array& x) {
    return x + jit::eye(2) + jit::arange(2) + jit::linspace(0, 10, 2) + jit::full({2, 1}, 100) +
           jit::ones_like(x);
  };
  CHECK(always_gives(create, jit::zeros({2, 2}), make(float64, {2, 2}, {102, 112, 101, 113})));
}

TEST_CASE("an array describes itself", "[array]") {
  const array x = jit::arange(12, float32).reshape({3, -1});
  CHECK(x.shape() == jit::shape{3, 4});
  CHECK(x.ndim() == 2);
  CHECK(x.size() == 12);
  CHECK(fmt::format("{} {} {} {}", x.dtype(), x.shape(), x[0].shape(), x.sum().shape()) ==
        "float32 (3, 4) (4,) ()");
}

TEST_CASE("reading back converts", "[array]") {
  const array one = make(float64, {1, 1}, {-2.75});
  CHECK(one.item<double>() == -2.75);
  CHECK(jit::item<int>(one) == -2);
  CHECK(static_cast<float>(one) == -2.75F);
  CHECK(static_cast<bool>(one < 0));

  const array x = make(float32, {2, 2}, {0, 1.5, nan, 1e9});
  CHECK(x.T().to_vector<std::uint8_t>() == std::vector<std::uint8_t>{0, 0, 1, 255});
  CHECK(x.to_vector<bool>() == std::vector<bool>{false, true, true, true});
  const array here = x.to(jit::cpu());
  CHECK(here.span<float>()[1] == 1.5F);
}

TEST_CASE("reshapes and leading slices share memory and outlive their source", "[array][cpu]") {
  array x = make(int32, {3, 2}, {1, 2, 3, 4, 5, 6});
  const array flat = x.ravel();
  const array row = x[1];
  CHECK(flat.span<std::int32_t>().data() == x.span<std::int32_t>().data());
  CHECK(row.span<std::int32_t>().data() == &x.span<std::int32_t>()[2]);
  x = jit::zeros({3, 2}, int32);
  CHECK(holds(row, int32, {2}, {3, 4}));
}

TEST_CASE("no update shows through another array", "[array]") {
  const array x = make(int32, {2, 2}, {1, 2, 3, 4});
  array copy = x;
  array row = x(0);
  copy *= 2;
  row += 10;
  CHECK(holds(x, int32, {2, 2}, {1, 2, 3, 4}));
  CHECK(holds(copy, int32, {2, 2}, {2, 4, 6, 8}));
  CHECK(holds(row, int32, {2}, {11, 12}));
}

TEST_CASE("compound assignment keeps the dtype", "[array]") {
  const auto on_integers = [](array x) {
    x -= 1;
    x <<= 3;
    x |= 5;
    x ^= 1;
    x >>= 1;
    x &= 0x3E;
    x %= make(int64, {7, 100});
    return x;
  };
  CHECK(always_gives(on_integers, make(int16, {4, 9}), make(int16, {0, 34})));
  array y = make(float32, {1, 2});
  y /= make(float64, {4, 8});
  CHECK(holds(y, float32, {2}, {0.25, 0.25}));
}

TEST_CASE("numbers print as NumPy prints them", "[array]") {
  const std::vector<std::pair<array, std::string>> rows = {
      {jit::asarray(1.0), "1.0"},
      {jit::asarray(0.1F), "0.1"},
      {jit::asarray(1e20), "1e+20"},
      {jit::asarray(true), "True"},
      {make(bool_, {1, 0}), "[ True False]"},
      {make(int64, {1, -20, 300}), "[  1 -20 300]"},
      {make(int8, {-128, 65}), "[-128   65]"},
      {make(uint64, {highest(uint64), 0}), "[18446744073709551615                    0]"},
      {make(float64, {1, 2.5, -3}), "[ 1.   2.5 -3. ]"},
      {make(float64, {1.0 / 3, 2.0 / 3}), "[0.33333333 0.66666667]"},
      {make(float32, {0.1, 1.0 / 3}), "[0.1        0.33333334]"},
      {make(float64, {1e-5, 1, 100}), "[1.e-05 1.e+00 1.e+02]"},
      {make(float64, {1e8, 1.5}), "[1.0e+08 1.5e+00]"},
      {make(float64, {1e100, 1e-3}), "[1.e+100 1.e-003]"},
      {make(float64, {0.5, 1000}), "[5.e-01 1.e+03]"},
      {make(float64, {nan, -inf, 1.5, -0.0}), "[ nan -inf  1.5 -0. ]"},
      {make(float64, {nan, inf}), "[nan inf]"},
      {jit::zeros({0, 3}), "[]"},
  };
  for (const auto& [x, text] : rows) CHECK(jit::to_string(x) == text);
}

TEST_CASE("axes are laid out and elided as NumPy does", "[array]") {
  std::ostringstream stream;
  stream << jit::arange(6).reshape(2, 3);
  CHECK(stream.str() == "[[0 1 2]\n [3 4 5]]");
  CHECK(fmt::format("{}", jit::arange(12).reshape(2, 2, 3) / 2) ==
        "[[[0.  0.5 1. ]\n  [1.5 2.  2.5]]\n\n [[3.  3.5 4. ]\n  [4.5 5.  5.5]]]");
  CHECK(jit::to_string(jit::arange(40)) ==
        "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
        " 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39]");
  CHECK(jit::to_string(jit::linspace(0, 1, 10)) ==
        "[0.         0.11111111 0.22222222 0.33333333 0.44444444 0.55555556\n"
        " 0.66666667 0.77777778 0.88888889 1.        ]");
  CHECK(jit::to_string(jit::arange(2000)) == "[   0    1    2 ... 1997 1998 1999]");
  CHECK(jit::to_string(jit::arange(2000).reshape(40, 50)) ==
        "[[   0    1    2 ...   47   48   49]\n"
        " [  50   51   52 ...   97   98   99]\n"
        " [ 100  101  102 ...  147  148  149]\n"
        " ...\n"
        " [1850 1851 1852 ... 1897 1898 1899]\n"
        " [1900 1901 1902 ... 1947 1948 1949]\n"
        " [1950 1951 1952 ... 1997 1998 1999]]");
}

TEST_CASE("a traced array prints its type", "[array]") {
  std::string text;
  jit::function([&](const array& x) { text = jit::to_string(x); })(jit::zeros({2, 3}, float32));
  CHECK(mentions(text, {"float32[2, 3]"}));
}

}  // namespace
}  // namespace tests
