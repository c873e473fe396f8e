// The dtype of `a + b` in every mode. The tables are those of NumPy 2, of JAX with 64-bit types
// and, for what safe refuses, of TensorFlow. NumPy has no bfloat16: there it follows NumPy's rule,
// the smallest type that holds both.
#include <sstream>
#include <thread>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::promotion;
constexpr std::complex<double> imaginary(0, 1);

const std::vector<std::pair<std::string, dtype>> columns = {
    {"b", bool_},     {"u8", uint8},    {"u16", uint16},  {"u32", uint32},    {"u64", uint64},
    {"i8", int8},     {"i16", int16},   {"i32", int32},   {"i64", int64},     {"bf16", bfloat16},
    {"f16", float16}, {"f32", float32}, {"f64", float64}, {"c64", complex64}, {"c128", complex128}};

// A row for each of `columns`, from the diagonal on, and then beside a weak integer, float and
// complex number. An x is refused.
constexpr const char* numpy_table = R"(
  b    u8   u16  u32  u64  i8   i16  i32  i64  bf16 f16  f32  f64  c64  c128 i64  f64  c128
       u8   u16  u32  u64  i16  i16  i32  i64  bf16 f16  f32  f64  c64  c128 u8   f64  c128
            u16  u32  u64  i32  i32  i32  i64  f32  f32  f32  f64  c64  c128 u16  f64  c128
                 u32  u64  i64  i64  i64  i64  f64  f64  f64  f64  c128 c128 u32  f64  c128
                      u64  f64  f64  f64  f64  f64  f64  f64  f64  c128 c128 u64  f64  c128
                           i8   i16  i32  i64  bf16 f16  f32  f64  c64  c128 i8   f64  c128
                                i16  i32  i64  f32  f32  f32  f64  c64  c128 i16  f64  c128
                                     i32  i64  f64  f64  f64  f64  c128 c128 i32  f64  c128
                                          i64  f64  f64  f64  f64  c128 c128 i64  f64  c128
                                               bf16 f32  f32  f64  c64  c128 bf16 bf16 c64
                                                    f16  f32  f64  c64  c128 f16  f16  c64
                                                         f32  f64  c64  c128 f32  f32  c64
                                                              f64  c128 c128 f64  f64  c128
                                                                   c64  c128 c64  c64  c64
                                                                        c128 c128 c128 c128
)";

constexpr const char* jax_table = R"(
  b    u8   u16  u32  u64  i8   i16  i32  i64  bf16 f16  f32  f64  c64  c128 i64  f64  c128
       u8   u16  u32  u64  i16  i16  i32  i64  bf16 f16  f32  f64  c64  c128 u8   f64  c128
            u16  u32  u64  i32  i32  i32  i64  bf16 f16  f32  f64  c64  c128 u16  f64  c128
                 u32  u64  i64  i64  i64  i64  bf16 f16  f32  f64  c64  c128 u32  f64  c128
                      u64  f64  f64  f64  f64  bf16 f16  f32  f64  c64  c128 u64  f64  c128
                           i8   i16  i32  i64  bf16 f16  f32  f64  c64  c128 i8   f64  c128
                                i16  i32  i64  bf16 f16  f32  f64  c64  c128 i16  f64  c128
                                     i32  i64  bf16 f16  f32  f64  c64  c128 i32  f64  c128
                                          i64  bf16 f16  f32  f64  c64  c128 i64  f64  c128
                                               bf16 f32  f32  f64  c64  c128 bf16 bf16 c64
                                                    f16  f32  f64  c64  c128 f16  f16  c64
                                                         f32  f64  c64  c128 f32  f32  c64
                                                              f64  c128 c128 f64  f64  c128
                                                                   c64  c128 c64  c64  c64
                                                                        c128 c128 c128 c128
)";

constexpr const char* safe_table = R"(
  b    u8   u16  u32  u64  i8   i16  i32  i64  bf16 f16  f32  f64  c64  c128 i64  f64  c128
       u8   u16  u32  u64  x    i16  i32  i64  bf16 f16  f32  f64  c64  c128 u8   x    c128
            u16  u32  u64  x    x    i32  i64  x    x    f32  f64  c64  c128 u16  x    c128
                 u32  u64  x    x    x    i64  x    x    x    f64  x    c128 u32  x    c128
                      u64  x    x    x    x    x    x    x    x    x    x    u64  x    x
                           i8   i16  i32  i64  bf16 f16  f32  f64  c64  c128 i8   x    c128
                                i16  i32  i64  x    x    f32  f64  c64  c128 i16  x    c128
                                     i32  i64  x    x    x    f64  x    c128 i32  x    c128
                                          i64  x    x    x    x    x    x    i64  x    x
                                               bf16 x    f32  f64  c64  c128 bf16 bf16 x
                                                    f16  f32  f64  c64  c128 f16  f16  x
                                                         f32  f64  c64  c128 f32  f32  x
                                                              f64  x    c128 f64  f64  c128
                                                                   c64  c128 c64  c64  c64
                                                                        c128 c128 c128 c128
)";

