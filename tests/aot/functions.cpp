#include "tests/aot/functions.h"

namespace tests {
namespace {

using jit::array;
using jit::asarray;
using jit::float32;
using jit::float64;
using jit::slice;
using X = const array&;

Arrays layer(const Arrays& x) {
  const array weights = drawn(float32, {12, 5}, 99);
  const auto loss = [&](X rows) { return jit::sum(jit::tanh(jit::matmul(rows, weights))); };
  const auto [value, gradient] = jit::value_and_grad(loss)(x[0]);
  return {value, gradient};
}

Arrays product(const Arrays& x) { return {jit::matmul(x[0], x[1].T())}; }

Arrays take(const Arrays& x) { return {x[0](x[1])}; }

Arrays pairwise(const Arrays& x) { return {x[0] * x[1] + x[0](1)}; }

Arrays power(const Arrays& x) { return {jit::pow(x[0], x[1])}; }

Arrays root(const Arrays& x) { return {jit::sqrt(x[0])}; }

/// The last output can fail, after the others have been allocated.
Arrays select(const Arrays& x) {
  const array rows = x[0](x[0](slice(), 0) > 0);
  return {rows, x[0] + 1, rows, rows(slice(), 1)(x[1])};
}

/// Each step of the loop has temporaries of its own size.
Arrays energy(const Arrays& x) {
  const auto of_row = [](X row) { return jit::sum(jit::square(jit::cumsum(row(row > 0)))); };
  return {jit::grad([&](X rows) { return jit::sum(jit::map(of_row, rows)); })(x[0])};
}

Arrays shrink(const Arrays& x) {
  const auto is_long = [](X y) { return jit::sum(y * y) > 0.01; };
  const auto step = [](X y) { return y * 0.5 + y * y * 0.1; };
  return {jit::grad([&](X y) { return jit::sum(jit::while_loop(is_long, step, y)); })(x[0])};
}

/// Its gradient has a tape and recomputes, but all their sizes follow from the arguments.
Arrays recurrence(const Arrays& x) {
  const auto step = [](X carry, X row) { return std::pair(jit::tanh(carry + row), carry); };
  const auto total = [&](X rows) {
    return jit::sum(jit::scan(step, jit::ones(3, float32), rows).second);
  };
  return {jit::grad(jit::checkpoint(total))(x[0])};
}

/// Outputs that no kernel need make, and a write to an argument.
Arrays aliases(const Arrays& x) {
  const array twice = x[0] * 2;
  array written = x[0];
  written(slice(0, 1)) = 7;
  return {x[0], drawn(float32, {12, 5}, 99), twice, twice, written};
}

Arrays shuffle(const Arrays& x) { return {jit::random::permutation(x[0], x[1])}; }

/// Each of these calls the C library, or libdevice, on some target.
Arrays library(const Arrays& x) {
  const auto many = [](X a) {
    return jit::sin(a) + jit::erf(a) + jit::atan2(a, 0.5) + jit::pow(a + 3, a) + jit::cbrt(a) +
           jit::lgamma(a + 3) + jit::fmod(a, 0.75) + jit::round(a);
  };
  return {many(x[0]), many(x[1])};
}

constexpr int dtype_count = static_cast<int>(jit::complex128) + 1;

/// Each array plus a conversion of the next. The 16-bit floats get theirs from float64.
Arrays dtypes(const Arrays& x) {
  Arrays y;
  for (int i = 0; i < dtype_count; ++i) {
    const jit::dtype type = x[i].dtype();
    const int from = jit::is_half(type) ? static_cast<int>(float64) : (i + 1) % dtype_count;
    y.push_back(x[i] + (jit::is_complex(type) ? x[from] : jit::real(x[from])).astype(type));
  }
  return y;
}

std::vector<jit::spec> spec_of_each_dtype() {
  std::vector<jit::spec> specs;
  for (int i = 0; i < dtype_count; ++i) specs.push_back({static_cast<jit::dtype>(i), {"n"}});
  return specs;
}

/// None of this needs a library.
Arrays matrices(const Arrays& x) {
  const array a = x[0].reshape(x[0].dim(0), 2, 2) + 5 * jit::eye(2);
  const array smoothed = jit::conv1d(x[0].T(), drawn(float64, {3, 4, 2}, 7), {.padding = "same"});
  return {jit::linalg::solve(a, jit::ones(2)), jit::linalg::det(a), smoothed};
}

Arrays show(const Arrays& x) {
  jit::debug::print("100%s {} {:+7.2f} {} {}", x[0], jit::sum(x[0]), x[0](x[0] > 1), "%n");
  jit::debug::print("{} {} {} {}", x[1], x[1] > 0, x[1].astype(jit::float16),
                    x[1].astype(jit::complex64));
  jit::debug::print("{}", jit::arange(1001));
  return {};
}

array floats(const std::vector<float>& values) { return asarray(values); }
array integers(const std::vector<std::int64_t>& values) { return asarray(values); }

}  // namespace

std::vector<Function> functions() {
  const jit::spec vector(float32, {"n"});
  const jit::spec rows(float32, {"n", 3});
  const jit::spec positions(jit::int64, {"m"});
  const std::vector<Call> lengths{{{0}}, {{1}}, {{37}}};
  const array three = floats({1, 2, 3});
  const array mixed = floats({1, 2, 3, -4, 5, 6, 7, 8, 9}).reshape(3, 3);
  return {
      {"layer", {{float32, {"n", 12}}}, layer, {{{0}}, {{1}}, {{37}}, {{6001}, {}, true}}},
      {"product",
       {{float32, {"n", "k"}}, {float32, {"m", "k"}}},
       product,
       {{{0, 3, 4}}, {{3, 0, 4}}, {{1, 1, 1}}, {{7, 19, 33}}, {{210, 130, 170}, {}, true}}},
      {"take",
       {vector, positions},
       take,
       {{{3, 2}, {three, integers({2, -3})}},
        {{3, 2}, {three, integers({0, 17})}},
        {{0, 1}, {floats({}), integers({0})}},
        {{0, 0}}}},
      {"pairwise", {vector, {float32, {"m"}}}, pairwise, {{{5, 5}}, {{2, 3}}, {{1, 1}}}},
      {"power",
       {positions, positions},
       power,
       {{{1}, {integers({3}), integers({4})}}, {{1}, {integers({3}), integers({-1})}}}},
      {"root", {vector}, root, {{{3}, {three}}, {{2}, {floats({1, -1})}}}, true},
      {"select",
       {rows, positions},
       select,
       {{{0, 0}},
        {{1, 0}, {floats({-1, 2, 3}).reshape(1, 3), integers({})}},
        {{37, 0}},
        {{3, 1}, {mixed, integers({1})}},
        {{3, 1}, {mixed, integers({2})}}}},
      {"energy", {rows}, energy, {{{0}}, {{1}}, {{6}}}},
      {"shrink", {vector}, shrink, lengths},
      {"recurrence", {rows}, recurrence, lengths},
      {"aliases", {vector}, aliases, lengths},
      {"shuffle", {{jit::uint32, {2}}, vector}, shuffle, {{{0}}, {{1}}, {{300}}}},
      {"library", {vector, {float64, {"n"}}}, library, lengths},
      {"dtypes", spec_of_each_dtype(), dtypes, lengths},
      {"matrices",
       {{float64, {"n", 4}}},
       matrices,
       {{{0}}, {{37}}, {{2}, {asarray({{0.0, 0.0, 0.0, 0.0}, {-4.0, 1.0, 1.0, -4.0}})}}}},
      {"show", {{float32, {"n", 2}}, {jit::int8, {}}}, show, {}},
  };
}

}  // namespace tests
