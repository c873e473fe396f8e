// Promotion, broadcasting, and the functions that are more than one primitive.
#include <array>
#include <cmath>
#include <sstream>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

std::string short_name(dtype type) {
  return type == bool_ ? "b" : fmt::format("{}{}", name_of(type)[0], 8 * itemsize(type));
}

TEST_CASE("arrays promote as in NumPy 2", "[promotion]") {
  // The first row and the first column are the operands, since bool promotes to anything.
  std::istringstream table(R"(
      b   i8  i16 i32 i64 u8  u16 u32 u64 f32 f64
      i8  i8  i16 i32 i64 i16 i32 i64 f64 f32 f64
      i16 i16 i16 i32 i64 i16 i32 i64 f64 f32 f64
      i32 i32 i32 i32 i64 i32 i32 i64 f64 f64 f64
      i64 i64 i64 i64 i64 i64 i64 i64 f64 f64 f64
      u8  i16 i16 i32 i64 u8  u16 u32 u64 f32 f64
      u16 i32 i32 i32 i64 u16 u16 u32 u64 f32 f64
      u32 i64 i64 i64 i64 u32 u32 u32 u64 f64 f64
      u64 f64 f64 f64 f64 u64 u64 u64 u64 f64 f64
      f32 f32 f32 f64 f64 f32 f32 f64 f64 f32 f64
      f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64)");
  for (const dtype a : all_dtypes) {
    for (const dtype b : all_dtypes) {
      CAPTURE(a, b);
      std::string expected;
      table >> expected;
      const array sum = make(a, {1}, {highest(a)}) + make(b, {1}, {0});
      CHECK(short_name(sum.dtype()) == expected);
      CHECK(holds(sum, sum.dtype(), {1}, {highest(a)}));
    }
  }
}

TEST_CASE("a C++ number is weak", "[promotion]") {
  for (const dtype type : all_dtypes) {
    CAPTURE(type);
    const array x = make(type, {1}, {1});
    CHECK((x * true).dtype() == type);
    CHECK(holds(x + 2, type == bool_ ? int64 : type, {1}, {3}));
    CHECK(holds(std::uint64_t{2} + x, type == bool_ ? int64 : type, {1}, {3}));
    CHECK(holds(x * 0.5, is_floating(type) ? type : float64, {1}, {0.5}));
    CHECK(holds(0.5F * x, is_floating(type) ? type : float64, {1}, {0.5}));
  }
}

TEST_CASE("weakness lasts until a number meets an array", "[promotion]") {
  const array x = make(float32, {1, 2});
  const array rate = 0.5;
  CHECK(holds((1 - rate * rate) * x, float32, {2}, {0.75, 1.5}));
  CHECK((jit::asarray(0.5) * x).dtype() == float64);
  CHECK((rate.astype(float64) * x).dtype() == float64);
  CHECK(holds(jit::where(x > 1, x, 0), float32, {2}, {0, 2}));
  CHECK((jit::where(x > 1, 1.0, 0) * x).dtype() == float64);
}

TEST_CASE("some functions change the kind of their operands", "[promotion]") {
  CHECK(holds(make(int32, {1, 3}) / 2, float64, {2}, {0.5, 1.5}));
  CHECK(holds(make(uint8, {1, 3}) / make(uint8, {2, 0}), float64, {2}, {0.5, inf}));
  CHECK(holds(jit::sqrt(make(int32, {4, 9})), float64, {2}, {2, 3}));
  CHECK(holds(jit::sqrt(make(int16, {4, 9})), float32, {2}, {2, 3}));
  CHECK(holds(jit::floor(make(int32, {4, -9})), int32, {2}, {4, -9}));
  CHECK(holds(make(bool_, {1, 0}) + make(bool_, {1, 0}), bool_, {2}, {1, 0}));
  CHECK(holds(make(uint8, {200, 3}) + 100, uint8, {2}, {44, 103}));
}

TEST_CASE("integers compare exactly whatever their types", "[promotion]") {
  const array is_true = make(bool_, {1, 1});
  CHECK(always_gives([](const array& x) { return (x < 300) & (x > -1); }, make(uint8, {0, 255}),
                     is_true));
  const array a = make(int64, {-1, highest(int64)});
  const array b = make(uint64, {highest(uint64), highest(int64) + 1});
  CHECK(always_gives([](const array& x, const array& y) { return (x < y) & (y >= x) & (x != y); },
                     a, b, is_true));
}

/// The position in an array of `sizes` that broadcasts to `position` in one of `whole`.
std::size_t broadcast_source(std::size_t position, const Sizes& whole, const Sizes& sizes) {
  std::size_t source = 0;
  std::size_t stride = 1;
  for (std::size_t i = 1; i <= sizes.size(); ++i) {
    const std::size_t size = sizes[sizes.size() - i];
    source += position % whole[whole.size() - i] % size * stride;
    position /= whole[whole.size() - i];
    stride *= size;
  }
  return source;
}