/// What a cell would say of `a + b`. Tracing finds the dtype without compiling.
std::string cell_for(const array& a, const array& b) {
  std::string cell = "x";
  try {
    const jit::function add([&](const array& x, const array& y) {
      cell = std::ranges::find(columns, (x + y).dtype(), &std::pair<std::string, dtype>::second)
                 ->first;
    });
    static_cast<void>(add.lower(a, b));
  } catch (const jit::dtype_error& refusal) {
    CHECK(mentions(refusal.what(), {"do not mix", "astype"}));
  }
  return cell;
}

/// Calls `check(a, b)` for each cell, in the tables' order.
void for_each_cell(const std::function<void(const array&, const array&)>& check) {
  for (auto row = columns.begin(); row != columns.end(); ++row) {
    const array a = array_of(Data(row->second, {2}));
    for (auto column = row; column != columns.end(); ++column)
      check(a, array_of(Data(column->second, {2})));
    for (const array& weak : {array(1), array(1.0), array(imaginary)}) check(a, weak);
  }
}

TEST_CASE("every pair of dtypes promotes as its mode's table says", "[promotion]") {
  for (const auto& [mode, table] :
       {std::pair(promotion::numpy, numpy_table), std::pair(promotion::jax, jax_table),
        std::pair(promotion::safe, safe_table)}) {
    const jit::promotion_scope scope(mode);
    std::istringstream cells(table);
    std::string expected;
    for_each_cell([&](const array& a, const array& b) {
      CAPTURE(a.dtype(), b.dtype(), b.ndim());
      REQUIRE(cells >> expected);
      CHECK(cell_for(a, b) == expected);
      CHECK(cell_for(b, a) == expected);
    });
    CHECK(!(cells >> expected));
  }
}

TEST_CASE("strict promotion refuses whatever would change an array's dtype", "[promotion]") {
  for_each_cell([](const array& a, const array& b) {
    CAPTURE(a.dtype(), b.dtype(), b.ndim());
    const bool stays = b.ndim() > 0 ? a.dtype() == b.dtype() : cell_for(a, b) == cell_for(a, a);
    const jit::promotion_scope scope(promotion::strict);
    CHECK(cell_for(a, b) == (stays ? cell_for(a, a) : "x"));
  });
}

TEST_CASE("three dtypes promote alike in any order", "[promotion]") {
  Arrays parts{make(int8, {-1}), make(uint8, {200}), make(float16, {0.5})};
  for (int turn = 0; turn < 3; ++turn) {
    CHECK(jit::concatenate(parts).dtype() == float16);
    std::ranges::rotate(parts, parts.begin() + 1);
  }
}

TEST_CASE("settings are part of a function's signature", "[promotion]") {
  const jit::function f([](const array& i, const array& x) { return std::pair{i + x, i * 0.5}; });
  const array i = make(int32, {16'777'217});
  const array x = make(float32, {0});
  CHECK(holds(f(i, x).first, float64, {1}, {16'777'217}));
  {
    const jit::promotion_scope jax(promotion::jax);
    CHECK(holds(f(i, x).first, float32, {1}, {16'777'216}));
    const jit::promotion_scope strict(promotion::strict);
    CHECK(throws<jit::dtype_error>([&] { f(i, x); }, {"int32", "float32", "strict"}));
  }
  {
    const jit::default_float_scope single(float32);
    CHECK(f(i, x).second.dtype() == float32);
  }
  CHECK(f(i, x).second.dtype() == float64);
}

TEST_CASE("the default float is for what nothing else gives a width", "[promotion]") {
  const array whole = make(int64, {1, 2});
  const array wide = make(float64, {1, 3});
  const jit::default_float_scope scope(float32);
  for (const array& x : {jit::asarray(1.0), jit::zeros({2}), whole / whole, jit::mean(whole),
                         jit::exp(whole), jit::where(whole > 1, 1.0, 0)}) {
    CHECK(x.dtype() == float32);
  }
  CHECK((whole * imaginary).dtype() == complex64);
  CHECK(holds(wide * 0.1, float64, {2}, {0.1, 3 * 0.1}));
  const array rate = 1 - 0x1p-30;  // weak, so it has no width to lose
  CHECK(holds(wide * (1 - rate), float64, {2}, {0x1p-30, 0x3p-30}));
  CHECK(
      throws_here<jit::dtype_error>([] { const jit::default_float_scope bad(int32); }, {"int32"}));
}

TEST_CASE("settings belong to their thread", "[promotion][threads]") {
  const jit::default_float_scope scope(float32);
  dtype elsewhere = bool_;
  std::thread([&] { elsewhere = jit::default_float(); }).join();
  CHECK(elsewhere == float64);
}

TEST_CASE("a function made of others promotes its own values freely", "[promotion]") {
  const jit::promotion_scope scope(promotion::strict);
  const array x = make(int32, {4, 1, 2, 8});
  CHECK(holds(jit::median(x), float64, {}, {3}));
  CHECK(throws<jit::dtype_error>([&] { jit::outer(x, make(float32, {1})); }, {"outer", "strict"}));
}

}  // namespace
}  // namespace tests
