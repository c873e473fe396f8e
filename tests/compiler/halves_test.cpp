// 16-bit floats: conversions in hardware, in software and on the host, and ops between them.
#include <cmath>
#include <numeric>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"
#include "tests/support/graphs.h"

namespace tests {
namespace {

std::vector<Target> with_and_without_instructions() {
  Target software = host_target();
  software.converts_float16 = false;
  return {host_target(), software};
}

/// The value of every bit pattern, from the format's definition.
Numbers every_value(dtype half) {
  const int mantissa_bits = half == float16 ? 10 : 7;
  const int top = (1 << (15 - mantissa_bits)) - 1;
  Numbers values;
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const int exponent = (bits & 0x7fff) >> mantissa_bits;
    const Number fraction = std::ldexp(bits & ((1 << mantissa_bits) - 1), -mantissa_bits);
    Number size = std::ldexp(fraction + (exponent > 0 ? 1 : 0), std::max(exponent, 1) - (top / 2));
    if (exponent == top) size = fraction == 0 ? inf : nan;
    values.push_back(bits < 1 << 15 ? size : -size);
  }
  return values;
}

void check_conversion(const Data& from, const Data& expected,
                      const std::function<Value(Value)>& op) {
  Sketch sketch;
  const Example example = sketch.finish({op(sketch.input(from))});
  for (const Target& target : with_and_without_instructions()) {
    CAPTURE(from.type, expected.type, target.converts_float16);
    CHECK(matches(Compiled(example.graph, target)(example.inputs)[0], expected));
  }
}

TEST_CASE("every 16-bit float widens exactly", "[halves]") {
  Numbers patterns(1 << 16);
  std::iota(patterns.begin(), patterns.end(), 0);
  const Data bits(uint16, {1 << 16}, patterns);
  for (const dtype half : {float16, bfloat16}) {
    const Data expected(float64, bits.sizes, every_value(half));
    check_conversion(bits, expected, [&](Value x) { return convert(bitcast(x, half), float64); });
    Data on_host(bits.tensor().view_as(half, bits.sizes));
    on_host.type = float64;
    CHECK(matches(on_host, expected));
  }
}

TEST_CASE("narrowing rounds once, with ties to even", "[halves]") {
  for (const dtype half : {float16, bfloat16}) {
    for (const dtype wide : {float32, float64, int32}) {
      Numbers values = special_values(wide);
      for (const Number x : every_value(half)) {
        const Number tie = x + (ulp(half, x) / 2);
        const Number nudge = wide == int32 ? 1 : ulp(wide, tie);
        values.insert(values.end(), {x, tie - nudge, tie, tie + nudge});
      }
      const Data from(wide, {std::ssize(values)}, values);
      const Data expected(half, from.sizes, from.values);
      check_conversion(from, expected, [&](Value x) { return convert(x, half); });

      const ir::Tensor on_host = ir::Tensor::allocate(half, from.sizes);
      jit::detail::convert_elements(wide, from.tensor().data(), half, on_host.data(),
                                    on_host.count());
      CHECK(matches(Data(on_host), expected));
    }
  }
}

TEST_CASE("each op on 16-bit floats rounds, fused or not", "[halves]") {
  for (const dtype half : {float16, bfloat16}) {
    const Data a = Random(1).data(half, {1003}, -9, 9);
    const Data b = Random(2).data(half, {1003}, -9, 9);
    Data expected = a;
    for (std::size_t i = 0; i < a.count(); ++i) {
      expected.values[i] = nearest(half, nearest(half, a.values[i] * b.values[i]) + a.values[i]);
    }
    CHECK(always_gives([](const array& x, const array& y) { return x * y + x; }, array_of(a),
                       array_of(b), array_of(expected)));
  }
}

TEST_CASE("16-bit floats accumulate in float32", "[halves]") {
  for (const dtype half : {float16, bfloat16}) {
    const array ones = jit::ones({4096}, half);
    const auto totals = [](const array& x) {
      const array scattered = jit::zeros({1}, x.dtype()).at(jit::zeros({4096}, int32)).add(x);
      return jit::stack({jit::sum(x), jit::matmul(x, x), jit::cumsum(x)[-1], scattered[0]});
    };
    CHECK(always_gives(totals, ones, make(half, {4096, 4096, 4096, 4096})));
    CHECK(same(jit::grad([](const array& s) { return jit::sum(s * jit::ones({4096}, s.dtype())); })(
                   ones[0]),
               make(half, {}, {4096})));
  }
}

}  // namespace
}  // namespace tests
