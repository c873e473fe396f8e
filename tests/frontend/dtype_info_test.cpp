// The expected answers are NumPy's, and for bfloat16 those of ml_dtypes.
#include <complex>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::casting;
using jit::dtype_error;
using jit::dtype_kind;

TEST_CASE("result_type takes dtypes, arrays and weak numbers", "[dtypes]") {
  const array bytes = make(uint8, {1});
  CHECK(jit::result_type(bytes) == uint8);
  CHECK(jit::result_type(bytes, int8, 1000) == int16);
  CHECK(jit::result_type(0.5, float16) == float16);
  CHECK(jit::result_type(bytes, 0.5F) == float64);
  CHECK(jit::result_type(float32, std::complex(0.0, 1.0)) == complex64);
  CHECK(jit::result_type(true, 1) == int64);
  CHECK(jit::promote_types(int64, uint64) == float64);
  CHECK(throws_here<dtype_error>([] { jit::result_type(std::vector<jit::detail::typed>()); },
                                 {"nothing"}));
}

TEST_CASE("result_type obeys the settings, and can_cast does not", "[dtypes]") {
  const jit::default_float_scope single(float32);
  CHECK(jit::result_type(int8, 0.5) == float32);
  const jit::promotion_scope like_jax(jit::promotion::jax);
  CHECK(jit::result_type(int64, float16) == float16);
  CHECK(jit::promote_types(int64, float16) == float16);
  CHECK(!jit::can_cast(int64, float16));
  const jit::promotion_scope strict(jit::promotion::strict);
  CHECK(throws_here<dtype_error>([] { jit::result_type(int8, int16); }, {"result_type", "strict"}));
  CHECK(jit::can_cast(int8, int16));
}

TEST_CASE("can_cast", "[dtypes]") {
  CHECK(jit::can_cast(int64, float64));
  CHECK(jit::can_cast(make(uint8, {1}), float16));
  CHECK(!jit::can_cast(uint8, int8));
  CHECK(!jit::can_cast(float16, bfloat16));
  CHECK(jit::can_cast(uint64, int8, casting::same_kind));
  CHECK(!jit::can_cast(int8, uint64, casting::same_kind));
  CHECK(jit::can_cast(complex64, bool_, casting::unsafe));
  CHECK(jit::can_cast(int8, int8, casting::no));
  CHECK(!jit::can_cast(int8, int16, casting::equiv));
  CHECK(throws_here<dtype_error>([] { jit::can_cast(1, int8); }, {"can_cast", "plain number"}));
}

TEST_CASE("isdtype", "[dtypes]") {
  CHECK(jit::isdtype(bfloat16, dtype_kind::real_floating));
  CHECK(jit::isdtype(uint8, dtype_kind::integral));
  CHECK(!jit::isdtype(uint8, dtype_kind::signed_integer));
  CHECK(!jit::isdtype(bool_, dtype_kind::numeric));
  CHECK(jit::isdtype(int8, int8));
  CHECK(jit::isdtype(complex64, {float32, dtype_kind::complex_floating}));
  CHECK(!jit::isdtype(int8, {dtype_kind::bool_, dtype_kind::unsigned_integer}));
}

TEST_CASE("finfo and iinfo", "[dtypes]") {
  const auto facts = [](const jit::float_info& info) {
    return std::tuple(info.bits, info.precision, info.eps, info.max, info.smallest_normal,
                      info.smallest_subnormal);
  };
  CHECK(facts(jit::finfo(float16)) == std::tuple(16, 3, 0x1p-10, 65504.0, 0x1p-14, 0x1p-24));
  CHECK(facts(jit::finfo(bfloat16)) == std::tuple(16, 2, 0x1p-7, 0x1.fep127, 0x1p-126, 0x1p-133));
  CHECK(facts(jit::finfo(complex64)) ==
        std::tuple(32, 6, 0x1p-23, 0x1.fffffep127, 0x1p-126, 0x1p-149));
  CHECK(facts(jit::finfo(jit::zeros({}))) ==
        std::tuple(64, 15, 0x1p-52, 0x1.fffffffffffffp1023, 0x1p-1022, 0x1p-1074));
  CHECK(jit::finfo(complex128).dtype == float64);
  CHECK(jit::iinfo(int8).min == -128);
  CHECK(jit::iinfo(uint64).max == UINT64_MAX);
  CHECK(throws_here<dtype_error>([] { jit::finfo(int8); }, {"finfo", "use iinfo"}));
  CHECK(throws_here<dtype_error>([] { jit::iinfo(bool_); }, {"iinfo", "not an integer"}));
}

}  // namespace
}  // namespace tests
