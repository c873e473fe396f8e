// Printing 16-bit floats and complex numbers. The expected text is NumPy's.
#include <complex>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using Complexes = std::vector<std::complex<double>>;

std::string row(dtype type, const Complexes& values) {
  return jit::to_string(jit::asarray(values).astype(type));
}

std::string alone(dtype type, std::complex<double> value) {
  return jit::to_string(jit::asarray(value).astype(type));
}

TEST_CASE("float16 prints the fewest digits that identify it", "[print]") {
  CHECK(alone(float16, 0.1) == "0.1");
  CHECK(alone(float16, 999) == "999.0");
  CHECK(alone(float16, 65504) == "6.55e+04");
  CHECK(alone(float16, 0x1p-6) == "0.01563");
  CHECK(row(float16, {0.1, -2.5, 3.14159, nan}) == "[ 0.1  -2.5   3.14   nan]");
  CHECK(row(float16, {1000, 2}) == "[1.e+03 2.e+00]");
}

TEST_CASE("bfloat16 prints six digits, unaligned", "[print]") {
  CHECK(alone(bfloat16, 1) == "1");
  CHECK(row(bfloat16, {0.1, -1e10, -0.0, inf, nan}) == "[0.100098 -9.99922e+09 -0 inf nan]");
}

TEST_CASE("a complex number on its own prints as in Python", "[print]") {
  CHECK(alone(complex128, {0, 1}) == "1j");
  CHECK(alone(complex128, {-0.0, 1}) == "(-0+1j)");
  CHECK(alone(complex128, {1e-5, -1.5}) == "(1e-05-1.5j)");
  CHECK(alone(complex128, {1e6, 1e16}) == "(1000000+1e+16j)");
  CHECK(alone(complex64, {1e6, 0.1}) == "(1e+06+0.1j)");
  CHECK(alone(complex64, {-inf, -nan}) == "(-inf+nanj)");
}

TEST_CASE("the parts of a complex array line up separately", "[print]") {
  CHECK(row(complex128, {{nan, nan}, {1.5, inf}, {2.25, -10.5}}) ==
        "[ nan +nanj 1.5  +infj 2.25-10.5j]");
  CHECK(row(complex64, {{1, 1e-9}, {-20, 0.5}}) == "[  1.+1.e-09j -20.+5.e-01j]");
  CHECK(row(complex128, {{1, 0.125}, {0, -2}}) == "[1.+0.125j 0.-2.j   ]");
}

}  // namespace
}  // namespace tests