TEST_CASE("operands broadcast", "[broadcasting]") {
  const std::vector<std::array<Sizes, 3>> rows = {
      {{{}, {}, {}}},
      {{{1}, {1, 1}, {1, 1}}},
      {{{}, {5, 3}, {5, 3}}},
      {{{5, 19}, {19}, {5, 19}}},
      {{{5, 1}, {5, 19}, {5, 19}}},
      {{{17, 1}, {1, 3}, {17, 3}}},
      {{{2, 1, 3, 1}, {4, 1, 5}, {2, 4, 3, 5}}},
      {{{2, 3, 1, 1}, {2, 3, 4, 5}, {2, 3, 4, 5}}},
      {{{2, 1, 2, 1, 2, 1, 2}, {3, 1, 3, 1, 3, 1}, {2, 3, 2, 3, 2, 3, 2}}},
      {{{0, 1}, {3}, {0, 3}}},
      {{{701, 1}, {301}, {701, 301}}},
  };
  Random random(0);
  for (const auto& [left, right, whole] : rows) {
    CAPTURE(left, right);
    const Data a = random.data(int32, left, -99, 99);
    const Data b = random.data(int32, right, -99, 99);
    Data expected(int32, whole);
    for (std::size_t i = 0; i < expected.count(); ++i) {
      expected.values[i] =
          a.values[broadcast_source(i, whole, left)] - b.values[broadcast_source(i, whole, right)];
    }
    CHECK(always_gives(jit::subtract, array_of(a), array_of(b), array_of(expected)));
  }
}

TEST_CASE("where and clip broadcast three operands", "[broadcasting]") {
  const array column = make(int32, {2, 1}, {0, 5});
  const array row = make(float32, {1, 2, 9});
  CHECK(always_gives([](const array& c, const array& x) { return jit::where(c, x, -1); }, column,
                     row, make(float32, {2, 3}, {-1, -1, -1, 1, 2, 9})));
  CHECK(always_gives([](const array& low, const array& x) { return jit::clip(x, low, 7); }, column,
                     row, make(float64, {2, 3}, {1, 2, 7, 5, 5, 7})));
}

TEST_CASE("operators are the functions of the same meaning", "[elementwise]") {
  const array a = make(int32, {-7, 2, 12});
  const array b = make(int32, {2, 2, 3});
  CHECK(holds(jit::stack({a + b, a - b, a * b, a % b, -a, +a}), int32, {6, 3},
              {-5, 4, 15, -9, 0, 9, -14, 4, 36, 1, 0, 0, 7, -2, -12, -7, 2, 12}));
  CHECK(holds(jit::stack({a & b, a | b, a ^ b, ~a, a << b, a >> b}), int32, {6, 3},
              {0, 2, 0, -5, 2, 15, -5, 0, 15, 6, -3, -13, -28, 8, 96, -2, 0, 1}));
  CHECK(holds(jit::stack({a == b, a != b, (a < b), a <= b, (a > b), a >= b, !(a - b)}), bool_,
              {7, 3}, {0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1, 0, 1, 0}));
}

TEST_CASE("predicates and logic", "[elementwise]") {
  const array x = make(float32, {-0.0, 2, -inf, nan});
  const array y = make(int32, {0, 0, 3, 1});
  CHECK(always_gives(jit::isnan, x, make(bool_, {0, 0, 0, 1})));
  CHECK(always_gives(jit::isinf, x, make(bool_, {0, 0, 1, 0})));
  CHECK(always_gives(jit::isfinite, x, make(bool_, {1, 1, 0, 0})));
  CHECK(always_gives(jit::isfinite, y, make(bool_, {1, 1, 1, 1})));
  CHECK(always_gives(jit::logical_not, x, make(bool_, {1, 0, 0, 0})));
  CHECK(always_gives(jit::logical_and, x, y, make(bool_, {0, 0, 1, 1})));
  CHECK(always_gives(jit::logical_or, x, y, make(bool_, {0, 1, 1, 1})));
  CHECK(always_gives(jit::logical_xor, x, y, make(bool_, {0, 1, 0, 0})));
  CHECK(always_gives(jit::square, x, make(float32, {0, 4, inf, nan})));
}

TEST_CASE("a number as exponent keeps the special values of pow", "[elementwise]") {
  const array x = make(float64, {-0.0, 0, 2.5, -3, inf, -inf, nan});
  for (const double exponent : {-2.0, -1.5, -1.0, -0.5, 0.0, 1.0, 2.0, 2.5, 3.0, 4.0, 7.0, 0.3}) {
    CAPTURE(exponent);
    Data expected = data_of(x);
    for (Number& value : expected.values) value = std::pow(value, exponent);
    CHECK(near(jit::pow(x, exponent), array_of(expected), 1e-15));
  }
  CHECK(always_gives([](const array& i) { return jit::power(i, 3); }, make(int8, {-2, 6}),
                     make(int8, {-8, -40})));
}

}  // namespace
}  // namespace tests
